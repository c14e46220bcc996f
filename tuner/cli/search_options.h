// The options of the commands that list, build or run instances.
#ifndef GFXTUNE_CLI_SEARCH_OPTIONS_H
#define GFXTUNE_CLI_SEARCH_OPTIONS_H

#include "cli/options.h"
#include "search/search.h"

extern const Option device_options[], instance_options[], tuning_options[];

// False when the same command would measure again what this one did.
bool resumes_without_repeating(void);

// On a typical device of `arch`, or without one on the first device that the options choose.
// Close the search whether or not this succeeds.
bool search_from_options(Search *search, const char *arch, WorkerRole role, Error *error);
// On the chosen devices of one kind. `kinds` is set to the number of kinds among them.
bool search_on_devices(Search *search, size_t kind, size_t *kinds, Error *error);

#endif
