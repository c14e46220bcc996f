// The options that limit a table's instances. `lookup` takes them too, to answer as it would.
#ifndef GFXTUNE_CLI_LIMIT_OPTIONS_H
#define GFXTUNE_CLI_LIMIT_OPTIONS_H

#include "cli/options.h"
#include "export/export.h"

extern const Option limit_options[];

bool limits_from_options(Limits *limits, Error *error);

#endif
