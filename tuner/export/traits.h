// What a table needs to know of an operation, as expressions that the tuner evaluates and a header
// prints.
#ifndef GFXTUNE_EXPORT_TRAITS_H
#define GFXTUNE_EXPORT_TRAITS_H

#include "export/runtime/choose.h"
#include "ops/problem.h"

typedef struct {
    Expr *work[GFXTUNE_FEATURES];
    Expr *exists;                    // what the operation's `validate` demands of the sizes
    Expr *signature[2 * MAX_FIELDS]; // all that compiled code may depend on
    int signature_length;
} OpTraits;

const OpTraits *op_traits(const Op *op);
void problem_work(const Problem *problem, int64_t work[GFXTUNE_FEATURES]);
uint64_t problem_signature(const Problem *problem);

#endif
