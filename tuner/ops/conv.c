// Convolution, forward and backward. As a product its factors `a` and `b` are the input and the
// filter (fwd), the output's gradient and the filter (bwd_data), or that gradient and the input.
#include "ops/dtype.h"
#include "ops/epilogue.h"
#include "ops/window.h"

#include <inttypes.h>

static const Word directions[] = {
    {"fwd", GFXTUNE_FWD}, {"bwd_data", GFXTUNE_BWD_DATA}, {"bwd_weight", GFXTUNE_BWD_WEIGHT}, {0}};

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
    EPILOGUE_FIELD,
    COMMON_FIELDS,
    OPERAND_FIELDS,
    {0},
};

#define OUT_EXTENT(i) TRAVEL("filter", i) " / stride[" i "] + 1"
#define LOADS_BY(bytes)                                                                            \
    "layout == nhwc && align >= " bytes " && group_c * in_bytes % " bytes                          \
    " == 0 && (direction == fwd || group_k * in_bytes % " bytes " == 0)"

static const Definition definitions[] = {
    OUT_SIZE_DEFINITIONS(OUT_EXTENT),
    {"group_c", "c / groups"},
    {"group_k", "k / groups"},
    {"out_row_major", "layout == nhwc || direction == bwd_weight"},
    {"out_shape", "out_row_major ? shape_mn : shape_nm"},
    {"products", "groups"},
    {"product_m", "direction == fwd ? n * out_size : direction == bwd_data ? n * size : group_k"},
    {"product_n",
     "direction == fwd ? group_k : direction == bwd_data ? group_c : filter * group_c"},
    {"depth", "direction == fwd ? filter * group_c : direction == bwd_data ? filter * group_k : n "
              "* out_size"},
    TURNED_PRODUCT,
    {"load_bytes", LOADS_BY("16") " ? 16 : " LOADS_BY("4") " ? 4 : 1"},
    {0},
};

static const char *const compiled[] = {"dtype",        "out",           "layout",    "direction",
                                       "spatial_axes", "out_row_major", "out_shape", NULL};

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
    int channel = channel_axis(problem);
    frame.n = view->extents[channel];
    frame.m = count / frame.n;
    bool to_first = channel == last && problem_integer(problem, "layout") == GFXTUNE_NHWC;
    for (int axis = 1; axis <= last; axis++)
        frame.crosswise.strides[axis] =
            to_first ? view->strides[axis] / frame.n : view->strides[axis] * frame.n;
    frame.crosswise.strides[channel] = to_first ? frame.m / view->extents[0] : 1;
    return frame;
}

static Tensor as_factor(Tensor tensor, TensorRole role, int summed_axis, int64_t summed_run) {
    tensor.name = role == TENSOR_LEFT_FACTOR ? "a" : "b";
    tensor.role = role;
    tensor.summed_axis = summed_axis;
    tensor.summed_run = summed_run;
    return tensor;
}

static int tensors(const Problem *problem, Tensor list[MAX_TENSORS]) {
    int64_t n = problem_integer(problem, "n"), k = problem_integer(problem, "k");
    int64_t group_c = problem_integer(problem, "group_c"),
            group_k = problem_integer(problem, "group_k");
    Tensor input = image_tensor(problem, n, problem_integer(problem, "c"), "size");
    Tensor filter = image_tensor(problem, k, group_c, "filter");
    Tensor output = image_tensor(problem, n, k, "out_size");
    int channel = channel_axis(problem);
    switch (problem_integer(problem, "direction")) {
    case GFXTUNE_FWD:
        list[0] = as_factor(input, TENSOR_LEFT_FACTOR, channel, group_c);
        list[1] = as_factor(filter, TENSOR_RIGHT_FACTOR, channel, group_c);
        list[2] = output;
        break;
    case GFXTUNE_BWD_DATA:
        list[0] = as_factor(output, TENSOR_LEFT_FACTOR, channel, group_k);
        list[1] = as_factor(filter, TENSOR_RIGHT_FACTOR, 0, group_k);
        list[2] = input;
        break;
    default:
        list[0] = as_factor(output, TENSOR_LEFT_FACTOR, 0, n);
        list[1] = as_factor(input, TENSOR_RIGHT_FACTOR, 0, n);
        list[2] = filter;
    }
    list[2].name = "out";
    list[2].role = TENSOR_OUTPUT;
    list[2].dtype = (int)problem_integer(problem, "out");
    OperandFrame frame = frame_of(problem, &list[2]);
    return 3 + epilogue_tensors(problem, &frame, list + 3);
}

// The same in every direction: the zeros that a stride puts into bwd_data are not work.
static double flops(const Problem *problem) {
    return 2.0 * (double)(problem_integer(problem, "n") * problem_integer(problem, "out_size")) *
           (double)problem_integer(problem, "k") * (double)problem_integer(problem, "filter") *
           (double)problem_integer(problem, "group_c");
}

static bool validate_channels(Problem *problem, const char *name, Error *error) {
    int64_t channels = problem_integer(problem, name), groups = problem_integer(problem, "groups");
    if (channels % groups != 0)
        return problem_refuse(problem, "groups", error, "%" PRId64 " does not divide %s = %" PRId64,
                              groups, name, channels);
    return (double)channels * (double)problem_integer(problem, "filter") < LARGEST_DIMENSION ||
           problem_refuse(problem, name, error,
                          "too large: with the filter's size it must be below 2^31");
}

static bool validate(Problem *problem, Error *error) {
    return window_validate(problem, "filter", error) && validate_channels(problem, "c", error) &&
           validate_channels(problem, "k", error) &&
           (flops(problem) < 0x1p56 ||
            problem_refuse(problem, "k", error, "too large: it would take over 2^56 operations"));
}

const OpTable conv_table = {
    .name = "conv",
    .fields = fields,
    .definitions = definitions,
    .compiled = compiled,
    .arguments = arguments,
    .validate = validate,
    .tensors = tensors,
    .flops = flops,
};
