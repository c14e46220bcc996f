// A product of a mixture of experts: each token goes to `top_k` groups, and each group has a B of
// its own.
#include "ops/epilogue_operands.h"
#include "ops/quantization.h"
#include "ops/routing.h"

#include <gfxtune/words.h>
#include <string.h>

static const Word layouts[] = {{"rcr", GFXTUNE_RCR}, {"rrr", GFXTUNE_RRR}, {0}};
static const Word a_orders[] = {
    {"sorted", GFXTUNE_SORTED}, {"token", GFXTUNE_TOKEN}, {"pair", GFXTUNE_PAIR}, {0}};
static const Word out_orders[] = {{"sorted", GFXTUNE_SORTED}, {"pair", GFXTUNE_PAIR}, {0}};
static const Word gate_layouts[] = {
    {"halves", GFXTUNE_HALVES}, {"interleaved", GFXTUNE_INTERLEAVED}, {0}};
static const Word weight_places[] = {
    {"none", GFXTUNE_NONE}, {"before_gate", GFXTUNE_BEFORE_GATE}, {"last", GFXTUNE_LAST}, {0}};
static const Word grouped_shapes[] = {
    {"scalar", GFXTUNE_SHAPE_SCALAR, "shape_scalar"},
    {"m", GFXTUNE_SHAPE_M, "shape_m"},
    {"n", GFXTUNE_SHAPE_N, "shape_n"},
    {"group", GFXTUNE_SHAPE_GROUP, "shape_group"},
    {0},
};

#define OPERAND(name, number) OPERAND_FIELD_PAIR(name, number, grouped_shapes, "shape_n", "n")

static const Field fields[] = {
    {"m", FIELD_INTEGER, .least = 1, .help = "tokens"},
    {"n", FIELD_INTEGER, .least = 1, .help = "columns of each group's B"},
    {"k", FIELD_INTEGER, .least = 1, .help = "columns of A and rows of each B"},
    {"groups", FIELD_INTEGER, .least = 1, .help = "groups (experts) on this device"},
    {"top_k", FIELD_INTEGER, "1", .least = 1, .help = "groups that each token goes to"},
    {"all_groups", FIELD_INTEGER, "groups", .least = 1, .help = "groups over all ranks",
     .fallback_in_words = "as groups"},
    {"skew", FIELD_REAL, "0", .help = "the i-th most popular group is drawn with weight i^-skew"},
    {"a_rows", FIELD_WORD, "sorted", .words = a_orders, NEW_FIELD, .help = "how A is indexed"},
    {"out_rows", FIELD_WORD, "sorted", .words = out_orders, NEW_FIELD,
     .help = "how the output is indexed"},
    {"gate", FIELD_EPILOGUE, "0", NEW_FIELD, .is_gate = true, .fallback_in_words = "none",
     .help = "an expression over g and u, which halves the output's columns"},
    {"gate_layout", FIELD_WORD, "halves", .words = gate_layouts, NEW_FIELD,
     .help = "where the columns of g and u are in B"},
    {"weight", FIELD_WORD, "none", .words = weight_places, NEW_FIELD,
     .help = "when the pair's weight multiplies"},
    {"layout", FIELD_WORD, "rcr", .words = layouts, .help = "row- or column-major A, B and output"},
    EPILOGUE_FIELD,
    COMMON_FIELDS_OF(quantized_dtypes),
    OPERAND("bias", 1),
    OPERAND("d0", 2),
    OPERAND("d1", 3),
    OPERAND("d2", 4),
    OPERAND("d3", 5),
    QUANTIZATION_FIELDS,
    {0},
};

#define LOADS_BY(bytes)                                                                            \
    "align >= " bytes " && lda * in_bits % (8 * " bytes ") == 0 && ldb * b_bits % (8 * " bytes     \
    ") == 0"

static const Definition definitions[] = {
    {"a_row_major", "1"},
    {"b_row_major", "layout == rrr"},
    {"out_row_major", "1"},
    {"out_shape", "shape_n"}, // no operand is laid out as the output
    QUANTIZATION_DEFINITIONS,
    {"is_gated", "gate != 0"},
    {"pair_count", "m * top_k"},
    {"a_row_count", "a_rows == token ? m : pair_count"},
    {"out_columns", "is_gated ? n / 2 : n"},
    {"lda", "k"},
    {"ldb", "b_row_major ? n : k"},
    {"ldc", "out_columns"},
    {"stride_b", "n * k"},
    {"b_sets", "groups"},
    {"b_block_count",
     "!b_block_k ? 0 : is_gated && gate_layout == halves ? 2 * ceil_div(n / 2, b_block_columns) "
     ": ceil_div(n, b_block_columns)"},
    // Bounds for any routing.
    {"most_rows", "m * min(top_k, groups)"},
    {"most_groups", "min(groups, most_rows)"},
    // What an even routing is expected to give. A share of 1 - e^-x of the groups gets rows when
    // there are x to a group, and the series of e^x is cut after three terms.
    {"local_rows", "ceil_div(pair_count * groups, all_groups)"},
    {"spread_rows", "min(local_rows, 64 * groups)"},
    {"products", "ceil_div(groups * spread_rows * (2 * groups + spread_rows), "
                 "2 * groups * (groups + spread_rows) + spread_rows * spread_rows)"},
    {"rows", "ceil_div(local_rows, products)"},
    {"columns", "n"},
    {"depth", "k"},
    {"load_bytes", LOADS_BY("16") " ? 16 : " LOADS_BY("4") " ? 4 : 1"},
    {0},
};

static const char *const compiled[] = {"dtype",
                                       "out",
                                       "layout",
                                       "a_row_major",
                                       "b_row_major",
                                       "out_row_major",
                                       "out_shape",
                                       "a_rows",
                                       "out_rows",
                                       "is_gated",
                                       "gate_layout",
                                       "weight",
                                       QUANTIZATION_MACROS,
                                       NULL};

// gfxtune_grouped_gemm_args, in kernels/include/gfxtune/arguments/grouped_gemm.h.
static const char *const arguments[] = {"a",
                                        "b",
                                        "out",
                                        "workspace",
                                        "ends",
                                        "pairs",
                                        "weights",
                                        "m",
                                        "n",
                                        "k",
                                        "groups",
                                        "top_k",
                                        "all_groups",
                                        "a_row_count",
                                        "lda",
                                        "ldb",
                                        "ldc",
                                        "stride_b",
                                        OPERAND_ARGUMENTS,
                                        QUANTIZATION_ARGUMENTS,
                                        NULL};

static const ValidityRule rules[] = {
    {"groups", "groups <= 16384", "too large: the most is 16384"},
    {"all_groups", "all_groups >= groups", "{all_groups} is less than groups = {groups}"},
    {"all_groups", "all_groups <= 16384", "too large: the most is 16384"},
    {"top_k", "top_k <= all_groups",
     "a token goes to {top_k} different groups, and there are only {all_groups}"},
    {"top_k", "top_k <= 1024", "too large: the most is 1024"},
    {"m", "m * top_k <= 4194304", "too large: m * top_k is more than 2^22"},
    {"n", "n < 2147483648", "too large: it must be below 2^31"},
    {"k", "k < 2147483648", "too large: it must be below 2^31"},
    {"k", "(groups + pair_count) * (n + 256) * (k + 8) < 72057594037927936",
     "the tensors would be larger than any memory"},
    {"skew", "skew >= 0", "may not be negative"},
    {"n", "!is_gated || n % 2 == 0", "must be even with a gate, which takes columns in twos"},
    {"gate_layout", "is_gated || gate_layout == halves", "means nothing without a gate"},
    {"weight", "is_gated || weight != before_gate", "there is no gate: give weight=last"},
    {"out", "out != i32 || !is_gated && weight == none",
     "a gate or a weight leaves no whole numbers: give out=bf16, f16, f32 or i8"},
    QUANTIZATION_RULES,
    {"k", "min(in_bits, b_bits) > 4 || k % 2 == 0",
     "must be even, as two 4-bit elements share a byte"},
    {0},
};

enum { A, B, OUT, ENDS, PAIRS, WEIGHTS, OPERANDS, SCALES = OPERANDS + OPERAND_COUNT };

static const TensorRow tensors[] = {
    {"a", TENSOR_LEFT_FACTOR, "dtype"},
    {"b", TENSOR_RIGHT_FACTOR, "b_dtype"},
    {"out", TENSOR_OUTPUT, "out"},
    {"ends", TENSOR_INPUT, "i32", .fill = FILL_ROUTING},
    {"pairs", TENSOR_INPUT, "i32", .fill = FILL_ROUTING},
    {"weights", TENSOR_INPUT, "f32", "weight != none"},
    OPERAND_TENSORS,
    QUANTIZATION_TENSORS,
    {0},
};

static gfxtune_view vector_of(int64_t count) {
    return (gfxtune_view){1, {count}, {1}};
}

static gfxtune_view matrix_of(int64_t rows, int64_t columns) {
    return (gfxtune_view){2, {rows, columns}, {columns, 1}};
}

static gfxtune_view operand_view(const Problem *problem, int operand) {
    int64_t shape = operand_shape(problem, operand), groups = problem_integer(problem, "groups");
    if (shape == GFXTUNE_SHAPE_N)
        return matrix_of(groups, problem_integer(problem, "n"));
    if (shape == GFXTUNE_SHAPE_M)
        return vector_of(problem_integer(problem, "a_row_count"));
    return vector_of(shape == GFXTUNE_SHAPE_GROUP ? groups : 1);
}

static void shape(const Problem *problem, Tensor *list) {
    int64_t n = problem_integer(problem, "n"), k = problem_integer(problem, "k"),
            groups = problem_integer(problem, "groups"),
            pairs = problem_integer(problem, "pair_count"),
            a_rows = problem_integer(problem, "a_row_count");
    bool row_major = problem_integer(problem, "b_row_major");
    list[A].view = matrix_of(a_rows, k);
    list[B].view = (gfxtune_view){3, {groups, k, n}, {n * k, row_major ? n : 1, row_major ? 1 : k}};
    list[A].summed_axis = list[B].summed_axis = 1;
    list[OUT].view = matrix_of(pairs, problem_integer(problem, "out_columns"));
    list[ENDS].view = vector_of(groups);
    list[PAIRS].view = vector_of(pairs);
    if (list[WEIGHTS].role != TENSOR_UNUSED)
        list[WEIGHTS].view = vector_of(pairs);
    for (int i = 0; i < OPERAND_COUNT; i++)
        if (list[OPERANDS + i].role != TENSOR_UNUSED)
            list[OPERANDS + i].view = operand_view(problem, i);
    shape_scales(problem, &(QuantizedFactors){&list[B], 1, a_rows}, &list[SCALES]);
}

static Routing routing_of(const Problem *problem, int number) {
    RoutingShape sizes = {problem_integer(problem, "m"), problem_integer(problem, "top_k"),
                          problem_integer(problem, "groups"),
                          problem_integer(problem, "all_groups"),
                          problem_value(problem, "skew").real};
    return routing_make(&sizes, number);
}

static void route(const Problem *problem, int number, int32_t *const *values) {
    Routing routing = routing_of(problem, number);
    memcpy(values[ENDS], routing.ends, sizeof(int32_t) * problem_integer(problem, "groups"));
    memcpy(values[PAIRS], routing.pairs, sizeof(int32_t) * problem_integer(problem, "pair_count"));
    routing_free(&routing);
}

static double flops(const Problem *problem) {
    Routing routing = routing_of(problem, 0);
    routing_free(&routing);
    return 2.0 * (double)routing.rows * (double)problem_integer(problem, "stride_b");
}

static void touched_shares(const Problem *problem, double *shares) {
    Routing routing = routing_of(problem, 0);
    routing_free(&routing);
    double of_pairs = (double)routing.rows / (double)problem_integer(problem, "pair_count"),
           of_groups = (double)routing.live_groups / (double)problem_integer(problem, "groups"),
           of_a = problem_integer(problem, "a_rows") == GFXTUNE_TOKEN
                      ? (double)routing.live_tokens / (double)problem_integer(problem, "m")
                      : of_pairs;
    shares[A] = shares[SCALES + A_SCALE] = of_a;
    shares[B] = shares[SCALES + B_SCALE] = shares[SCALES + B_ZERO] = of_groups;
    shares[OUT] = shares[PAIRS] = shares[WEIGHTS] = of_pairs;
    for (int i = 0; i < OPERAND_COUNT; i++)
        if (operand_shape(problem, i) != GFXTUNE_SHAPE_SCALAR)
            shares[OPERANDS + i] = operand_shape(problem, i) == GFXTUNE_SHAPE_M ? of_a : of_groups;
}

const OpTable grouped_gemm_operation = {
    .name = "grouped_gemm",
    .fields = fields,
    .definitions = definitions,
    .rules = rules,
    .tensors = tensors,
    .compiled = compiled,
    .arguments = arguments,
    .work = PRODUCT_WORK,
    .shape = shape,
    .flops = flops,
    .route = route,
    .touched_shares = touched_shares,
};
