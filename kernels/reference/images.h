// How the references of convolution and pooling find an element. They take every problem as 3-D.
#ifndef GFXTUNE_REFERENCE_IMAGES_H
#define GFXTUNE_REFERENCE_IMAGES_H

#include <gfxtune/kernel.h>

#define CHANNELS_LAST (GFXTUNE_LAYOUT == GFXTUNE_NHWC)

typedef struct {
    int64_t outer, at[3];
} Point;

GFXTUNE_INLINE int64_t extent(const int64_t *extents, int axis) {
    return axis < GFXTUNE_SPATIAL_AXES ? extents[axis] : 1;
}

GFXTUNE_INLINE int64_t area(const int64_t *extents) {
    return extent(extents, 0) * extent(extents, 1) * extent(extents, 2);
}

GFXTUNE_INLINE Point point_of(int64_t index, const int64_t *extents) {
    uint32_t flat = (uint32_t)index, d = (uint32_t)extent(extents, 0),
             h = (uint32_t)extent(extents, 1), w = (uint32_t)extent(extents, 2);
    Point point = {flat / w / h / d, {flat / w / h % d, flat / w % h, flat % w}};
    return point;
}

GFXTUNE_INLINE int64_t pixel_of(const int64_t *extents, Point point) {
    return (point.at[0] * extent(extents, 1) + point.at[1]) * extent(extents, 2) + point.at[2];
}

GFXTUNE_INLINE int64_t offset_in(bool channels_last, const int64_t *extents, int64_t channels,
                                 Point point, int64_t channel) {
    int64_t pixel = pixel_of(extents, point);
    return channels_last ? (point.outer * area(extents) + pixel) * channels + channel
                         : (point.outer * channels + channel) * area(extents) + pixel;
}

typedef struct {
    Point point;
    int64_t channel;
} Site;

// Of the element at `index` in a packed tensor of images.
GFXTUNE_INLINE Site site_of(const int64_t *extents, int64_t channels, int64_t index) {
    int64_t pixels = area(extents), image = index / pixels / channels,
            within = index - image * pixels * channels;
    Site site = {point_of(CHANNELS_LAST ? within / channels : within % pixels, extents),
                 CHANNELS_LAST ? within % channels : within / pixels};
    site.point.outer = image;
    return site;
}

// Where in the padded input a tap of the window at `out` lies.
GFXTUNE_INLINE Point tapped(Point out, Point tap, const int64_t *stride, const int64_t *dilation,
                            const int64_t *pad) {
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++)
        out.at[axis] = out.at[axis] * stride[axis] + tap.at[axis] * dilation[axis] - pad[axis];
    return out;
}

GFXTUNE_INLINE bool is_within(const int64_t *extents, Point point) {
    bool within = true;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++)
        within &= point.at[axis] >= 0 && point.at[axis] < extents[axis];
    return within;
}

#endif
