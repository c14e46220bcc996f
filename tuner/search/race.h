// Decides who is timed again, and ranks the finalists. It launches nothing itself.
#ifndef GFXTUNE_SEARCH_RACE_H
#define GFXTUNE_SEARCH_RACE_H

#include "search/candidate.h"

typedef struct {
    // Adds a sample to the candidate, or fails it. `last` asks for its output to be checked too.
    bool (*take)(void *context, Candidate *candidate, bool last, Error *error);
    void *context;
    int launches; // in one sample
} Sampler;

// Samples those that could still be their provider's best, in rounds of tightening margin.
bool race(Candidates *candidates, const Sampler *sampler, Error *error);
// Gives every candidate the whole sample count.
bool sample_fully(Candidates *candidates, const Sampler *sampler, Error *error);
// Times the finalists afresh, interleaved, and gives each its place.
bool hold_final(Candidates *candidates, const Sampler *sampler, Error *error);

#endif
