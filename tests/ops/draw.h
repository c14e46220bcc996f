// Seeded random choices. $GFXTUNE_TEST_SEED picks others.
#ifndef GFXTUNE_TESTS_OPS_DRAW_H
#define GFXTUNE_TESTS_OPS_DRAW_H

#include "base/text.h"

#include <stdint.h>

int64_t draw(int64_t least, int64_t most);
// Appends " name=1x2x3".
void add_axes(Text *text, const char *name, const int64_t *values, int count);

#endif
