// out = alpha * A * B + beta * C, plain or strided-batched.
#include "ops/dtype.h"
#include "ops/epilogue_operands.h"
#include "ops/predicates.h"
#include "ops/quantization.h"

static const Word layouts[] = {
    {"rrr", GFXTUNE_RRR}, {"rrc", GFXTUNE_RRC}, {"rcr", GFXTUNE_RCR},
    {"rcc", GFXTUNE_RCC}, {"crr", GFXTUNE_CRR}, {"crc", GFXTUNE_CRC},
    {"ccr", GFXTUNE_CCR}, {"ccc", GFXTUNE_CCC}, {0},
};

static const Field fields[] = {
    {"m", FIELD_INTEGER, .least = 1, .help = "rows of A and of the output"},
    {"n", FIELD_INTEGER, .least = 1, .help = "columns of B and of the output"},
    {"k", FIELD_INTEGER, .least = 1, .help = "columns of A and rows of B"},
    {"layout", FIELD_WORD, "rcr", .words = layouts, .help = "row- or column-major A, B and output"},
    {"lda", FIELD_INTEGER, "a_row_major ? k : m", .least = 1, .help = "leading dimension of A",
     .fallback_in_words = "packed"},
    {"ldb", FIELD_INTEGER, "b_row_major ? n : k", .least = 1, .help = "leading dimension of B",
     .fallback_in_words = "packed"},
    {"ldc", FIELD_INTEGER, "out_row_major ? n : m", .least = 1,
     .help = "leading dimension of C and the output", .fallback_in_words = "packed"},
    {"batch", FIELD_INTEGER, "1", .least = 1, .help = "number of products"},
    {"stride_a", FIELD_INTEGER, "lda * (a_row_major ? m : k)",
     .help = "elements from one A to the next; 0 broadcasts",
     .fallback_in_words = "one whole matrix"},
    {"stride_b", FIELD_INTEGER, "ldb * (b_row_major ? k : n)", .help = "the same for B",
     .fallback_in_words = "one whole matrix"},
    {"stride_c", FIELD_INTEGER, "ldc * (out_row_major ? m : n)",
     .help = "the same for C and the output, which may not overlap",
     .fallback_in_words = "one whole matrix"},
    {"alpha", FIELD_REAL, "1", .help = "scale of A * B"},
    {"beta", FIELD_REAL, "0", .help = "scale of C"},
    EPILOGUE_FIELD,
    COMMON_FIELDS_OF(quantized_dtypes),
    OPERAND_FIELDS,
    QUANTIZATION_FIELDS,
    {0},
};

#define STEPS_BY(x, bits, bytes)                                                                   \
    "ld" x " * " bits " % (8 * " bytes ") == 0 && (batch == 1 || stride_" x " * " bits             \
    " % (8 * " bytes ") == 0)"
#define LOADS_BY(bytes)                                                                            \
    "align >= " bytes " && " STEPS_BY("a", "in_bits", bytes) " && " STEPS_BY("b", "b_bits", bytes)

static const Definition definitions[] = {
    {"a_row_major", "layout == rrr || layout == rrc || layout == rcr || layout == rcc"},
    {"b_row_major", "layout == rrr || layout == rrc || layout == crr || layout == crc"},
    {"out_row_major", "layout == rrr || layout == rcr || layout == crr || layout == ccr"},
    {"out_shape", "out_row_major ? shape_mn : shape_nm"},
    QUANTIZATION_DEFINITIONS,
    {"b_sets", "batch"},
    {"b_block_count", "b_block_k ? ceil_div(n, b_block_columns) : 0"},
    {"folds", "batch > 1 && !is_quantized && stride_b == 0 && a_row_major && out_row_major && "
              "stride_a == m * lda "
              "&& stride_c == m * ldc"},
    {"products", "folds ? 1 : batch"},
    {"product_m", "folds ? batch * m : m"},
    {"product_n", "n"},
    {"depth", "k"},
    TURNED_PRODUCT,
    {"load_bytes", LOADS_BY("16") " ? 16 : " LOADS_BY("4") " ? 4 : 1"},
    {0},
};

static const char *const compiled[] = {
    "dtype",       "out",           "layout",    "a_row_major",
    "b_row_major", "out_row_major", "out_shape", QUANTIZATION_MACROS,
    NULL};

// gfxtune_gemm_args, in kernels/include/gfxtune/arguments/gemm.h.
static const char *const arguments[] = {"a",         "b",
                                        "c",         "out",
                                        "workspace", "m",
                                        "n",         "k",
                                        "lda",       "ldb",
                                        "ldc",       "batch",
                                        "stride_a",  "stride_b",
                                        "stride_c",  "alpha",
                                        "beta",      OPERAND_ARGUMENTS,
                                        "folds",     QUANTIZATION_ARGUMENTS,
                                        NULL};

// Each axis's extent and stride, slowest first.
#define MATRIX_AXES(rows, columns, row_major, leading, stride)                                     \
    "batch", stride, row_major " ? " rows " : " columns, leading,                                  \
        row_major " ? " columns " : " rows, "1"
// clang-format off
#define MATRIX_RULES(name, rows, columns, row_major, leading, stride) \
    {leading, "!" row_major " || " leading " >= " columns, \
     "{" leading "} is less than " columns " = {" columns "}, the least for this layout"}, \
    {leading, row_major " || " leading " >= " rows, \
     "{" leading "} is less than " rows " = {" rows "}, the least for this layout"}, \
    PREDICATE_RULE(leading, gfxtune_span_fits, name " would be larger than any memory", NULL, \
                   MATRIX_AXES(rows, columns, row_major, leading, "0")), \
    PREDICATE_RULE(stride, gfxtune_span_fits, name " would be larger than any memory", NULL, \
                   MATRIX_AXES(rows, columns, row_major, leading, stride))
#define WHOLE_BYTES(x, bits) \
    {"ld" x, bits " > 4 || ld" x " % 2 == 0", "must be even, as two 4-bit elements share a byte"}, \
    {"stride_" x, bits " > 4 || stride_" x " % 2 == 0", \
     "must be even, as two 4-bit elements share a byte"}
// clang-format on

static const ValidityRule rules[] = {
    {"m", "batch * m * n * k <= 2305843009213693952", "batch * m * n * k is larger than 2^61"},
    MATRIX_RULES("a", "m", "k", "a_row_major", "lda", "stride_a"),
    MATRIX_RULES("b", "k", "n", "b_row_major", "ldb", "stride_b"),
    MATRIX_RULES("out", "m", "n", "out_row_major", "ldc", "stride_c"),
    PREDICATE_RULE("stride_c", gfxtune_strides_nest, "the batch's outputs would overlap", NULL,
                   MATRIX_AXES("m", "n", "out_row_major", "ldc", "stride_c")),
    SCALAR_RULES("alpha"),
    SCALAR_RULES("beta"),
    QUANTIZATION_RULES,
    WHOLE_BYTES("a", "in_bits"),
    WHOLE_BYTES("b", "b_bits"),
    {"m", "!is_quantized || m < 2147483648", "too large: a quantized product's must be below 2^31"},
    {"batch", "!is_quantized || batch * (m + n + 256) * (k + 8) < 72057594037927936",
     "the scales would be larger than any memory"},
    {"ldb", "b_packing != aiter || ldb == k", "aiter's shuffle leaves no room between columns"},
    {"stride_b", "b_packing == none || batch == 1 || stride_b == 0 || stride_b >= ldb * n",
     "packed matrices may not overlap"},
    {0},
};

enum { A, B, C, OUT, OPERANDS, SCALES = OPERANDS + OPERAND_COUNT };

static const TensorRow tensors[] = {
    {"a", TENSOR_LEFT_FACTOR, "dtype"},
    {"b", TENSOR_RIGHT_FACTOR, "b_dtype"},
    {"c", TENSOR_ADDEND, "out", "beta != 0"},
    {"out", TENSOR_OUTPUT, "out"},
    OPERAND_TENSORS,
    QUANTIZATION_TENSORS,
    {0},
};

// The names of a matrix's fields.
typedef struct {
    const char *rows, *columns, *row_major, *leading, *stride;
} MatrixNames;

// The axes are batch, row and column.
static void shape_matrix(const Problem *problem, MatrixNames matrix, Tensor *tensor) {
    bool row_major = problem_integer(problem, matrix.row_major);
    int64_t leading = problem_integer(problem, matrix.leading);
    tensor->batched = true;
    view_add_axis(&tensor->view, problem_integer(problem, "batch"),
                  problem_integer(problem, matrix.stride));
    view_add_axis(&tensor->view, problem_integer(problem, matrix.rows), row_major ? leading : 1);
    view_add_axis(&tensor->view, problem_integer(problem, matrix.columns), row_major ? 1 : leading);
    tensor->summed_axis = equal(matrix.rows, "k") ? 1 : 2;
}

static void shape(const Problem *problem, Tensor *list) {
    shape_matrix(problem, (MatrixNames){"m", "k", "a_row_major", "lda", "stride_a"}, &list[A]);
    shape_matrix(problem, (MatrixNames){"k", "n", "b_row_major", "ldb", "stride_b"}, &list[B]);
    for (int i = C; i <= OUT; i++)
        shape_matrix(problem, (MatrixNames){"m", "n", "out_row_major", "ldc", "stride_c"},
                     &list[i]);
    int64_t m = problem_integer(problem, "m"), n = problem_integer(problem, "n");
    bool row_major = problem_integer(problem, "out_row_major");
    gfxtune_view crosswise = {3,
                              {problem_integer(problem, "batch"), m, n},
                              {m * n, row_major ? 1 : n, row_major ? m : 1}};
    shape_operands(problem, &(OperandFrame){&list[OUT], m, n, crosswise}, &list[OPERANDS]);
    shape_scales(problem, &(QuantizedFactors){&list[B], problem_integer(problem, "batch"), m},
                 &list[SCALES]);
}

static double flops(const Problem *problem) {
    return 2.0 * (double)problem_integer(problem, "batch") * (double)problem_integer(problem, "m") *
           (double)problem_integer(problem, "n") * (double)problem_integer(problem, "k");
}

const OpTable gemm_operation = {
    .name = "gemm",
    .rank = 1,
    .fields = fields,
    .definitions = definitions,
    .rules = rules,
    .tensors = tensors,
    .compiled = compiled,
    .arguments = arguments,
    .work = PRODUCT_WORK,
    .special_cases = {BETA_SCALES, "batch > 1 && stride_a == 0", "batch > 1 && stride_b == 0",
                      "batch > 1 && stride_a && stride_a != lda * (a_row_major ? m : k)",
                      "batch > 1 && stride_b && stride_b != ldb * (b_row_major ? k : n)",
                      "batch > 1 && stride_c != ldc * (out_row_major ? m : n)"},
    .shape = shape,
    .flops = flops,
};
