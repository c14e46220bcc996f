// The reference convolution. A tap and a channel are one index, with the channel slower.
#include "images.h"
#include "outcome.h"

typedef gfxtune_conv_args Arguments;

typedef struct {
    gfxtune_reference_header header;
    Arguments p;
} Reference;

enum {
    FOR_DATA = GFXTUNE_DIRECTION == GFXTUNE_BWD_DATA,
    FOR_WEIGHT = GFXTUNE_DIRECTION == GFXTUNE_BWD_WEIGHT,
    FILTER_LAST = GFXTUNE_FILTER_LAYOUT == GFXTUNE_NHWC,
    OUTPUT_LAST = GFXTUNE_OUT_LAYOUT == GFXTUNE_NHWC,
    LEFT_K_FASTEST = FOR_WEIGHT,
    RIGHT_K_FASTEST = 1,
};

GFXTUNE_INLINE int64_t per_group(const Arguments *p, int64_t channels) {
    return (uint32_t)channels / (uint32_t)p->groups;
}

GFXTUNE_INLINE Sizes sizes_of(const Arguments *p) {
    int64_t c = per_group(p, p->c), k = per_group(p, p->k), taps = area(p->filter);
    Sizes sizes[] = {{p->groups, p->n * area(p->out_size), k, c * taps},
                     {p->groups, p->n * area(p->size), c, k * taps},
                     {p->groups, k, c * taps, p->n * area(p->out_size)}};
    return sizes[FOR_DATA + 2 * FOR_WEIGHT];
}

// The input that a tap and channel meet in the window of an output pixel.
GFXTUNE_INLINE int64_t input_under(const Arguments *p, int64_t group, int64_t out_pixel,
                                   int64_t term) {
    Point tap = point_of(term, p->filter);
    Point in = tapped(point_of(out_pixel, p->out_size), tap, p->stride, p->dilation, p->pad);
    if (!is_within(p->size, in))
        return -1;
    return offset_in(CHANNELS_LAST, p->size, p->c, in, group * per_group(p, p->c) + tap.outer);
}

GFXTUNE_INLINE int64_t gradient_at(const Arguments *p, int64_t group, Point out, int64_t channel) {
    return offset_in(OUTPUT_LAST, p->out_size, p->k, out, group * per_group(p, p->k) + channel);
}

// The gradient of the output pixel, if there is one, whose tap reads this input pixel.
GFXTUNE_INLINE int64_t gradient_over(const Arguments *p, int64_t group, int64_t in_pixel,
                                     int64_t term) {
    Point tap = point_of(term, p->filter), out = point_of(in_pixel, p->size);
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++) {
        int32_t start = (int32_t)(out.at[axis] + p->pad[axis] - tap.at[axis] * p->dilation[axis]);
        out.at[axis] =
            start % (int32_t)p->stride[axis] == 0 ? start / (int32_t)p->stride[axis] : -1;
    }
    return is_within(p->out_size, out) ? gradient_at(p, group, out, tap.outer) : -1;
}

GFXTUNE_INLINE int64_t filter_offset(const Arguments *p, int64_t group, Point tap,
                                     int64_t out_channel, int64_t in_channel) {
    tap.outer = group * per_group(p, p->k) + out_channel;
    return offset_in(FILTER_LAST, p->filter, per_group(p, p->c), tap, in_channel);
}

GFXTUNE_INLINE int64_t left_offset(const Arguments *p, int64_t group, int64_t row, int64_t k) {
    if (FOR_WEIGHT)
        return gradient_at(p, group, point_of(k, p->out_size), row);
    return FOR_DATA ? gradient_over(p, group, row, k) : input_under(p, group, row, k);
}

GFXTUNE_INLINE int64_t right_offset(const Arguments *p, int64_t group, int64_t column, int64_t k) {
    if (FOR_WEIGHT)
        return input_under(p, group, k, column);
    Point tap = point_of(k, p->filter);
    return filter_offset(p, group, tap, FOR_DATA ? tap.outer : column,
                         FOR_DATA ? column : tap.outer);
}

// A line is a channel of the filter, or an image within a group.
GFXTUNE_INLINE int64_t left_line(const Arguments *p, int64_t group, int64_t row) {
    if (FOR_WEIGHT)
        return group * per_group(p, p->k) + row;
    return group * p->n + point_of(row, FOR_DATA ? p->size : p->out_size).outer;
}

GFXTUNE_INLINE int64_t right_line(const Arguments *p, int64_t group, int64_t column) {
    int64_t channel = FOR_WEIGHT ? point_of(column, p->filter).outer : column;
    return group * per_group(p, FOR_DATA || FOR_WEIGHT ? p->c : p->k) + channel;
}

GFXTUNE_INLINE bool may_transform(const Arguments *p) {
    return area(p->filter) > 1;
}

GFXTUNE_INLINE void expect(const Reference *r, int64_t group, int64_t row, int64_t column,
                           Sum sum) {
    const Arguments *p = &r->p;
    Sizes sizes = sizes_of(p);
    Element e = {0, 1, 0, sum, exactly(0), row, group * sizes.columns + column, 0, 0};
    if (FOR_WEIGHT) {
        Point tap = point_of(column, p->filter);
        e.index = e.mn = filter_offset(p, group, tap, row, tap.outer);
        e.m = e.index / sizes.columns;
        e.n = e.index % sizes.columns;
        e.nm = e.n * p->k + e.m;
    } else {
        const int64_t *extents = FOR_DATA ? p->size : p->out_size;
        e.mn = offset_in(true, extents, p->groups * sizes.columns, point_of(row, extents), e.n);
        e.nm = offset_in(false, extents, p->groups * sizes.columns, point_of(row, extents), e.n);
        e.index = GFXTUNE_OUT_ROW_MAJOR ? e.mn : e.nm;
    }
    const void *operands[] = GFXTUNE_OPERAND_POINTERS(p);
    expect_outcome(&r->header, operands, e);
}

#include "product.h"
