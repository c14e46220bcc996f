// How a kernel meets a problem: macros when it is compiled, a struct when it is launched.
#ifndef GFXTUNE_OPS_CALL_H
#define GFXTUNE_OPS_CALL_H

#include "ops/problem.h"

typedef union {
    void *pointer;
    int64_t integer;
    double real;
} Argument;

// An operation's argument struct, all of whose members are eight bytes.
typedef struct {
    Argument values[MAX_ARGUMENTS];
    int count;
    int tensor_count, tensor_at[MAX_TENSORS], workspace_at;
} Call;

void call_init(Call *call, const Problem *problem);
// `tensors` is in the order of problem_tensors.
void call_bind(Call *call, void *const *tensors, void *workspace);

// Appends a #define for everything that is compiled in.
void problem_macros(const Problem *problem, Text *out);

#endif
