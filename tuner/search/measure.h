// The passes that a problem's candidates go through on the device.
#ifndef GFXTUNE_SEARCH_MEASURE_H
#define GFXTUNE_SEARCH_MEASURE_H

#include "search/search.h"

// Checks each live candidate on integers and then on the timed inputs, races them and holds the
// final. `control` gets the control kernel's times in that final.
bool measure_candidates(Runner *runner, const SearchSettings *settings, Candidates *candidates,
                        Samples *control, Error *error);

#endif
