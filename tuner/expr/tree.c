#include "expr/tree.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// "<=" stands before "<" because the parser takes the first spelling that matches.
const Operator expr_operators[EXPR_KIND_COUNT] = {
    [EXPR_CHOOSE] = {"?", FORM_CHOICE, 1, 3},
    [EXPR_OR] = {"||", FORM_INFIX, 2, 2},
    [EXPR_AND] = {"&&", FORM_INFIX, 3, 2},
    [EXPR_EQUAL] = {"==", FORM_INFIX, 4, 2},
    [EXPR_UNEQUAL] = {"!=", FORM_INFIX, 4, 2},
    [EXPR_AT_MOST] = {"<=", FORM_INFIX, 5, 2},
    [EXPR_AT_LEAST] = {">=", FORM_INFIX, 5, 2},
    [EXPR_LESS] = {"<", FORM_INFIX, 5, 2},
    [EXPR_GREATER] = {">", FORM_INFIX, 5, 2},
    [EXPR_ADD] = {"+", FORM_INFIX, 6, 2, "add"},
    [EXPR_SUBTRACT] = {"-", FORM_INFIX, 6, 2, "subtract"},
    [EXPR_MULTIPLY] = {"*", FORM_INFIX, 7, 2, "multiply"},
    [EXPR_DIVIDE] = {"/", FORM_INFIX, 7, 2, "divide"},
    [EXPR_REMAINDER] = {"%", FORM_INFIX, 7, 2},
    [EXPR_NEGATE] = {"-", FORM_PREFIX, 8, 1, "negate"},
    [EXPR_NOT] = {"!", FORM_PREFIX, 8, 1},
    [EXPR_MIN] = {"min", FORM_CALL, 9, 2, "min"},
    [EXPR_MAX] = {"max", FORM_CALL, 9, 2, "max"},
    [EXPR_CEIL_DIV] = {"ceil_div", FORM_CALL, 9, 2},
    [EXPR_ROUND_UP] = {"round_up", FORM_CALL, 9, 2},
    [EXPR_AXES] = {"axes", FORM_CALL, 9, 1},
    [EXPR_BITS] = {"bits", FORM_CALL, 9, 1},
    [EXPR_HAS_BIT] = {"has_bit", FORM_CALL, 9, 2},
    [EXPR_IS_WHOLE] = {"is_whole", FORM_CALL, 9, 1},
    [EXPR_RELU] = {"relu", FORM_CALL, 9, 1, "relu", true},
    [EXPR_GELU] = {"gelu", FORM_CALL, 9, 1, "gelu", true},
    [EXPR_GELU_TANH] = {"gelu_tanh", FORM_CALL, 9, 1, "gelu_tanh", true},
    [EXPR_SILU] = {"silu", FORM_CALL, 9, 1, "silu", true},
    [EXPR_SIGMOID] = {"sigmoid", FORM_CALL, 9, 1, "sigmoid", true},
    [EXPR_TANH] = {"tanh", FORM_CALL, 9, 1, "tanh", true},
    [EXPR_INDEX] = {"", FORM_LEAF, 9, 1},
    [EXPR_NUMBER] = {"", FORM_LEAF, 9, 0},
    [EXPR_SYMBOL] = {"", FORM_LEAF, 9, 0},
};

void expr_free(Expr *expr) {
    for (size_t i = 0; expr && i < COUNT_OF(expr->operands); i++)
        expr_free(expr->operands[i]);
    free(expr);
}

Expr *expr_both(Expr *left, Expr *right) {
    if (!left)
        return right;
    Expr *both = allocate(1, sizeof *both);
    *both = (Expr){.kind = EXPR_AND, .operands = {left, right}};
    return both;
}

void expr_digest(const Expr *expr, Digest *digest) {
    int64_t node[] = {-1, 0, 0, 0};
    if (expr) {
        node[0] = expr->kind;
        node[1] = expr->number.is_real;
        node[2] = expr->number.integer;
        memcpy(&node[3], &expr->number.real, sizeof node[3]);
    }
    DIGEST_ADD_VALUE(digest, node);
    if (expr && expr->symbol)
        DIGEST_ADD_VALUE(digest, expr->symbol->digest);
    for (int i = 0; expr && i < expr_operators[expr->kind].operands; i++)
        expr_digest(expr->operands[i], digest);
}

const Symbol *expr_variable_below(const Expr *expr, int64_t limit) {
    if (!expr)
        return NULL;
    const Symbol *symbol = expr->symbol;
    if (symbol && symbol->kind != SYMBOL_CONSTANT && symbol->kind != SYMBOL_DEFINITION)
        return symbol->value < limit ? symbol : NULL;
    const Symbol *found = symbol ? expr_variable_below(symbol->definition, limit) : NULL;
    for (size_t i = 0; !found && i < COUNT_OF(expr->operands); i++)
        found = expr_variable_below(expr->operands[i], limit);
    return found;
}

int64_t expr_last_variable(const Expr *expr) {
    if (!expr)
        return -1;
    const Symbol *symbol = expr->symbol;
    int64_t last = -1;
    if (symbol && symbol->kind != SYMBOL_CONSTANT)
        last = symbol->definition ? expr_last_variable(symbol->definition) : symbol->value;
    for (size_t i = 0; i < COUNT_OF(expr->operands); i++)
        last = larger(last, expr_last_variable(expr->operands[i]));
    return last;
}

bool expr_uses(const Expr *expr, const Symbol *symbol) {
    bool found = expr && expr->symbol &&
                 (expr->symbol == symbol || expr_uses(expr->symbol->definition, symbol));
    for (size_t i = 0; expr && !found && i < COUNT_OF(expr->operands); i++)
        found = expr_uses(expr->operands[i], symbol);
    return found;
}

double expr_largest_number(const Expr *expr) {
    double largest = expr ? number_real(expr->number) : 0;
    for (size_t i = 0; expr && i < COUNT_OF(expr->operands); i++)
        largest = fmax(largest, expr_largest_number(expr->operands[i]));
    return largest;
}

Symbol *scope_add(Scope *scope, const char *name, SymbolKind kind, int64_t value,
                  Expr *definition) {
    Symbol *symbol = allocate(1, sizeof *symbol);
    *symbol = (Symbol){duplicate(name), kind, value, definition, digest_start()};
    if (definition)
        expr_digest(definition, &symbol->digest);
    else
        digest_add(&symbol->digest, name);
    *APPEND(scope->symbols, scope->count) = symbol;
    return symbol;
}

// Every start parses thousands of names, so most are told apart without a call.
const Symbol *scope_find(const Scope *scope, const char *name) {
    for (; scope; scope = scope->outer)
        for (size_t i = 0; i < scope->count; i++)
            if (scope->symbols[i]->name[0] == name[0] && equal(scope->symbols[i]->name, name))
                return scope->symbols[i];
    return NULL;
}

void scope_free(Scope *scope) {
    for (size_t i = 0; i < scope->count; i++) {
        free(scope->symbols[i]->name);
        expr_free(scope->symbols[i]->definition);
        free(scope->symbols[i]);
    }
    free((void *)scope->symbols);
    *scope = (Scope){0};
}
