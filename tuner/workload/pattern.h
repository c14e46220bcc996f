// Perl's regular expressions, over bytes and in any letter case. A pattern is compiled once and
// then known by its address, so it must be a constant.
#ifndef GFXTUNE_WORKLOAD_PATTERN_H
#define GFXTUNE_WORKLOAD_PATTERN_H

#include "base/text.h"

// The start and end of the first match at `from` or later, then those of each group, which are
// SIZE_MAX for one that took no part. NULL without a match. They last until the pattern's next use.
const size_t *pattern_find(const char *pattern, const char *text, size_t length, size_t from);
bool matches(const char *pattern, const char *text);
// Replaces every match, in place. The text must not grow.
void pattern_replace(const char *pattern, char *text, const char *replacement);

#endif
