// What the operations that are products share: alpha and beta, an epilogue, and its operands.
#ifndef GFXTUNE_OPS_EPILOGUE_OPERANDS_H
#define GFXTUNE_OPS_EPILOGUE_OPERANDS_H

#include "ops/problem.h"

extern const Word operand_shapes[];

// clang-format off
#define EPILOGUE_FIELD \
    {"epilogue", FIELD_EPILOGUE, "0", .opt_in = true, .fallback_in_words = "acc", \
     .help = "an expression over acc, bias and d0 to d3"}

#define OPERAND_FIELD_PAIR(name, number, shapes, shape, in_words) \
    {name "_dtype", FIELD_WORD, "out", .words = output_dtypes, .help = "type of " name, \
     .operand = (number)}, \
    {name "_shape", FIELD_WORD, shape, .words = (shapes), .help = "shape of " name, \
     .operand = (number), .fallback_in_words = (in_words)}

// These follow COMMON_FIELDS. The operation defines `out_shape`: shape_mn or shape_nm.
#define OPERAND_FIELDS \
    OPERAND_FIELD_PAIR("bias", 1, operand_shapes, "shape_n", "n"), \
    OPERAND_FIELD_PAIR("d0", 2, operand_shapes, "out_shape", "as the output"), \
    OPERAND_FIELD_PAIR("d1", 3, operand_shapes, "out_shape", "as the output"), \
    OPERAND_FIELD_PAIR("d2", 4, operand_shapes, "out_shape", "as the output"), \
    OPERAND_FIELD_PAIR("d3", 5, operand_shapes, "out_shape", "as the output")

#define OPERAND_TENSORS \
    {"bias", TENSOR_INPUT, "bias_dtype", .operand = 1}, \
    {"d0", TENSOR_INPUT, "d0_dtype", .operand = 2}, \
    {"d1", TENSOR_INPUT, "d1_dtype", .operand = 3}, \
    {"d2", TENSOR_INPUT, "d2_dtype", .operand = 4}, \
    {"d3", TENSOR_INPUT, "d3_dtype", .operand = 5}

#define OPERAND_ARGUMENTS "bias", "d0", "d1", "d2", "d3"

// For `alpha` and `beta`.
#define SCALAR_RULES(x) \
    {x, "out != i32 || epilogue || is_whole(" x ") && max(" x ", -" x ") <= 2147483647", \
     "must be a whole i32 for an i32 output with no epilogue"}, \
    {x, x " == 0 || max(" x ", -" x ") >= 1.1754943508222875e-38 && " \
        "max(" x ", -" x ") <= 3.4028234663852886e38", \
     "is outside the range of f32"}

// A kernel may take beta for a switch.
#define BETA_SCALES "beta != 0 && beta != 1"

// From the operation's `product_m`, `product_n` and `out_row_major`: the product as the built-in
// families see it, turned so that the output is contiguous along its rows.
#define TURNED_PRODUCT \
    {"rows", "out_row_major ? product_m : product_n"}, \
    {"columns", "out_row_major ? product_n : product_m"}

// For a product that has no quantized form, so that one descriptor can serve all.
#define NEVER_QUANTIZED \
    {"in_bits", "bits(dtype)"}, {"b_bits", "in_bits"}, {"a_block_k", "0"}, {"b_block_k", "0"}, \
    {"is_quantized", "0"}

#define PRODUCT_WORK {"rows", "columns", "depth", "products", "load_bytes"}
// clang-format on

// What the epilogue's m and n mean for one operation.
typedef struct {
    const Tensor *output;
    int64_t m, n;
    gfxtune_view crosswise; // the output's elements, laid out the other way
} OperandFrame;

// 0 if the epilogue does not use it.
int64_t operand_shape(const Problem *problem, int operand);
// Sets the views of the OPERAND_COUNT tensors.
void shape_operands(const Problem *problem, const OperandFrame *frame, Tensor *operands);

// Appends the macros that carry the epilogue and the gate into a kernel, if there are any.
void epilogue_macros(const Problem *problem, Text *out);

#endif
