// The expression language of descriptors, field tables and epilogues: C's operators, decimal
// numbers, names and a few functions. Text is parsed to a tree and only the tree is used.
#ifndef GFXTUNE_EXPR_EXPR_H
#define GFXTUNE_EXPR_EXPR_H

#include "base/digest.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    bool is_real;
    int64_t integer;
    double real;
} Number;

static inline Number whole(int64_t value) {
    return (Number){.integer = value};
}

static inline Number real(double value) {
    return (Number){.is_real = true, .real = value};
}

static inline double number_real(Number number) {
    return number.is_real ? number.real : (double)number.integer;
}

typedef struct Expr Expr;

typedef enum {
    SYMBOL_VARIABLE,
    SYMBOL_CONSTANT,
    SYMBOL_DEFINITION,
    // A variable for each axis, then zeros. `x[i]` is one of them, or 0 outside; `axes(x)` counts
    // those that are not 0, and `x` alone is their product.
    SYMBOL_AXES,
    SYMBOL_COUNTER, // a variable that belongs to a loop and not to the problem
} SymbolKind;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best
typedef struct {
    char *name;
    SymbolKind kind;
    int64_t value; // a variable's index, or the constant
    Expr *definition;
    Digest digest; // of what it stands for
    int most_axes;
    bool may_be_hidden; // by a name of an inner scope
} Symbol;

// The names that an expression may use. It must outlive the expressions parsed in it.
typedef struct Scope {
    const struct Scope *outer;
    Symbol **symbols;
    size_t count;
    bool for_epilogues; // only arithmetic and activations, and every number is real
} Scope;

// The scope takes over `definition`.
Symbol *scope_add(Scope *scope, const char *name, SymbolKind kind, int64_t value, Expr *definition);
const Symbol *scope_find(const Scope *scope, const char *name);
void scope_free(Scope *scope);

// NULL on failure; then `error_at`, if given, is the offset of the mistake in the text.
Expr *expr_parse(const char *text, const Scope *scope, size_t *error_at, Error *error);
void expr_free(Expr *expr);
// Whether the text of an expression has the name in it.
bool expr_mentions(const char *text, const char *name);
// `left && right`, which takes both over. `left` may be NULL.
Expr *expr_both(Expr *left, Expr *right);
// Adds its meaning: the text's spacing and the names of definitions do not count.
void expr_digest(const Expr *expr, Digest *digest);
// A variable with an index below `limit` on which the expression depends, or NULL.
const Symbol *expr_variable_below(const Expr *expr, int64_t limit);

// The highest index of a variable on which it depends, or -1.
int64_t expr_last_variable(const Expr *expr);
// Directly, or through a definition.
bool expr_uses(const Expr *expr, const Symbol *symbol);
// The size of the largest number that is written in it.
double expr_largest_number(const Expr *expr);

// Fail on overflow and division by zero.
bool expr_evaluate(const Expr *expr, const Number *variables, Number *value, Error *error);
bool expr_integer(const Expr *expr, const Number *variables, int64_t *value, Error *error);
bool symbol_evaluate(const Symbol *symbol, const Number *variables, Number *value, Error *error);
// `unmet` becomes the first term of `a && b && ...` that is false, or NULL. NULL is always true.
bool expr_test(const Expr *condition, const Number *variables, const Expr **unmet, Error *error);

void expr_print(const Expr *expr, Text *out);
// An epilogue with no spaces.
void expr_print_compact(const Expr *expr, Text *out);
// As nested calls, `f(add)(acc, f(number)(2))`, to which a macro `f` gives their meaning.
void expr_print_calls(const Expr *expr, Text *out);

#endif
