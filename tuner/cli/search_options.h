// The options of the commands that list, build or run instances.
#ifndef GFXTUNE_CLI_SEARCH_OPTIONS_H
#define GFXTUNE_CLI_SEARCH_OPTIONS_H

#include "cli/options.h"
#include "search/search.h"

extern const Option device_options[], instance_options[], tuning_options[];

// The label that --tag gives the run, or NULL.
const char *run_tag(void);

// On a typical device of `arch`, or without one on the device that the options choose.
// Close the search whether or not this succeeds.
bool search_from_options(Search *search, const char *arch, WorkerRole role, Error *error);

#endif
