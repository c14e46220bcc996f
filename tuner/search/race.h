// Decides who is timed again, and ranks the finalists. It launches nothing itself.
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
    bool (*take)(void *context, const Heat *heat, Round round, Error *error);
    void *context;
} Sampler;

// Samples those that could still be their provider's best, in rounds of tightening margin.
bool race(Candidates *candidates, const Sampler *sampler, Error *error);
// Gives every candidate the whole sample count.
bool sample_fully(Candidates *candidates, const Sampler *sampler, Error *error);
// Times the finalists afresh, interleaved, and gives each its place. Unless it is `full`, the
// final ends as soon as its times are settled.
bool hold_final(Candidates *candidates, const Sampler *sampler, bool full, Error *error);

#endif
