// Max and average pooling.
#include "base/number.h"
#include "ops/dtype.h"
#include "ops/window.h"

static const Word modes[] = {{"max", GFXTUNE_MAX}, {"avg", GFXTUNE_AVG}, {0}};

static const Field fields[] = {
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

static const Definition definitions[] = {
    OUT_SIZE_DEFINITIONS(OUT_EXTENT),
    {"is_global",
     "window == size && pad[0] + pad[1] + pad[2] + pad_end[0] + pad_end[1] + pad_end[2] == 0"},
    {0},
};

static const char *const compiled[] = {"dtype",         "out",          "layout",
                                       "mode",          "spatial_axes", "indices",
                                       "propagate_nan", "count_pad",    NULL};

// gfxtune_pool_args, in kernels/include/gfxtune/arguments/pool.h.
static const char *const arguments[] = {"a", "out",  "indices", "workspace",       "n",
                                        "c", "size", "window",  SLIDING_ARGUMENTS, NULL};

static int tensors(const Problem *problem, Tensor list[MAX_TENSORS]) {
    int64_t n = problem_integer(problem, "n"), c = problem_integer(problem, "c");
    list[0] = image_tensor(problem, n, c, "size");
    list[0].name = "a";
    list[0].role = TENSOR_INPUT;
    list[1] = list[2] = image_tensor(problem, n, c, "out_size");
    list[1].name = "out";
    list[1].role = TENSOR_OUTPUT;
    list[1].dtype = (int)problem_integer(problem, "out");
    list[2].name = "indices";
    list[2].role = problem_integer(problem, "indices") ? TENSOR_OUTPUT : TENSOR_UNUSED;
    list[2].dtype = GFXTUNE_I32;
    return 3;
}

// One comparison or addition a tap.
static double flops(const Problem *problem) {
    return (double)(problem_integer(problem, "n") * problem_integer(problem, "out_size")) *
           (double)problem_integer(problem, "c") * (double)problem_integer(problem, "window");
}

// A window of nothing but padding has no maximum, no index and no average.
static bool validate_coverage(Problem *problem, int axis, int64_t out_size, Error *error) {
    enum { SIZE, WINDOW, STRIDE, DILATION, PAD, COUNT };
    static const char *const names[COUNT] = {"size", "window", "stride", "dilation", "pad"};
    int64_t on[COUNT], values[GFXTUNE_MAX_RANK];
    for (int i = 0; i < COUNT; i++) {
        problem_axes(problem, names[i], values);
        on[i] = values[axis];
    }
    if ((out_size - 1) * on[STRIDE] - on[PAD] >= on[SIZE])
        return problem_refuse(problem, "pad_end", error,
                              "leaves a window on axis %d with only padding in it", axis);
    // Taps can step over the input. The windows that follow a good one are good until its first tap
    // slides off the end, and once that tap has landed more than `size` times, the landings repeat.
    for (int64_t i = 0, landings = 0;
         i < out_size && i * on[STRIDE] < on[PAD] && landings <= on[SIZE]; landings++) {
        int64_t before = on[PAD] - i * on[STRIDE], tap = ceil_div(before, on[DILATION]);
        int64_t landing = tap * on[DILATION] - before;
        if (tap >= on[WINDOW] || landing >= on[SIZE])
            return problem_refuse(problem, "pad", error,
                                  "leaves a window on axis %d with only padding in it", axis);
        i += ceil_div(on[SIZE] - landing, on[STRIDE]);
    }
    return true;
}

static bool validate(Problem *problem, Error *error) {
    if (!window_validate(problem, "window", error))
        return false;
    if (problem_integer(problem, "indices") && problem_integer(problem, "mode") != GFXTUNE_MAX)
        return problem_refuse(problem, "indices", error, "only mode=max has them");
    gfxtune_view out = image_tensor(problem, 1, 1, "out_size").view;
    int first = problem_integer(problem, "layout") == GFXTUNE_NHWC ? 1 : 2;
    for (int axis = 0; axis < out.rank - 2; axis++)
        if (!validate_coverage(problem, axis, out.extents[first + axis], error))
            return false;
    return true;
}

const OpTable pool_table = {
    .name = "pool",
    .fields = fields,
    .definitions = definitions,
    .compiled = compiled,
    .arguments = arguments,
    .validate = validate,
    .tensors = tensors,
    .flops = flops,
};
