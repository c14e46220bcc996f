// One pass of checks. On a GPU, waiting for a check and summing its inputs take longer than a small
// launch does. So families are screened in groups, and go one by one only once something is amiss.
#ifndef GFXTUNE_SEARCH_SCREENING_H
#define GFXTUNE_SEARCH_SCREENING_H

#include "search/runner.h"

// Drops those that fail from the subset, and moves the runner's `share` on by `progress`.
bool check_candidates(Runner *runner, const Conditions *conditions, Subset *subset, double progress,
                      Error *error);

#endif
