// Decides, from what the database already holds, which of a problem's instances to run.
#ifndef GFXTUNE_SEARCH_DUE_H
#define GFXTUNE_SEARCH_DUE_H

#include "search/search.h"

// Marks as `chosen` the `wanted` candidates that have no valid result, and the earlier finalists
// that they must be compared with. False, with none chosen, when the problem is finished or nothing
// is wanted.
bool choose_candidates(Candidates *candidates, const History *history,
                       const SearchSettings *settings);

// Chooses the next best of each provider whose finalists all failed. False if there are none.
bool choose_substitutes(Candidates *candidates);

// Appends the earlier leaders that are not among the candidates.
void find_absent_leaders(const Candidates *candidates, const History *history, Trial *trial);

#endif
