// Quantized factors: a type of B's own, scales for blocks of A and of B, zero points and packing.
// The operation has the fields `n` and `k`. It defines `a_row_major`, `b_row_major`, `b_sets` and
// `b_block_count`, which is of the columns in one set.
#ifndef GFXTUNE_OPS_QUANTIZATION_H
#define GFXTUNE_OPS_QUANTIZATION_H

#include "ops/problem.h"

extern const Word quantized_dtypes[], weight_dtypes[], scale_dtypes[], scale_layouts[], packings[];

// clang-format off
#define NEW_FIELD .opt_in = true, .is_new = true
#define BLOCK_FIELD(name, text) \
    {name, FIELD_AXES, "0", .most_axes = 2, .axis_count = "2", .is_block = true, NEW_FIELD, \
     .fallback_in_words = "none", .help = (text)}

#define QUANTIZATION_FIELDS \
    {"b_dtype", FIELD_WORD, "dtype", .words = weight_dtypes, NEW_FIELD, .help = "type of B", \
     .fallback_in_words = "as dtype"}, \
    BLOCK_FIELD("a_block", "rows by positions of k that share a scale in A, such as 1x128"), \
    BLOCK_FIELD("b_block", "columns by positions of k that share a scale in B"), \
    {"a_scale_dtype", FIELD_WORD, "f32", .words = scale_dtypes, NEW_FIELD, \
     .help = "type of A's scales"}, \
    {"b_scale_dtype", FIELD_WORD, "f32", .words = scale_dtypes, NEW_FIELD, \
     .help = "type of B's scales"}, \
    {"a_scale_layout", FIELD_WORD, "mk", .words = scale_layouts, NEW_FIELD, \
     .help = "A's scales have k contiguous, or m"}, \
    {"zero_points", FIELD_BOOLEAN, "0", NEW_FIELD, \
     .help = "an i8 for each block is subtracted from an integer B"}, \
    {"b_packing", FIELD_WORD, "none", .words = packings, NEW_FIELD, \
     .help = "the order of B and of its scales"}

#define QUANTIZATION_DEFINITIONS \
    {"in_bits", "bits(dtype)"}, \
    {"b_bits", "bits(b_dtype)"}, \
    {"a_block_rows", "a_block[0]"}, \
    {"a_block_k", "a_block[1]"}, \
    {"b_block_columns", "b_block[0]"}, \
    {"b_block_k", "b_block[1]"}, \
    {"is_quantized", "a_block_k || b_block_k || b_dtype != dtype || b_packing != none || " \
                     "dtype == f4 || dtype == bf8"}

#define QUANTIZATION_MACROS \
    "b_dtype", "a_block_rows", "a_block_k", "b_block_columns", "b_block_k", "a_scale_dtype", \
    "b_scale_dtype", "a_scale_layout", "zero_points", "b_packing", "is_quantized"

enum { A_SCALE, B_SCALE, B_ZERO };
#define QUANTIZATION_TENSORS \
    {"a_scale", TENSOR_INPUT, "a_scale_dtype", "a_block_k", FILL_SCALES}, \
    {"b_scale", TENSOR_INPUT, "b_scale_dtype", "b_block_k", FILL_SCALES}, \
    {"b_zero", TENSOR_INPUT, "i8", "zero_points", FILL_ZERO_POINTS}

#define QUANTIZATION_ARGUMENTS "a_scale", "b_scale", "b_zero"

#define BLOCK_RULES(x) \
    {x "_block", "!" x "_block[0] == !" x "_block[1]", "must be two numbers above 0, or none"}, \
    {x "_block", "max(" x "_block[0], " x "_block[1]) < 2147483648", \
     "too large: each number must be below 2^31"}, \
    {x "_block", "!" x "_block_k || dtype != f64", "f64 has no block scales"}, \
    {x "_scale_dtype", x "_block_k || " x "_scale_dtype == f32", "means nothing without " x "_block"}

#define QUANTIZATION_RULES \
    BLOCK_RULES("a"), \
    BLOCK_RULES("b"), \
    {"a_scale_layout", "a_block_k || a_scale_layout == mk", "means nothing without a_block"}, \
    {"b_dtype", "b_dtype == dtype || dtype != f64", "must be f64 when dtype is"}, \
    {"b_dtype", "b_dtype == dtype || b_bits <= 8", "must be as dtype, or of 8 bits or fewer"}, \
    {"b_dtype", "dtype != i8 || b_dtype == i8 || b_dtype == i4", "must be i8 or i4 when dtype is i8"}, \
    {"zero_points", "!zero_points || b_dtype == i8 || b_dtype == i4", "only an integer B has them"}, \
    {"zero_points", "!zero_points || b_block_k", "they need b_block"}, \
    {"out", "out != i32 || !a_block_k && !b_block_k", \
     "scaled sums are not whole numbers: give out=bf16, f16, f32 or i8"}, \
    {"layout", "in_bits > 4 || a_row_major", "4-bit elements lie along k, so A must be row-major"}, \
    {"layout", "b_bits > 4 || !b_row_major", \
     "4-bit elements lie along k, so B must be column-major"}, \
    {"b_packing", "b_packing == none || !b_row_major && dtype != f64", \
     "only a column-major B that is not f64 can be packed"}, \
    {"b_packing", "b_packing != aiter || b_bits <= 16 && !zero_points", \
     "aiter's shuffle takes types of up to 16 bits, without zero points"}, \
    {"b_packing", "b_packing != aiter || n % 16 == 0 && k % (b_bits == 4 ? 64 : 32) == 0", \
     "aiter's shuffle needs n to be a multiple of 16, and k of {b_bits == 4 ? 64 : 32}"}, \
    {"k", "!is_quantized || k < 2147483648", "too large: a quantized product's must be below 2^31"}, \
    {"n", "!is_quantized || n < 2147483648", "too large: a quantized product's must be below 2^31"}
// clang-format on

// A's and B's scales each come in sets: one for each product of a batch.
typedef struct {
    Tensor *b;
    int64_t a_sets, a_rows;
} QuantizedFactors;

// Sets the views of the three QUANTIZATION_TENSORS, and marks what is packed. The axes
// are [set, blocks of m, blocks of k] for A's scales and [set, blocks of k, blocks of n] for B's.
void shape_scales(const Problem *problem, const QuantizedFactors *factors, Tensor *scales);

#endif
