// The gradient of pooling, on any device. Each element of the input gathers from the windows that
// cover it, in a fixed order, so nothing is added atomically and results repeat exactly.
#ifndef GFXTUNE_POOL_BACKWARD_H
#define GFXTUNE_POOL_BACKWARD_H

#include <gfxtune/activations.h>
#include <gfxtune/arguments/pool_backward.h>
#include <gfxtune/axes.h>
#include <gfxtune/kernel.h>

typedef gfxtune_pool_backward_args gfxtune_args;

enum {
    GFXTUNE_AXES = GFXTUNE_SPATIAL_AXES,
    GFXTUNE_CHANNELS_LAST = GFXTUNE_LAYOUT == GFXTUNE_NHWC,
    GFXTUNE_IS_MAX = GFXTUNE_MODE == GFXTUNE_MAX
};

// How many taps of a window, along one axis, count in an average's divisor.
GFXTUNE_INLINE int32_t gfxtune_counted_taps(const gfxtune_args *p, int axis, int32_t window) {
    int32_t dilation = (int32_t)p->dilation[axis],
            start = window * (int32_t)p->stride[axis] - (int32_t)p->pad[axis];
    int32_t before = GFXTUNE_COUNT_PAD || start > 0 ? 0 : -start;
    int32_t reach = (int32_t)(p->size[axis] + (GFXTUNE_COUNT_PAD ? p->pad_end[axis] : 0)) - start;
    if (dilation > 1) {
        before = (before + dilation - 1) / dilation;
        reach = (reach + dilation - 1) / dilation;
    }
    return (reach < (int32_t)p->window[axis] ? reach : (int32_t)p->window[axis]) - before;
}

// The windows whose extent holds a pixel. Axes that the problem lacks have window 0 alone.
typedef struct {
    int32_t at[3], first[3], last[3];
} gfxtune_cover;

GFXTUNE_INLINE gfxtune_cover gfxtune_cover_of(const gfxtune_args *p, uint32_t pixel) {
    gfxtune_cover cover = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    gfxtune_split_whole(pixel, p->size, GFXTUNE_AXES, cover.at);
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
        int32_t padded = cover.at[axis] + (int32_t)p->pad[axis];
        int32_t missed = padded - (int32_t)((p->window[axis] - 1) * p->dilation[axis]) - 1;
        cover.first[axis] = missed < 0 ? 0 : (int32_t)gfxtune_quotient(missed, p->stride[axis]) + 1;
        cover.last[axis] =
            (int32_t)gfxtune_min(gfxtune_quotient(padded, p->stride[axis]), p->out_size[axis] - 1);
    }
    return cover;
}

// `window` is an int32_t[3].
#define GFXTUNE_EACH_WINDOW(window, cover)                                                         \
    for ((window)[0] = (cover).first[0]; (window)[0] <= (cover).last[0]; (window)[0]++)            \
        for ((window)[1] = (cover).first[1]; (window)[1] <= (cover).last[1]; (window)[1]++)        \
            for ((window)[2] = (cover).first[2]; (window)[2] <= (cover).last[2]; (window)[2]++)

// The share of an average's gradient that the pixel gets: none if the window's taps step over it.
GFXTUNE_INLINE gfxtune_real gfxtune_share(const gfxtune_args *p, const gfxtune_cover *cover,
                                          const int32_t *window) {
    int32_t divisor = 1;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
        int32_t from_start =
            cover->at[axis] + (int32_t)p->pad[axis] - window[axis] * (int32_t)p->stride[axis];
        if (p->dilation[axis] > 1 && from_start % (int32_t)p->dilation[axis] != 0)
            return 0;
        divisor *= gfxtune_counted_taps(p, axis, window[axis]);
    }
    return GFXTUNE_ACTIVATION(reciprocal)((gfxtune_real)divisor);
}

// What one window's gradient gives the pixel. A maximum goes by `index`, and an average by `share`.
GFXTUNE_INLINE gfxtune_real gfxtune_portion(gfxtune_real gradient, int32_t index, uint32_t pixel,
                                            gfxtune_real share) {
    if (GFXTUNE_IS_MAX)
        return (uint32_t)index == pixel ? gradient : 0;
    return share != 0 ? gradient * share : 0;
}

// The offset of a pixel's channel, among images of `pixels` each.
GFXTUNE_INLINE int64_t gfxtune_image_offset(const gfxtune_args *p, int64_t pixels, int64_t image,
                                            int64_t pixel, int64_t channel) {
    return GFXTUNE_CHANNELS_LAST ? (image * pixels + pixel) * p->c + channel
                                 : (image * p->c + channel) * pixels + pixel;
}

#endif
