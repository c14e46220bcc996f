// Lengths of time as people write them: 45s, 90m, 1h30m, 1.5d. A bare number is seconds.
#ifndef GFXTUNE_CLI_DURATION_H
#define GFXTUNE_CLI_DURATION_H

#include "base/error.h"

bool parse_duration(const char *text, double *seconds, Error *error);
// To about two figures. The caller frees it.
char *duration_text(double seconds);

#endif
