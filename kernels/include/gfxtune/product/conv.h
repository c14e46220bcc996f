// product.h for convolution, with no im2col buffer. Each group is one product:
//
//               m                n                    k
//   fwd         output pixel     output channel       tap, input channel
//   bwd_data    input pixel      input channel        tap, output channel
//   bwd_weight  output channel   tap, input channel   output pixel
//
// Taps and channels are numbered together, in the order of the filter's memory; for bwd_data, in
// that of the gradient's.
#ifndef GFXTUNE_PRODUCT_CONV_H
#define GFXTUNE_PRODUCT_CONV_H

#include <gfxtune/axes.h>

typedef gfxtune_conv_args gfxtune_args;

enum {
    GFXTUNE_AXES = GFXTUNE_SPATIAL_AXES,
    GFXTUNE_CHANNELS_LAST = GFXTUNE_LAYOUT == GFXTUNE_NHWC, // in the forward input
    GFXTUNE_FILTER_CHANNELS_LAST = GFXTUNE_FILTER_LAYOUT == GFXTUNE_NHWC,
    GFXTUNE_OUTPUT_CHANNELS_LAST = GFXTUNE_OUT_LAYOUT == GFXTUNE_NHWC,
    GFXTUNE_FOR_DATA = GFXTUNE_DIRECTION == GFXTUNE_BWD_DATA,
    GFXTUNE_FOR_WEIGHT = GFXTUNE_DIRECTION == GFXTUNE_BWD_WEIGHT,
    GFXTUNE_A_CHANNELS_LAST =
        GFXTUNE_DIRECTION == GFXTUNE_FWD ? GFXTUNE_CHANNELS_LAST : GFXTUNE_OUTPUT_CHANNELS_LAST,
    GFXTUNE_B_CHANNELS_LAST =
        GFXTUNE_FOR_WEIGHT ? GFXTUNE_CHANNELS_LAST : GFXTUNE_FILTER_CHANNELS_LAST,
    GFXTUNE_TAPS_FIRST =
        GFXTUNE_FOR_DATA ? GFXTUNE_OUTPUT_CHANNELS_LAST : GFXTUNE_FILTER_CHANNELS_LAST,
    GFXTUNE_A_IS_K_MAJOR = GFXTUNE_A_CHANNELS_LAST != GFXTUNE_FOR_WEIGHT,
    GFXTUNE_B_IS_K_MAJOR = !GFXTUNE_B_CHANNELS_LAST || GFXTUNE_DIRECTION == GFXTUNE_FWD,
    GFXTUNE_HAS_RUNS = GFXTUNE_OUT_ROW_MAJOR,
};

// The strides of the input, the output or the filter, whose "images" are its output channels.
typedef struct {
    int64_t image, pixel, channel;
} gfxtune_strides;

GFXTUNE_INLINE gfxtune_strides gfxtune_strides_in(const int64_t *size, int64_t channels,
                                                  bool channels_last) {
    int64_t pixels = gfxtune_volume(size, GFXTUNE_AXES);
    gfxtune_strides strides = {pixels * channels, channels_last ? channels : 1,
                               channels_last ? 1 : pixels};
    return strides;
}

GFXTUNE_INLINE gfxtune_strides gfxtune_strides_of(const int64_t *size, int64_t channels) {
    return gfxtune_strides_in(size, channels, GFXTUNE_CHANNELS_LAST);
}

GFXTUNE_INLINE int64_t gfxtune_group_c(const gfxtune_args *p) {
    return gfxtune_quotient((uint32_t)p->c, p->groups);
}

GFXTUNE_INLINE int64_t gfxtune_group_k(const gfxtune_args *p) {
    return gfxtune_quotient((uint32_t)p->k, p->groups);
}

#define GFXTUNE_INPUT(p) gfxtune_strides_of((p)->size, (p)->c)
#define GFXTUNE_OUTPUT(p) gfxtune_strides_in((p)->out_size, (p)->k, GFXTUNE_OUTPUT_CHANNELS_LAST)
#define GFXTUNE_FILTER(p)                                                                          \
    gfxtune_strides_in((p)->filter, gfxtune_group_c(p), GFXTUNE_FILTER_CHANNELS_LAST)

GFXTUNE_INLINE gfxtune_sizes gfxtune_natural_sizes(const gfxtune_args *p) {
    int64_t taps = gfxtune_volume(p->filter, GFXTUNE_AXES), c = gfxtune_group_c(p),
            k = gfxtune_group_k(p);
    int64_t pixels = p->n * gfxtune_volume(GFXTUNE_FOR_DATA ? p->size : p->out_size, GFXTUNE_AXES);
    gfxtune_sizes forward = {p->groups, pixels, k, taps * c},
                  data = {p->groups, pixels, c, taps * k},
                  weight = {p->groups, k, taps * c, pixels};
    if (GFXTUNE_FOR_WEIGHT)
        return weight;
    return GFXTUNE_FOR_DATA ? data : forward;
}

GFXTUNE_INLINE gfxtune_scaling gfxtune_scaling_of(const gfxtune_args *p) {
    gfxtune_scaling scaling = {1, 0, p->out};
    return scaling;
}

// Whether the factor is the forward input, or the filter. Otherwise it is the output's gradient.
GFXTUNE_INLINE bool gfxtune_is_input(int side) {
    return !GFXTUNE_FOR_DATA && side == (GFXTUNE_FOR_WEIGHT ? GFXTUNE_SIDE_B : GFXTUNE_SIDE_A);
}

GFXTUNE_INLINE bool gfxtune_is_filter(int side) {
    return !GFXTUNE_FOR_WEIGHT && side == GFXTUNE_SIDE_B;
}

GFXTUNE_INLINE int64_t gfxtune_group_stride(const gfxtune_args *p, int side) {
    if (gfxtune_is_input(side))
        return gfxtune_group_c(p) * GFXTUNE_INPUT(p).channel;
    return gfxtune_group_k(p) *
           (gfxtune_is_filter(side) ? GFXTUNE_FILTER(p).image : GFXTUNE_OUTPUT(p).channel);
}

GFXTUNE_INLINE const gfxtune_in *gfxtune_factor(const gfxtune_args *p, int side, int64_t group) {
    return (side == GFXTUNE_SIDE_A ? p->a : p->b) + group * gfxtune_group_stride(p, side);
}

// Gives the channel, and the tap's number.
GFXTUNE_INLINE int64_t gfxtune_split_tap(const gfxtune_args *p, int64_t index, int64_t channels,
                                         uint32_t *tap) {
    uint32_t inner =
        GFXTUNE_TAPS_FIRST ? (uint32_t)channels : gfxtune_volume(p->filter, GFXTUNE_AXES);
    uint32_t slow = gfxtune_quotient((uint32_t)index, inner), fast = (uint32_t)index - slow * inner;
    *tap = GFXTUNE_TAPS_FIRST ? slow : fast;
    return GFXTUNE_TAPS_FIRST ? fast : slow;
}

// A pixel's window and a tap meet at the sum of their coordinates. In bwd_data that is a place in
// the output times the stride, so its offset has to wait for gfxtune_join.
GFXTUNE_INLINE gfxtune_part gfxtune_window_part(const gfxtune_args *p, int64_t pixel) {
    gfxtune_part part = {0, {0, 0, 0}};
    int64_t image = gfxtune_split((uint32_t)pixel, GFXTUNE_FOR_DATA ? p->size : p->out_size,
                                  GFXTUNE_AXES, part.at);
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_AXES; axis++)
        part.at[axis] = GFXTUNE_FOR_DATA
                            ? part.at[axis] + (int32_t)p->pad[axis]
                            : part.at[axis] * (int32_t)p->stride[axis] - (int32_t)p->pad[axis];
    part.offset = GFXTUNE_FOR_DATA ? image * GFXTUNE_OUTPUT(p).image
                                   : image * GFXTUNE_INPUT(p).image +
                                         gfxtune_flatten(part.at, p->size, GFXTUNE_AXES) *
                                             GFXTUNE_INPUT(p).pixel;
    return part;
}

GFXTUNE_INLINE gfxtune_part gfxtune_tap_part(const gfxtune_args *p, int64_t index) {
    gfxtune_part part = {0, {0, 0, 0}};
    uint32_t tap = 0;
    int64_t channel = gfxtune_split_tap(
        p, index, GFXTUNE_FOR_DATA ? gfxtune_group_k(p) : gfxtune_group_c(p), &tap);
    gfxtune_split_whole(tap, p->filter, GFXTUNE_AXES, part.at);
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_AXES; axis++)
        part.at[axis] *= (int32_t)(GFXTUNE_FOR_DATA ? -p->dilation[axis] : p->dilation[axis]);
    part.offset = GFXTUNE_FOR_DATA ? channel * GFXTUNE_OUTPUT(p).channel
                                   : channel * GFXTUNE_INPUT(p).channel +
                                         gfxtune_flatten(part.at, p->size, GFXTUNE_AXES) *
                                             GFXTUNE_INPUT(p).pixel;
    return part;
}

GFXTUNE_INLINE bool gfxtune_is_windowed(int side) {
    return side == (GFXTUNE_FOR_WEIGHT ? GFXTUNE_SIDE_B : GFXTUNE_SIDE_A);
}

GFXTUNE_INLINE gfxtune_part gfxtune_row_part(const gfxtune_args *p, int side, int64_t row) {
    if (gfxtune_is_windowed(side))
        return GFXTUNE_FOR_WEIGHT ? gfxtune_tap_part(p, row) : gfxtune_window_part(p, row);
    gfxtune_strides strides = GFXTUNE_FOR_WEIGHT ? GFXTUNE_OUTPUT(p) : GFXTUNE_FILTER(p);
    gfxtune_part part = {row * (GFXTUNE_DIRECTION == GFXTUNE_FWD ? strides.image : strides.channel),
                         {0, 0, 0}};
    return part;
}

GFXTUNE_INLINE uint32_t gfxtune_k_run(const gfxtune_args *p) {
    (void)p;
    return 1;
}

GFXTUNE_INLINE gfxtune_part gfxtune_k_part(const gfxtune_args *p, int side, int64_t k) {
    if (gfxtune_is_windowed(side))
        return GFXTUNE_FOR_WEIGHT ? gfxtune_window_part(p, k) : gfxtune_tap_part(p, k);
    gfxtune_part part = {k, {0, 0, 0}};
    if (GFXTUNE_FOR_DATA) {
        uint32_t tap = 0;
        int64_t channel = gfxtune_split_tap(p, k, gfxtune_group_k(p), &tap);
        part.offset = channel * GFXTUNE_FILTER(p).image + tap * GFXTUNE_FILTER(p).pixel;
    } else if (GFXTUNE_FOR_WEIGHT) {
        uint32_t pixels = gfxtune_volume(p->out_size, GFXTUNE_AXES);
        part.offset = GFXTUNE_OUTPUT_CHANNELS_LAST
                          ? k * p->k
                          : (uint32_t)k / pixels * GFXTUNE_OUTPUT(p).image + (uint32_t)k % pixels;
    }
    return part;
}

GFXTUNE_INLINE bool gfxtune_join(const gfxtune_args *p, int side, gfxtune_part row, gfxtune_part k,
                                 int64_t *offset) {
    *offset = row.offset + k.offset;
    if (!gfxtune_is_windowed(side))
        return true;
    bool inside = true;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
        uint32_t at = (uint32_t)(row.at[axis] + k.at[axis]),
                 stride = GFXTUNE_FOR_DATA ? (uint32_t)p->stride[axis] : 1;
        uint32_t place = GFXTUNE_FOR_DATA ? gfxtune_quotient(at, stride) : at;
        inside &= place * stride == at &&
                  place < (uint32_t)(GFXTUNE_FOR_DATA ? p->out_size : p->size)[axis];
        row.at[axis] = (int32_t)place;
    }
    if (GFXTUNE_FOR_DATA && inside)
        *offset += gfxtune_flatten(row.at, p->out_size, GFXTUNE_AXES) * GFXTUNE_OUTPUT(p).pixel;
    return inside;
}

GFXTUNE_INLINE gfxtune_place gfxtune_natural_place(const gfxtune_args *p, int64_t group, int64_t m,
                                                   int64_t n) {
    gfxtune_sizes sizes = gfxtune_natural_sizes(p);
    if (GFXTUNE_FOR_WEIGHT) {
        m += group * sizes.rows;
        gfxtune_place place = {m * sizes.columns + n, 0, m, n, n * p->k + m, p->k};
        return place;
    }
    n += group * sizes.columns;
    uint32_t pixels = gfxtune_volume(GFXTUNE_FOR_DATA ? p->size : p->out_size, GFXTUNE_AXES);
    int64_t channels = GFXTUNE_FOR_DATA ? p->c : p->k, last = m * channels + n;
    int64_t first = ((uint32_t)m / pixels * channels + n) * pixels + (uint32_t)m % pixels;
    gfxtune_place place = {
        GFXTUNE_OUT_ROW_MAJOR ? last : first,     0, m, n, GFXTUNE_OUT_ROW_MAJOR ? first : last,
        GFXTUNE_OUT_ROW_MAJOR ? pixels : channels};
    return place;
}

#endif
