// One operation with all its fields set, and its canonical text.
#ifndef GFXTUNE_OPS_PROBLEM_H
#define GFXTUNE_OPS_PROBLEM_H

#include "base/table.h"
#include "ops/op.h"

struct Problem {
    const Op *op;
    Number values[MAX_FIELDS];
    bool given[MAX_FIELDS];
    int refused_field; // after problem_finish fails: the field to blame
};

// Start from `(Problem){.op = op}`, set the fields that are known, then finish.
bool problem_set(Problem *problem, int field, const char *text, Error *error);
// Fills in the defaults, and refuses a problem that cannot exist.
bool problem_finish(Problem *problem, Error *error);
// "gemm m=16 n=4096 k=4096 dtype=bf16"
bool problem_parse(Problem *problem, const char *text, Error *error);

bool problem_is_default(const Problem *problem, int field);
void problem_field_text(const Problem *problem, int field, Text *out);
// The key of every stored result. The caller frees it.
char *problem_text(const Problem *problem);
// A column for each field of the operation, and a cell for `op` and each field of the problem.
void op_columns(const Op *op, Table *table);
void problem_cells(const Problem *problem, Table *table);

// A field or definition, which the operation must have.
Number problem_value(const Problem *problem, const char *name);
int64_t problem_integer(const Problem *problem, const char *name);

int problem_tensors(const Problem *problem, Tensor tensors[MAX_TENSORS]);
double problem_flops(const Problem *problem);
// Each input read once and each output written once.
double problem_bytes(const Problem *problem);

// For an operation's `validate`: `return problem_refuse(...)`.
bool problem_refuse(Problem *problem, const char *field, Error *error, const char *format, ...)
    PRINTF_LIKE(4);

#endif
