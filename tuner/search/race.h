// Decides who is timed again, and ranks the finalists. It launches nothing itself.
//
// A card that reaches its power limit slows by a tenth from one millisecond to the next, so times
// are compared only with others that were taken at about the same moment.
#ifndef GFXTUNE_SEARCH_RACE_H
#define GFXTUNE_SEARCH_RACE_H

#include "search/candidate.h"

typedef enum {
    ROUND_OF_RACE,
    ROUND_OF_FINAL,
    ROUND_LAST, // of the final; the outputs are checked again
} Round;

typedef struct {
    // Sets each candidate's `latest_us` from one sample, or fails it.
    bool (*take)(void *context, const Subset *subset, Round round, Error *error);
    void *context;
} Sampler;

// Scores each provider's candidates against each other. Unless it is `full`, only those that could
// still be the best are sampled again.
bool race(Candidates *candidates, const Sampler *sampler, bool full, Error *error);
// In final.c. Times the finalists afresh, interleaved, and gives each its place. Unless it is
// `full`, the final ends as soon as its times are settled.
bool run_final(Candidates *candidates, const Sampler *sampler, bool full, Error *error);

#endif
