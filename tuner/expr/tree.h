// The nodes and operators of an expression, shared by the parser, the evaluator and the printer.
#ifndef GFXTUNE_EXPR_TREE_H
#define GFXTUNE_EXPR_TREE_H

#include "expr/expr.h"

typedef enum {
    EXPR_CHOOSE,
    EXPR_OR,
    EXPR_AND,
    EXPR_EQUAL,
    EXPR_UNEQUAL,
    EXPR_AT_MOST,
    EXPR_AT_LEAST,
    EXPR_LESS,
    EXPR_GREATER,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_REMAINDER,
    EXPR_NEGATE,
    EXPR_NOT,
    EXPR_MIN,
    EXPR_MAX,
    EXPR_CEIL_DIV,
    EXPR_ROUND_UP,
    EXPR_AXES,
    EXPR_BITS,
    EXPR_HAS_BIT,
    EXPR_IS_WHOLE,
    EXPR_RELU,
    EXPR_GELU,
    EXPR_GELU_TANH,
    EXPR_SILU,
    EXPR_SIGMOID,
    EXPR_TANH,
    EXPR_INDEX,
    EXPR_NUMBER,
    EXPR_SYMBOL,
    EXPR_KIND_COUNT
} ExprKind;

typedef enum { FORM_LEAF, FORM_PREFIX, FORM_INFIX, FORM_CHOICE, FORM_CALL } ExprForm;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best
typedef struct {
    const char *spelling;
    ExprForm form;
    int precedence; // higher binds tighter
    int operands;
    const char *epilogue_name; // NULL when an epilogue may not use it
    bool only_in_epilogues;
} Operator;

extern const Operator expr_operators[EXPR_KIND_COUNT];

struct Expr {
    ExprKind kind;
    Number number;
    const Symbol *symbol;
    Expr *operands[3];
};

#endif
