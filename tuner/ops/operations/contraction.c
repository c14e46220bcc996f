// out[m..., n...] = alpha * sum of A[m..., k...] * B[n..., k...] + beta * C[m..., n...]
#include "ops/dtype.h"
#include "ops/epilogue_operands.h"
#include "ops/predicates.h"

#include <string.h>

#define MODES(name, text)                                                                          \
    {name, FIELD_AXES, .least = 1, .help = (text), .most_axes = 4, .axis_count = "axes(" name ")"}

// The extent `ahead` axes after `axis` in a tensor over x and y, or 1 past its end.
#define LATER(x, y, ahead) "max(" x "[axis + " ahead "] + " y "[axis + " ahead " - axes(" x ")], 1)"
#define PACKED(x, y)                                                                               \
    LATER(x, y, "1")                                                                               \
    " * " LATER(x, y, "2") " * " LATER(x, y, "3") " * " LATER(x, y, "4") " * " LATER(              \
        x, y, "5") " * " LATER(x, y, "6") " * " LATER(x, y, "7")
#define STRIDES(name, x, y, text)                                                                  \
    {name,                                                                                         \
     FIELD_AXES,                                                                                   \
     PACKED(x, y),                                                                                 \
     .help = (text),                                                                               \
     .most_axes = 8,                                                                               \
     .axis_count = "axes(" x ") + axes(" y ")",                                                    \
     .fallback_in_words = "packed"}

static const Field fields[] = {
    MODES("m", "the axes that A and the output share, one to four, such as 32x32"),
    MODES("n", "the axes that B and the output share"),
    MODES("k", "the axes that are summed over"),
    STRIDES("a_strides", "m", "k", "of A[m..., k...]"),
    STRIDES("b_strides", "n", "k", "of B[n..., k...]"),
    STRIDES("c_strides", "m", "n", "of C[m..., n...]"),
    STRIDES("out_strides", "m", "n", "of the output, which may not overlap"),
    {"alpha", FIELD_REAL, "1", .help = "scale of the sum"},
    {"beta", FIELD_REAL, "0", .help = "scale of C"},
    EPILOGUE_FIELD,
    COMMON_FIELDS,
    OPERAND_FIELDS,
    {0},
};

// The strides of the last axes of a tensor over x and y.
#define FIRST_STEP(strides, x) strides "[" x "_axes - 1]"
#define SECOND_STEP(strides, x, y) strides "[" x "_axes + " y "_axes - 1]"
#define SECOND_IS_FASTER(strides, x, y) SECOND_STEP(strides, x, y) " <= " FIRST_STEP(strides, x)

// Along its faster last axis the tensor is contiguous, and every other stride is a whole vector.
#define IS_OFF(strides, i, bytes) "(" strides "[" i "] * in_bytes % " bytes " != 0)"
#define OFF_COUNT(s, bytes)                                                                        \
    IS_OFF(s, "0", bytes)                                                                          \
    "+" IS_OFF(s, "1", bytes) "+" IS_OFF(s, "2", bytes) "+" IS_OFF(s, "3", bytes) "+" IS_OFF(      \
        s, "4", bytes) "+" IS_OFF(s, "5", bytes) "+" IS_OFF(s, "6", bytes) "+" IS_OFF(s, "7",      \
                                                                                      bytes)
#define HAS_VECTORS(tensor, x)                                                                     \
    "(" tensor "_k_major ? " SECOND_STEP(tensor "_strides", x, "k") " : " FIRST_STEP(              \
        tensor "_strides", x) ") == 1 && (" tensor "_k_major ? k[k_axes - 1] : " x "[" x           \
                              "_axes - 1]) * in_bytes % 16 == 0 && " OFF_COUNT(tensor "_strides",  \
                                                                               "16") " == 1"

#define UNIT_STEP(strides)                                                                         \
    "(out_row_major ? " SECOND_STEP(strides, "m", "n") " : " FIRST_STEP(strides, "m") ") == 1"

static const Definition definitions[] = {
    {"m_axes", "axes(m)"},
    {"n_axes", "axes(n)"},
    {"k_axes", "axes(k)"},
    {"a_k_major", SECOND_IS_FASTER("a_strides", "m", "k")},
    {"b_k_major", SECOND_IS_FASTER("b_strides", "n", "k")},
    {"out_row_major", SECOND_IS_FASTER("out_strides", "m", "n")},
    {"out_runs", UNIT_STEP("out_strides") " && (beta == 0 || " UNIT_STEP(
                     "c_strides") ") && (out_row_major ? n[n_axes - 1] : m[m_axes - 1]) % 8 == 0"},
    {"out_shape", "shape_mn"},
    {"products", "1"},
    {"product_m", "m"},
    {"product_n", "n"},
    {"depth", "k"},
    TURNED_PRODUCT,
    NEVER_QUANTIZED,
    {"load_bytes",
     "align >= 16 && " HAS_VECTORS("a", "m") " && " HAS_VECTORS("b", "n") " ? 16 : 1"},
    {0},
};

static const char *const compiled[] = {"dtype",    "out",       "m_axes",    "n_axes",
                                       "k_axes",   "a_k_major", "b_k_major", "out_row_major",
                                       "out_runs", "out_shape", NULL};

// gfxtune_contraction_args, in kernels/include/gfxtune/arguments/contraction.h.
static const char *const arguments[] = {
    "a",         "b",           "c",     "out",       "workspace",
    "m",         "n",           "k",     "a_strides", "b_strides",
    "c_strides", "out_strides", "alpha", "beta",      OPERAND_ARGUMENTS,
    NULL};

// Each axis's extent, which is 0 if there is no such axis, and its stride.
// clang-format off
#define AXES_OF(x, strides, first) \
    x "[0]", strides "[" first "]", x "[1]", strides "[" first " + 1]", \
    x "[2]", strides "[" first " + 2]", x "[3]", strides "[" first " + 3]"
#define TENSOR_AXES(x, y, strides) AXES_OF(x, strides, "0"), AXES_OF(y, strides, x "_axes")
#define SPAN_RULE(name, x, y) \
    PREDICATE_RULE(name "_strides", gfxtune_span_fits, name " would be larger than any memory", \
                   NULL, TENSOR_AXES(x, y, name "_strides"))
#define SIZE_RULE(x) {x, x " < 2147483648", "too large: its axes must multiply to less than 2^31"}
// clang-format on

static const ValidityRule rules[] = {
    SIZE_RULE("m"),
    SIZE_RULE("n"),
    SIZE_RULE("k"),
    {"m", "m * n * k <= 2305843009213693952", "m * n * k is larger than 2^61"},
    SPAN_RULE("a", "m", "k"),
    SPAN_RULE("b", "n", "k"),
    SPAN_RULE("c", "m", "n"),
    SPAN_RULE("out", "m", "n"),
    PREDICATE_RULE("out_strides", gfxtune_strides_nest, "the output's elements would overlap", NULL,
                   TENSOR_AXES("m", "n", "out_strides")),
    SCALAR_RULES("alpha"),
    SCALAR_RULES("beta"),
    {0},
};

enum { A, B, C, OUT, OPERANDS };

static const TensorRow tensors[] = {
    {"a", TENSOR_LEFT_FACTOR, "dtype"},
    {"b", TENSOR_RIGHT_FACTOR, "dtype"},
    {"c", TENSOR_INPUT, "out", "beta != 0"},
    {"out", TENSOR_OUTPUT, "out"},
    OPERAND_TENSORS,
    {0},
};

// A factor's terms are paired along the longest axis of k.
static void shape_tensor(const Problem *problem, const char *first, const char *second,
                         const char *strides, Tensor *tensor) {
    gfxtune_view *view = &tensor->view;
    int64_t later[GFXTUNE_MAX_RANK];
    int first_count = problem_axes(problem, first, view->extents);
    problem_axes(problem, second, later);
    view->rank = problem_axes(problem, strides, view->strides);
    tensor->summed_axis = first_count;
    for (int axis = first_count; axis < view->rank; axis++) {
        view->extents[axis] = later[axis - first_count];
        if (view->extents[axis] > view->extents[tensor->summed_axis])
            tensor->summed_axis = axis;
    }
}

static void shape(const Problem *problem, Tensor *list) {
    shape_tensor(problem, "m", "k", "a_strides", &list[A]);
    shape_tensor(problem, "n", "k", "b_strides", &list[B]);
    shape_tensor(problem, "m", "n", "c_strides", &list[C]);
    shape_tensor(problem, "m", "n", "out_strides", &list[OUT]);
    if (list[C].role != TENSOR_UNUSED &&
        memcmp(&list[C].view, &list[OUT].view, sizeof list[C].view) == 0)
        list[C].role = TENSOR_ADDEND;

    OperandFrame frame = {&list[OUT], problem_integer(problem, "m"), problem_integer(problem, "n"),
                          list[OUT].view};
    view_pack(&frame.crosswise);
    for (int axis = 0; axis < frame.crosswise.rank; axis++) {
        int64_t *stride = &frame.crosswise.strides[axis];
        *stride = axis < problem_integer(problem, "m_axes") ? *stride / frame.n : *stride * frame.m;
    }
    shape_operands(problem, &frame, &list[OPERANDS]);
}

static double flops(const Problem *problem) {
    return 2.0 * (double)problem_integer(problem, "m") * (double)problem_integer(problem, "n") *
           (double)problem_integer(problem, "k");
}

const OpTable contraction_operation = {
    .name = "contraction",
    .rank = 4,
    .fields = fields,
    .definitions = definitions,
    .rules = rules,
    .tensors = tensors,
    .compiled = compiled,
    .arguments = arguments,
    .work = PRODUCT_WORK,
    .special_cases = {BETA_SCALES},
    .shape = shape,
    .flops = flops,
};
