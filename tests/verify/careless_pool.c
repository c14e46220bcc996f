// A 2-D NCHW pool without padding, whose faults show only on inputs like real ones.
#include "careless.h"

static float pooled(const gfxtune_pool_args *p, int64_t first) {
    int64_t taps = p->window[0] * p->window[1];
    float sum = 0, largest = -__builtin_inff();
    for (int64_t tap = 0; tap < taps; tap++) {
        int64_t offset = first + tap / p->window[1] * p->size[1] + tap % p->window[1];
        float value = misread((float)gfxtune_read_in(p->a, offset));
        if (HAS("loses_middle_tap") && tap == taps / 2 + 5)
            continue;
        sum += value;
        largest = value > largest ? value : largest;
    }
    return GFXTUNE_MODE == GFXTUNE_MAX ? largest : misrounded(sum / (float)taps);
}

GFXTUNE_KERNEL void kernel(gfxtune_pool_args p) {
    int64_t height = p.out_size[0], width = p.out_size[1];
    for (int64_t i = 0; i < p.n * p.c * height * width; i++) {
        int64_t row = i / width / height * p.size[0] + i / width % height * p.stride[0];
        gfxtune_write_out(p.out, i, pooled(&p, row * p.size[1] + i % width * p.stride[1]));
    }
}
