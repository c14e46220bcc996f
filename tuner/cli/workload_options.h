// The options of the commands that read workload files.
#ifndef GFXTUNE_CLI_WORKLOAD_OPTIONS_H
#define GFXTUNE_CLI_WORKLOAD_OPTIONS_H

#include "cli/options.h"
#include "workload/workload.h"

extern const Option workload_options[];

// Free the workloads whether or not this succeeds.
bool workloads_from_operands(Workloads *workloads, const Strings *paths, Error *error);

#endif
