// Convolution, forward and backward. As a product its factors `a` and `b` are the input and the
// filter (fwd), the output's gradient and the filter (bwd_data), or that gradient and the input.
#include "ops/dtype.h"
#include "ops/epilogue_operands.h"
#include "ops/window.h"

static const Word directions[] = {
    {"fwd", GFXTUNE_FWD}, {"bwd_data", GFXTUNE_BWD_DATA}, {"bwd_weight", GFXTUNE_BWD_WEIGHT}, {0}};

#define OWN_LAYOUT_FIELD(name, text)                                                               \
    {name,           FIELD_WORD,     "layout",       .words = image_layouts,                       \
     .opt_in = true, .is_new = true, .help = (text), .fallback_in_words = "as layout"}

static const Field fields[] = {
    {"n", FIELD_INTEGER, .least = 1, .help = "number of images"},
    {"c", FIELD_INTEGER, .least = 1, .help = "channels of the forward input, over all groups"},
    {"k", FIELD_INTEGER, .least = 1, .help = "channels of the forward output, over all groups"},
    SIZE_FIELD,
    SPATIAL_FIELD("filter", NULL, 1, "the filter's size"),
    SLIDING_FIELDS,
    {"groups", FIELD_INTEGER, "1", .least = 1, .help = "independent groups of channels"},
    {"direction", FIELD_WORD, "fwd", .words = directions, .help = "what is computed"},
    IMAGE_LAYOUT_FIELD,
    OWN_LAYOUT_FIELD("filter_layout", "the filter has its channels last or first"),
    OWN_LAYOUT_FIELD("out_layout", "the forward output has its channels last or first"),
    EPILOGUE_FIELD,
    COMMON_FIELDS,
    OPERAND_FIELDS,
    {0},
};

#define OUT_EXTENT(i) TRAVEL("filter", i) " / stride[" i "] + 1"
#define LOADS_BY(bytes)                                                                            \
    "all_nhwc && align >= " bytes " && group_c * in_bytes % " bytes                                \
    " == 0 && (direction == fwd || group_k * in_bytes % " bytes " == 0)"

static const Definition definitions[] = {
    OUT_SIZE_DEFINITIONS(OUT_EXTENT),
    {"group_c", "c / groups"},
    {"group_k", "k / groups"},
    {"out_row_major",
     "direction == bwd_weight || (direction == fwd ? out_layout : layout) == nhwc"},
    {"out_shape", "out_row_major ? shape_mn : shape_nm"},
    {"products", "groups"},
    {"product_m", "direction == fwd ? n * out_size : direction == bwd_data ? n * size : group_k"},
    {"product_n",
     "direction == fwd ? group_k : direction == bwd_data ? group_c : filter * group_c"},
    {"depth", "direction == fwd ? filter * group_c : direction == bwd_data ? filter * group_k : n "
              "* out_size"},
    TURNED_PRODUCT,
    NEVER_QUANTIZED,
    {"all_nhwc", "layout == nhwc && filter_layout == nhwc && out_layout == nhwc"},
    {"load_bytes", LOADS_BY("16") " ? 16 : " LOADS_BY("4") " ? 4 : 1"},
    {0},
};

static const char *const compiled[] = {
    "dtype",         "out",       "layout",        "direction",  "spatial_axes",
    "out_row_major", "out_shape", "filter_layout", "out_layout", NULL};

// gfxtune_conv_args, in kernels/include/gfxtune/arguments/conv.h.
static const char *const arguments[] = {"a",
                                        "b",
                                        "out",
                                        "workspace",
                                        "n",
                                        "c",
                                        "k",
                                        "groups",
                                        "size",
                                        "filter",
                                        SLIDING_ARGUMENTS,
                                        OPERAND_ARGUMENTS,
                                        NULL};

// clang-format off
#define CHANNEL_RULES(x) \
    {"groups", x " % groups == 0", "{groups} does not divide " x " = {" x "}"}, \
    {x, x " * filter < 2147483648", "too large: with the filter's size it must be below 2^31"}
// clang-format on

static const ValidityRule rules[] = {
    WINDOW_RULES("filter"),
    CHANNEL_RULES("c"),
    CHANNEL_RULES("k"),
    {"k", "n * out_size * k * filter * group_c < 36028797018963968",
     "too large: it would take over 2^56 operations"},
    {0},
};

enum { A, B, OUT, OPERANDS };

static const TensorRow tensors[] = {
    {"a", TENSOR_LEFT_FACTOR, "dtype"},
    {"b", TENSOR_RIGHT_FACTOR, "dtype"},
    {"out", TENSOR_OUTPUT, "out"},
    OPERAND_TENSORS,
    {0},
};

// Rows are pixels and columns channels; for a filter, output channels and all the rest.
static OperandFrame frame_of(const Problem *problem, const Tensor *output) {
    const gfxtune_view *view = &output->view;
    OperandFrame frame = {.output = output, .crosswise = *view};
    int64_t last = view->rank - 1, count = view_count(view);
    if (problem_integer(problem, "direction") == GFXTUNE_BWD_WEIGHT) {
        frame.m = view->extents[0];
        frame.n = count / frame.m;
        frame.crosswise = (gfxtune_view){2, {frame.m, frame.n}, {1, frame.m}};
        return frame;
    }
    bool to_first = problem_integer(problem, "out_row_major");
    int64_t channel = to_first ? last : 1;
    frame.n = view->extents[channel];
    frame.m = count / frame.n;
    for (int axis = 1; axis <= last; axis++)
        frame.crosswise.strides[axis] =
            to_first ? view->strides[axis] / frame.n : view->strides[axis] * frame.n;
    frame.crosswise.strides[channel] = to_first ? frame.m / view->extents[0] : 1;
    return frame;
}

static void shape_factor(Tensor *factor, gfxtune_view view, int summed_axis, int64_t summed_run) {
    factor->view = view;
    factor->summed_axis = summed_axis;
    factor->summed_run = summed_run;
}

static void shape(const Problem *problem, Tensor *list) {
    int64_t n = problem_integer(problem, "n"), k = problem_integer(problem, "k");
    int64_t group_c = problem_integer(problem, "group_c"),
            group_k = problem_integer(problem, "group_k");
    gfxtune_view input = image_view(problem, n, problem_integer(problem, "c"), "size", "layout");
    gfxtune_view filter = image_view(problem, k, group_c, "filter", "filter_layout");
    gfxtune_view output = image_view(problem, n, k, "out_size", "out_layout");
    switch (problem_integer(problem, "direction")) {
    case GFXTUNE_FWD:
        shape_factor(&list[A], input, channel_axis(problem, "layout"), group_c);
        shape_factor(&list[B], filter, channel_axis(problem, "filter_layout"), group_c);
        list[OUT].view = output;
        break;
    case GFXTUNE_BWD_DATA:
        shape_factor(&list[A], output, channel_axis(problem, "out_layout"), group_k);
        shape_factor(&list[B], filter, 0, group_k);
        list[OUT].view = input;
        break;
    default:
        shape_factor(&list[A], output, 0, n);
        shape_factor(&list[B], input, 0, n);
        list[OUT].view = filter;
    }
    OperandFrame frame = frame_of(problem, &list[OUT]);
    shape_operands(problem, &frame, &list[OPERANDS]);
}

// The same in every direction: the zeros that a stride puts into bwd_data are not work.
static double flops(const Problem *problem) {
    return 2.0 * (double)(problem_integer(problem, "n") * problem_integer(problem, "out_size")) *
           (double)problem_integer(problem, "k") * (double)problem_integer(problem, "filter") *
           (double)problem_integer(problem, "group_c");
}

const OpTable conv_operation = {
    .name = "conv",
    .rank = 2,
    .fields = fields,
    .definitions = definitions,
    .rules = rules,
    .tensors = tensors,
    .compiled = compiled,
    .arguments = arguments,
    .work = PRODUCT_WORK,
    .special_cases = {AXES_DIFFER, "groups > 1 && group_c > 1", "groups > 1 && group_k > 1"},
    .shape = shape,
    .flops = flops,
};
