// What convolution and pooling share: images with one to three spatial axes, and a window that
// slides over them.
#ifndef GFXTUNE_OPS_WINDOW_H
#define GFXTUNE_OPS_WINDOW_H

#include "ops/problem.h"

extern const Word image_layouts[];

#define SPATIAL_FIELD(name, fallback, smallest, ...)                                               \
    {name,                                                                                         \
     FIELD_AXES,                                                                                   \
     fallback,                                                                                     \
     .least = (smallest),                                                                          \
     .most_axes = 3,                                                                               \
     .axis_count = "axes(size)",                                                                   \
     .help = __VA_ARGS__}

#define SIZE_FIELD                                                                                 \
    SPATIAL_FIELD("size", NULL, 1, "the input's spatial axes, one to three, such as 56x56")

#define SLIDING_FIELDS                                                                             \
    SPATIAL_FIELD("stride", "1", 1, "from one window to the next"),                                \
        SPATIAL_FIELD("dilation", "1", 1, "from one tap of a window to the next"),                 \
        SPATIAL_FIELD("pad", "0", 0, "padding before each axis"),                                  \
        SPATIAL_FIELD("pad_end", "pad[axis]", 0, "padding after each axis",                        \
                      .fallback_in_words = "as pad")

#define IMAGE_LAYOUT_FIELD                                                                         \
    {"layout", FIELD_WORD, "nhwc", .words = image_layouts, .help = "channels last or first"}

// How far the window can move along axis `i`.
#define TRAVEL(window, i)                                                                          \
    "(size[" i "] + pad[" i "] + pad_end[" i "] - dilation[" i "] * (" window "[" i "] - 1) - 1)"

// `extent(i)` gives the output's size along an axis that exists.
#define OUT_SIZE_DEFINITIONS(extent)                                                               \
    {"spatial_axes", "axes(size)"}, {"out_size_0", extent("0")},                                   \
        {"out_size_1", "size[1] ? " extent("1") " : 0"},                                           \
        {"out_size_2", "size[2] ? " extent("2") " : 0"},                                           \
        {"out_size", "out_size_0 * max(out_size_1, 1) * max(out_size_2, 1)"}

#define SLIDING_ARGUMENTS                                                                          \
    "stride", "dilation", "pad", "pad_end", "out_size_0", "out_size_1", "out_size_2"

// Kernels number pixels, channels and taps in 32 bits.
#define LARGEST_DIMENSION 0x1p31

// `window` names the field that holds its size.
bool window_validate(Problem *problem, const char *window, Error *error);

// Packed, with its axes in the order of `layout`. `spatial` names a per-axis field, or "out_size".
Tensor image_tensor(const Problem *problem, int64_t count, int64_t channels, const char *spatial);
int channel_axis(const Problem *problem);

#endif
