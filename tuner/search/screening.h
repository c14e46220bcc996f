// One pass of checks. On a GPU, waiting for a check and summing its inputs take longer than a small
// launch does. So a family's instances are screened: checked in groups, with one wait for a group.
// Once a group fails, the rest of the problem is checked one by one, to find who is to blame.
#ifndef GFXTUNE_SEARCH_SCREENING_H
#define GFXTUNE_SEARCH_SCREENING_H

#include "search/runner.h"

// Drops those that fail from the subset, and moves the runner's `share` on by `progress`.
bool check_candidates(Runner *runner, const Conditions *conditions, Subset *subset, double progress,
                      Error *error);

#endif
