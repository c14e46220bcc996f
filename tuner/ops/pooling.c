#include "ops/pooling.h"

#include "ops/dtype.h"
#include "ops/predicates.h"

static const Word modes[] = {{"max", GFXTUNE_MAX}, {"avg", GFXTUNE_AVG}, {0}};

const Field pooling_fields[] = {
    {"n", FIELD_INTEGER, .least = 1, .help = "number of images"},
    {"c", FIELD_INTEGER, .least = 1, .help = "channels"},
    SIZE_FIELD,
    SPATIAL_FIELD("window", NULL, 1, "the window's size"),
    SLIDING_FIELDS,
    IMAGE_LAYOUT_FIELD,
    {"mode", FIELD_WORD, "max", .words = modes, .help = "what a window gives"},
    {"indices", FIELD_BOOLEAN, "0", .help = "also write where in its plane each maximum lies"},
    {"propagate_nan", FIELD_BOOLEAN, "0",
     .help = "a NaN is the maximum; otherwise it counts as -inf"},
    {"count_pad", FIELD_BOOLEAN, "0", .help = "an average counts the padding"},
    {"ceil_mode", FIELD_BOOLEAN, "0", .help = "keep a last window that overhangs the padding"},
    COMMON_FIELDS,
    {0},
};

// The window that ceil_mode adds must still start before the end of the input.
#define OUT_EXTENT(i)                                                                              \
    TRAVEL("window", i)                                                                            \
    " / stride[" i                                                                                 \
    "] + 1 + (ceil_mode && " TRAVEL("window", i) " % stride[" i "] != 0 && round_up(" TRAVEL(      \
        "window", i) ", stride[" i "]) < size[" i "] + pad[" i "])"

const Definition pooling_definitions[] = {
    OUT_SIZE_DEFINITIONS(OUT_EXTENT),
    {"is_global",
     "window == size && pad[0] + pad[1] + pad[2] + pad_end[0] + pad_end[1] + pad_end[2] == 0"},
    {0},
};

#define OUT_SIZE_ON_AXIS "(axis == 0 ? out_size_0 : axis == 1 ? out_size_1 : out_size_2)"

// A window of nothing but padding has no maximum, no index and no average.
const ValidityRule pooling_rules[] = {
    WINDOW_RULES("window"),
    {"indices", "!indices || mode == max", "only mode=max has them"},
    {"pad_end", "(" OUT_SIZE_ON_AXIS " - 1) * stride[axis] - pad[axis] < size[axis]",
     "leaves a window on axis {axis} with only padding in it", "spatial_axes"},
    PREDICATE_RULE("pad", gfxtune_windows_reach_input,
                   "leaves a window on axis {axis} with only padding in it", "spatial_axes",
                   "size[axis]", "window[axis]", "stride[axis]", "dilation[axis]", "pad[axis]",
                   OUT_SIZE_ON_AXIS),
    {0},
};

double pooling_flops(const Problem *problem) {
    return (double)(problem_integer(problem, "n") * problem_integer(problem, "out_size")) *
           (double)problem_integer(problem, "c") * (double)problem_integer(problem, "window");
}
