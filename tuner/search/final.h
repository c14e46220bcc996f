// Ranks the instances that came out of the race. Only this ranking decides the winner.
#ifndef GFXTUNE_SEARCH_FINAL_H
#define GFXTUNE_SEARCH_FINAL_H

#include "search/steady_state.h"

// Gives each finalist its time and its place. Unless it is `full`, the final ends as soon as the
// times are precise enough. With no `load`, the card is taken as it is.
bool run_final(Candidates *candidates, const Sampler *sampler, const SustainedLoad *load, bool full,
               Error *error);

#endif
