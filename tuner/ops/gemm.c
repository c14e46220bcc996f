// out = alpha * A * B + beta * C, plain or strided-batched.
#include "ops/dtype.h"
#include "ops/epilogue.h"

#include <inttypes.h>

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
    COMMON_FIELDS,
    OPERAND_FIELDS,
    {0},
};

#define LOADS_BY(bytes)                                                                            \
    "align >= " bytes " && lda * in_bytes % " bytes " == 0 && ldb * in_bytes % " bytes             \
    " == 0 && (batch == 1 || stride_a * in_bytes % " bytes " == 0 && stride_b * in_bytes % " bytes \
    " == 0)"

static const Definition definitions[] = {
    {"a_row_major", "layout == rrr || layout == rrc || layout == rcr || layout == rcc"},
    {"b_row_major", "layout == rrr || layout == rrc || layout == crr || layout == crc"},
    {"out_row_major", "layout == rrr || layout == rcr || layout == crr || layout == ccr"},
    {"out_shape", "out_row_major ? shape_mn : shape_nm"},
    {"folds", "batch > 1 && stride_b == 0 && a_row_major && out_row_major && stride_a == m * lda "
              "&& stride_c == m * ldc"},
    {"products", "folds ? 1 : batch"},
    {"product_m", "folds ? batch * m : m"},
    {"product_n", "n"},
    {"depth", "k"},
    TURNED_PRODUCT,
    {"load_bytes", LOADS_BY("16") " ? 16 : " LOADS_BY("4") " ? 4 : 1"},
    {0},
};

static const char *const compiled[] = {"dtype",       "out",           "layout",    "a_row_major",
                                       "b_row_major", "out_row_major", "out_shape", NULL};

// gfxtune_gemm_args, in kernels/include/gfxtune/arguments/gemm.h.
static const char *const arguments[] = {
    "a",        "b",        "c",        "out",   "workspace", "m",
    "n",        "k",        "lda",      "ldb",   "ldc",       "batch",
    "stride_a", "stride_b", "stride_c", "alpha", "beta",      OPERAND_ARGUMENTS,
    "folds",    NULL};

typedef struct {
    const char *name, *rows, *columns, *row_major, *leading, *stride, *dtype;
} Matrix;

enum { A, B, OUT, MATRIX_COUNT };

static const Matrix matrices[MATRIX_COUNT] = {
    [A] = {"a", "m", "k", "a_row_major", "lda", "stride_a", "dtype"},
    [B] = {"b", "k", "n", "b_row_major", "ldb", "stride_b", "dtype"},
    [OUT] = {"out", "m", "n", "out_row_major", "ldc", "stride_c", "out"},
};

// The axes are batch, row and column.
static Tensor matrix_tensor(const Problem *problem, const Matrix *matrix, TensorRole role) {
    bool row_major = problem_integer(problem, matrix->row_major);
    int64_t leading = problem_integer(problem, matrix->leading);
    Tensor tensor = {.name = matrix->name,
                     .role = role,
                     .batched = true,
                     .dtype = (int)problem_integer(problem, matrix->dtype)};
    view_add_axis(&tensor.view, problem_integer(problem, "batch"),
                  problem_integer(problem, matrix->stride));
    view_add_axis(&tensor.view, problem_integer(problem, matrix->rows), row_major ? leading : 1);
    view_add_axis(&tensor.view, problem_integer(problem, matrix->columns), row_major ? 1 : leading);
    tensor.summed_axis = equal(matrix->rows, "k") ? 1 : 2;
    return tensor;
}

static int tensors(const Problem *problem, Tensor list[MAX_TENSORS]) {
    bool reads_c = problem_value(problem, "beta").real != 0;
    list[0] = matrix_tensor(problem, &matrices[A], TENSOR_LEFT_FACTOR);
    list[1] = matrix_tensor(problem, &matrices[B], TENSOR_RIGHT_FACTOR);
    list[2] = matrix_tensor(problem, &matrices[OUT], reads_c ? TENSOR_ADDEND : TENSOR_UNUSED);
    list[2].name = "c";
    list[3] = matrix_tensor(problem, &matrices[OUT], TENSOR_OUTPUT);
    int64_t m = problem_integer(problem, "m"), n = problem_integer(problem, "n");
    bool row_major = problem_integer(problem, "out_row_major");
    OperandFrame frame = {&list[3],
                          m,
                          n,
                          {3,
                           {problem_integer(problem, "batch"), m, n},
                           {m * n, row_major ? 1 : n, row_major ? m : 1}}};
    return 4 + epilogue_tensors(problem, &frame, list + 4);
}

static double flops(const Problem *problem) {
    return 2.0 * (double)problem_integer(problem, "batch") * (double)problem_integer(problem, "m") *
           (double)problem_integer(problem, "n") * (double)problem_integer(problem, "k");
}

static bool validate_matrix(Problem *problem, const Matrix *matrix, Error *error) {
    const char *inner =
        problem_integer(problem, matrix->row_major) ? matrix->columns : matrix->rows;
    int64_t leading = problem_integer(problem, matrix->leading);
    if (leading < problem_integer(problem, inner))
        return problem_refuse(problem, matrix->leading, error,
                              "%" PRId64 " is less than %s = %" PRId64
                              ", the least for this layout",
                              leading, inner, problem_integer(problem, inner));
    gfxtune_view view = matrix_tensor(problem, matrix, TENSOR_INPUT).view;
    if (view_span(&view) < 0)
        return problem_refuse(problem, view.extents[0] > 1 ? matrix->stride : matrix->leading,
                              error, "%s would be larger than any memory", matrix->name);
    if (matrix == &matrices[OUT] && !view_is_disjoint(&view))
        return problem_refuse(problem, matrix->stride, error, "the batch's outputs would overlap");
    return true;
}

static bool validate(Problem *problem, Error *error) {
    if (flops(problem) > 0x1p62)
        return problem_refuse(problem, "m", error, "batch * m * n * k is larger than 2^61");
    for (int i = 0; i < MATRIX_COUNT; i++)
        if (!validate_matrix(problem, &matrices[i], error))
            return false;
    return validate_scales(problem, error);
}

const OpTable gemm_table = {
    .name = "gemm",
    .fields = fields,
    .definitions = definitions,
    .compiled = compiled,
    .arguments = arguments,
    .validate = validate,
    .tensors = tensors,
    .flops = flops,
};
