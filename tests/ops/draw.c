#include "tests/ops/draw.h"

#include "base/random.h"

#include <inttypes.h>
#include <stdlib.h>

int64_t draw(int64_t least, int64_t most) {
    static uint64_t state;
    if (!state) {
        const char *seed = getenv("GFXTUNE_TEST_SEED");
        state = seed ? strtoull(seed, NULL, 10) : 1;
    }
    return least + (int64_t)(random_next(&state) % (uint64_t)(most - least + 1));
}

void add_axes(Text *text, const char *name, const int64_t *values, int count) {
    text_printf(text, " %s", name);
    for (int axis = 0; axis < count; axis++)
        text_printf(text, "%c%" PRId64, axis ? 'x' : '=', values[axis]);
}
