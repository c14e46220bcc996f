// One operation with all its fields set, and its canonical text.
#ifndef GFXTUNE_OPS_PROBLEM_H
#define GFXTUNE_OPS_PROBLEM_H

#include "base/table.h"
#include "ops/epilogue.h"
#include "ops/op.h"

struct Problem {
    const Op *op;
    Number values[MAX_SLOTS];
    char epilogue[EPILOGUE_SIZE]; // canonical; empty for plain `acc`
    char gate[EPILOGUE_SIZE];     // canonical; empty for none
    unsigned operands_used;       // by the epilogue: bit 0 is bias, then d0 to d3
    int given[MAX_FIELDS];        // how many values: one, or one for each axis
    int refused_field;            // after problem_finish fails: the field to blame
};

// Start from `(Problem){.op = op}`, set the fields that are known, then finish.
bool problem_set(Problem *problem, int field, const char *text, Error *error);
// Fills in the defaults, and refuses a problem that cannot exist.
bool problem_finish(Problem *problem, Error *error);
// "gemm m=16 n=4096 k=4096 dtype=bf16"
bool problem_parse(Problem *problem, const char *text, Error *error);

bool problem_is_default(const Problem *problem, int field);
void problem_field_text(const Problem *problem, int field, Text *out);
// YAML would read 0x3 as a number, and split an epilogue at its commas.
bool field_needs_quotes(const Field *field);
// The key of every stored result. The caller frees it.
char *problem_text(const Problem *problem);
// A column for each field that the operation had in format 1; and, to follow all of those, for
// every field of every operation that has none yet.
void op_columns(const Op *op, Table *table);
void newer_field_columns(Table *table);
// A cell for `op` and for each field.
void problem_cells(const Problem *problem, Table *table);

// A field or definition, which the operation must have.
Number problem_value(const Problem *problem, const char *name);
int64_t problem_integer(const Problem *problem, const char *name);
// The values of a per-axis field, and their number.
int problem_axes(const Problem *problem, const char *name, int64_t values[GFXTUNE_MAX_RANK]);

int problem_tensors(const Problem *problem, Tensor tensors[MAX_TENSORS]);
double problem_flops(const Problem *problem);
// Each input read once and each output written once.
double problem_bytes(const Problem *problem);

// The first field or word of the problem that a family or provider must list in its `handles`, and
// does not. NULL if there is none.
const char *problem_unhandled(const Problem *problem, const Strings *handles);

#endif
