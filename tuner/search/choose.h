// Decides, from what the database already holds, which of a problem's instances to run.
#ifndef GFXTUNE_SEARCH_CHOOSE_H
#define GFXTUNE_SEARCH_CHOOSE_H

#include "search/search.h"

// Marks the `wanted` candidates that are due as `chosen`, with those that they must meet in the
// final. False, with none chosen, when the problem is finished or nothing is wanted.
bool choose_candidates(Candidates *candidates, const History *history,
                       const SearchSettings *settings);

// After a final that a provider's leaders all failed, chooses its next best. False if there is
// none.
bool choose_substitutes(Candidates *candidates);

// Appends the earlier leaders that are not among the candidates.
void find_absent_leaders(const Candidates *candidates, const History *history, Trial *trial);

#endif
