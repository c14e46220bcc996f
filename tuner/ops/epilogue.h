// What the operations that are products share: an epilogue over `acc`, and its operands.
#ifndef GFXTUNE_OPS_EPILOGUE_H
#define GFXTUNE_OPS_EPILOGUE_H

#include "ops/problem.h"

enum { OPERAND_COUNT = 5 };

extern const Word operand_shapes[];

#define EPILOGUE_FIELD                                                                             \
    {"epilogue",                                                                                   \
     FIELD_EPILOGUE,                                                                               \
     "0",                                                                                          \
     .opt_in = true,                                                                               \
     .fallback_in_words = "acc",                                                                   \
     .help = "an expression over acc, bias and d0 to d3"}

#define OPERAND_FIELD_PAIR(name, shape, in_words)                                                  \
    {name "_dtype", FIELD_WORD, "out", .words = output_dtypes, .help = "type of " name}, {         \
        name "_shape", FIELD_WORD, shape, .words = operand_shapes, .help = "shape of " name,       \
            .fallback_in_words = in_words                                                          \
    }

// These follow COMMON_FIELDS. The operation defines `out_shape`: shape_mn or shape_nm.
#define OPERAND_FIELDS                                                                             \
    OPERAND_FIELD_PAIR("bias", "shape_n", "n"),                                                    \
        OPERAND_FIELD_PAIR("d0", "out_shape", "as the output"),                                    \
        OPERAND_FIELD_PAIR("d1", "out_shape", "as the output"),                                    \
        OPERAND_FIELD_PAIR("d2", "out_shape", "as the output"),                                    \
        OPERAND_FIELD_PAIR("d3", "out_shape", "as the output")

#define OPERAND_ARGUMENTS "bias", "d0", "d1", "d2", "d3"

// From the operation's `product_m`, `product_n` and `out_row_major`: the product as the built-in
// families see it, turned so that the output is contiguous along its rows.
#define TURNED_PRODUCT                                                                             \
    {"rows", "out_row_major ? product_m : product_n"},                                             \
        {"columns", "out_row_major ? product_n : product_m"}

// For problem_set and problem_finish.
bool epilogue_set(Problem *problem, const char *text, int64_t *hash, Error *error);
bool epilogue_validate(Problem *problem, Error *error);
// For an operation that has `alpha` and `beta`.
bool validate_scales(Problem *problem, Error *error);

// What the epilogue's m and n mean for one operation.
typedef struct {
    const Tensor *output;
    int64_t m, n;
    gfxtune_view crosswise; // the output's elements, laid out the other way
} OperandFrame;

// Fills OPERAND_COUNT tensors, and gives that number.
int epilogue_tensors(const Problem *problem, const OperandFrame *frame, Tensor *tensors);

// Appends the macros that carry the epilogue into a kernel, if there is one.
void epilogue_macros(const Problem *problem, Text *out);

#endif
