// Pooling, on any device: what a window's elements add up to, and where they lie.
#ifndef GFXTUNE_POOL_H
#define GFXTUNE_POOL_H

#include <gfxtune/activations.h>
#include <gfxtune/axes.h>
#include <gfxtune/kernel.h>

enum {
    GFXTUNE_AXES = GFXTUNE_SPATIAL_AXES,
    GFXTUNE_CHANNELS_LAST = GFXTUNE_LAYOUT == GFXTUNE_NHWC
};

// One instruction on a GPU, which passes over a NaN.
#ifdef __CUDACC_RTC__
#define GFXTUNE_FMAX fmax
#else
#define GFXTUNE_FMAX(a, b)                                                                         \
    (sizeof(a) == 4 ? __builtin_fmaxf((float)(a), (float)(b)) : __builtin_fmax(a, b))
#endif

// The sum or the maximum so far, and the place of that maximum in its plane.
typedef struct {
    gfxtune_real value;
    int32_t index;
} gfxtune_pooled;

// Before any element is seen. `first` is the place of the first one.
GFXTUNE_INLINE gfxtune_pooled gfxtune_pool_start(int32_t first) {
    gfxtune_pooled start = {GFXTUNE_MODE == GFXTUNE_AVG ? 0 : gfxtune_bits_float(0xff800000),
                            first};
    return start;
}

// Takes in an element that comes after all those seen, so a tie changes nothing.
GFXTUNE_INLINE void gfxtune_pool_add(gfxtune_pooled *pooled, gfxtune_real value, int32_t index) {
    bool first_nan =
        GFXTUNE_PROPAGATE_NAN && gfxtune_is_nan(value) && !gfxtune_is_nan(pooled->value);
    bool needs_comparison = GFXTUNE_INDICES + GFXTUNE_PROPAGATE_NAN > 0;
    if (GFXTUNE_MODE == GFXTUNE_AVG) {
        pooled->value += value;
    } else if (GFXTUNE_GPU && !needs_comparison) {
        pooled->value = GFXTUNE_FMAX(pooled->value, value);
    } else if (value > pooled->value || first_nan) {
        pooled->value = value;
        pooled->index = index;
    }
}

// Joins two parts of a window, in any order.
GFXTUNE_INLINE gfxtune_pooled gfxtune_pool_merge(gfxtune_pooled one, gfxtune_pooled other) {
    gfxtune_pooled earlier = one.index < other.index ? one : other,
                   later = one.index < other.index ? other : one;
    gfxtune_pool_add(&earlier, later.value, later.index);
    return earlier;
}

GFXTUNE_INLINE gfxtune_out gfxtune_pool_result(gfxtune_pooled pooled, gfxtune_real divisor) {
    gfxtune_out result = 0;
    // Neighbours share a reciprocal. An integer's tie must come out exactly, to be rounded to even.
    bool is_whole = GFXTUNE_OUT == GFXTUNE_I8 || GFXTUNE_OUT == GFXTUNE_I32;
    if (GFXTUNE_MODE == GFXTUNE_AVG)
        pooled.value = is_whole ? pooled.value / divisor
                                : pooled.value * GFXTUNE_ACTIVATION(reciprocal)(divisor);
    gfxtune_write_out(&result, 0, pooled.value);
    return result;
}

// The taps that lie inside the image: from place `first`, `count[axis]` of them `step[axis]` apart.
// Axes that the problem lacks come first, with one tap.
typedef struct {
    int32_t first, count[3], step[3], divisor;
} gfxtune_window;

// How many of an axis's taps, from one at `start`, lie before `end`.
GFXTUNE_INLINE int32_t gfxtune_taps_before(const gfxtune_pool_args *p, int axis, int32_t start,
                                           int32_t end) {
    uint32_t dilation = (uint32_t)p->dilation[axis],
             length = end > start ? (uint32_t)(end - start) : 0;
    uint32_t taps = dilation == 1 ? length : (length + dilation - 1) / dilation;
    return (int32_t)(taps < (uint32_t)p->window[axis] ? taps : (uint32_t)p->window[axis]);
}

GFXTUNE_INLINE gfxtune_window gfxtune_window_at(const gfxtune_pool_args *p, const int32_t *out_at) {
    gfxtune_window window = {0, {1, 1, 1}, {0, 0, 0}, 1};
    int32_t inner = 1;
    GFXTUNE_UNROLL
    for (int axis = GFXTUNE_AXES - 1; axis >= 0; axis--) {
        int32_t size = (int32_t)p->size[axis], dilation = (int32_t)p->dilation[axis];
        int32_t start = out_at[axis] * (int32_t)p->stride[axis] - (int32_t)p->pad[axis];
        int32_t skipped = gfxtune_taps_before(p, axis, start, 0),
                count = gfxtune_taps_before(p, axis, start, size) - skipped;
        window.first += (start + skipped * dilation) * inner;
        window.count[axis + 3 - GFXTUNE_AXES] = count;
        window.step[axis + 3 - GFXTUNE_AXES] = count > 1 ? dilation * inner : 0;
        window.divisor *= GFXTUNE_COUNT_PAD ? gfxtune_taps_before(p, axis, start,
                                                                  size + (int32_t)p->pad_end[axis])
                                            : count;
        inner *= size;
    }
    return window;
}

// Visits a window's places in order.
#define GFXTUNE_EACH_TAP(place, window)                                                            \
    for (int32_t d_ = 0; d_ < (window).count[0]; d_++)                                             \
        for (int32_t h_ = 0; h_ < (window).count[1]; h_++)                                         \
            for (int32_t w_ = 0,                                                                   \
                         place = (window).first + d_ * (window).step[0] + h_ * (window).step[1];   \
                 w_ < (window).count[2];                                                           \
                 w_++, place += w_ < (window).count[2] ? (window).step[2] : 0)

// The offset of a pixel's channel, among images of `pixels` each.
GFXTUNE_INLINE int64_t gfxtune_pool_offset(const gfxtune_pool_args *p, int64_t pixels,
                                           int64_t image, int64_t pixel, int64_t channel) {
    return GFXTUNE_CHANNELS_LAST ? (image * pixels + pixel) * p->c + channel
                                 : (image * p->c + channel) * pixels + pixel;
}

#endif
