// Narrows each provider's instances down to the few that could be its fastest.
#ifndef GFXTUNE_SEARCH_RACE_H
#define GFXTUNE_SEARCH_RACE_H

#include "search/sampler.h"

// Scores each provider's candidates against each other. Unless it is `full`, only those that could
// still be the best are sampled again.
bool race(Candidates *candidates, const Sampler *sampler, bool full, Error *error);

#endif
