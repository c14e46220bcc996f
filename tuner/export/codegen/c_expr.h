// Expressions as C, over a gfxtune_scope `s` and a family's `parameters`. They fail where the
// tuner's evaluator would.
#ifndef GFXTUNE_EXPORT_CODEGEN_C_EXPR_H
#define GFXTUNE_EXPORT_CODEGEN_C_EXPR_H

#include "ops/op.h"

typedef struct {
    Text *out;
    const Op *op;
    size_t derived;     // how many of the operation's definitions are in s->derived by now
    const char *family; // a family's own definitions are functions, whose names start with this
} CPrinter;

bool c_is_real(const Op *op, const Expr *expr);

void c_value(const CPrinter *printer, const Expr *expr);
// An absent expression gives `otherwise`.
void c_integer(const CPrinter *printer, const Expr *expr, int64_t otherwise);
void c_truth(const CPrinter *printer, const Expr *expr);

#endif
