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

// Kernels number pixels, channels and taps in 32 bits. `window` names the field with its size.
// clang-format off
#define SHORT_AXES(x) \
    {x, x "[axis] < 536870912", "too large: each axis must be below 2^29", "spatial_axes"}
#define WINDOW_RULES(window) \
    SHORT_AXES("size"), SHORT_AXES("pad"), SHORT_AXES("pad_end"), SHORT_AXES("stride"), \
    SHORT_AXES("dilation"), \
    {window, TRAVEL(window, "axis") " >= 0", \
     "spans {dilation[axis] * (" window "[axis] - 1) + 1} on axis {axis}, more than the padded " \
     "input's {size[axis] + pad[axis] + pad_end[axis]}", "spatial_axes"}, \
    {"n", "n < 2147483648", "too large: it must be below 2^31"}, \
    {"c", "c < 2147483648", "too large: it must be below 2^31"}, \
    {"size", "n * size < 2147483648", "too large: the input would have 2^31 pixels or more"}, \
    {window, window " < 2147483648", "too large: it would have 2^31 taps or more"}, \
    {"pad", "n * out_size < 2147483648", "too large: the output would have 2^31 pixels or more"}, \
    {"c", "n * (size + out_size) * c < 4503599627370496", \
     "the images would be larger than any memory"}
// clang-format on

// A kernel may take one axis's values for all.
#define AXES_DIFFER                                                                                \
    "spatial_axes > 1 && (stride[0] != stride[1] || dilation[0] != dilation[1] || pad[0] != "      \
    "pad[1])"

// Packed, with its axes in the order that the field `layout` names. `spatial` names a per-axis
// field, or "out_size".
gfxtune_view image_view(const Problem *problem, int64_t count, int64_t channels,
                        const char *spatial, const char *layout);
int channel_axis(const Problem *problem, const char *layout);

#endif
