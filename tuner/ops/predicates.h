// The rules on a problem that take a loop, and so are no expression. The tuner and the lookup
// header run this same code. Each takes the values of its rule's operands.
#ifndef GFXTUNE_OPS_PREDICATES_H
#define GFXTUNE_OPS_PREDICATES_H

#include <stdint.h>

// From each axis's extent and stride: the tensor spans at most 2^56 elements.
static inline int gfxtune_span_fits(const int64_t *axes, int count) {
    int64_t room = (INT64_C(1) << 56) - 1;
    for (int i = 0; i < count; i += 2) {
        if (axes[i] > 1 && ((double)axes[i] * (double)axes[i + 1] > 1e18 ||
                            (room -= (axes[i] - 1) * axes[i + 1]) < 0))
            return 0;
    }
    return 1;
}

// From the same, if the span fits: each stride passes all that the lesser strides reach, so no two
// elements meet.
static inline int gfxtune_strides_nest(const int64_t *axes, int count) {
    for (int i = 0; i < count; i += 2) {
        int64_t reach = 0;
        for (int j = 0; j < count; j += 2)
            if (j != i && axes[j] > 1 && axes[j + 1] <= axes[i + 1])
                reach += (axes[j] - 1) * axes[j + 1];
        if (axes[i] > 1 && axes[i + 1] <= reach)
            return 0;
    }
    return 1;
}

// From an axis's size, window, stride, dilation, pad and output size: each window that starts in
// the padding has a tap on the input. The windows after a good one are good until its first tap
// slides off the end, and once that tap has landed more than `size` times, the landings repeat.
static inline int gfxtune_windows_reach_input(const int64_t *on, int count) {
    int64_t size = on[0], window = on[1], stride = on[2], dilation = on[3], pad = on[4];
    (void)count;
    for (int64_t i = 0, landings = 0; i < on[5] && i * stride < pad && landings <= size;
         landings++) {
        int64_t before = pad - i * stride, tap = (before + dilation - 1) / dilation;
        int64_t landing = tap * dilation - before;
        if (tap >= window || landing >= size)
            return 0;
        i += (size - landing + stride - 1) / stride;
    }
    return 1;
}

#endif
