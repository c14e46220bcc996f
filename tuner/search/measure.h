// The passes that a problem's candidates go through on the device.
#ifndef GFXTUNE_SEARCH_MEASURE_H
#define GFXTUNE_SEARCH_MEASURE_H

#include "search/search.h"

// For single launches on these inputs.
Conditions conditions_for(const SearchSettings *settings, gfxtune_init init);

// Verifies the live candidates, races them and runs the final. `control` gets the control kernel's
// times in that final.
bool measure_candidates(Runner *runner, const SearchSettings *settings, Candidates *candidates,
                        Samples *control, Error *error);

#endif
