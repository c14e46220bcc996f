#include "expr/tree.h"

#include <gfxtune/types.h>
#include <math.h>

static bool is_true(Number number) {
    return number_real(number) != 0;
}

static bool fail_in(const Expr *expr, const char *cause, Error *error) {
    Text text = {0};
    expr_print(expr, &text);
    error_set(error, EXIT_USAGE, "%s in %s", cause, text_string(&text));
    text_free(&text);
    return false;
}

static int compare(Number left, Number right) {
    if (left.is_real || right.is_real)
        return (number_real(left) > number_real(right)) - (number_real(left) < number_real(right));
    return (left.integer > right.integer) - (left.integer < right.integer);
}

static bool integer_arithmetic(const Expr *expr, int64_t a, int64_t b, Number *value,
                               Error *error) {
    ExprKind kind = expr->kind;
    int64_t result = 0;
    bool overflow = false;
    if (kind == EXPR_ADD) {
        overflow = __builtin_add_overflow(a, b, &result);
    } else if (kind == EXPR_SUBTRACT || kind == EXPR_NEGATE) {
        overflow = __builtin_sub_overflow(a, b, &result);
    } else if (kind == EXPR_MULTIPLY) {
        overflow = __builtin_mul_overflow(a, b, &result);
    } else if (kind == EXPR_HAS_BIT) {
        result = b >= 0 && b < 64 && (uint64_t)a >> b & 1;
    } else if (b == 0) {
        return fail_in(expr, "division by zero", error);
    } else if (a == INT64_MIN && b == -1) {
        overflow = true;
    } else if (kind == EXPR_DIVIDE || kind == EXPR_REMAINDER) {
        result = kind == EXPR_DIVIDE ? a / b : a % b;
    } else {
        result = a / b + (a % b != 0 && (a < 0) == (b < 0));
        overflow = kind == EXPR_ROUND_UP && __builtin_mul_overflow(result, b, &result);
    }
    *value = whole(result);
    return !overflow || fail_in(expr, "overflow", error);
}

static bool arithmetic(const Expr *expr, Number left, Number right, Number *value, Error *error) {
    if (!left.is_real && !right.is_real)
        return integer_arithmetic(expr, left.integer, right.integer, value, error);
    double a = number_real(left), b = number_real(right);
    switch (expr->kind) {
    case EXPR_ADD:
        *value = real(a + b);
        break;
    case EXPR_SUBTRACT:
    case EXPR_NEGATE:
        *value = real(a - b);
        break;
    case EXPR_MULTIPLY:
        *value = real(a * b);
        break;
    case EXPR_DIVIDE:
        *value = real(a / b);
        break;
    default:
        return fail_in(expr, "a fraction where a whole number is needed", error);
    }
    return isfinite(value->real) || fail_in(expr, "overflow", error);
}

static bool apply_binary(const Expr *expr, Number left, Number right, Number *value, Error *error) {
    int order = compare(left, right);
    switch (expr->kind) {
    case EXPR_AND: // the left side did not decide
    case EXPR_OR:
        *value = whole(is_true(right));
        return true;
    case EXPR_EQUAL:
    case EXPR_UNEQUAL:
        *value = whole((order == 0) == (expr->kind == EXPR_EQUAL));
        return true;
    case EXPR_LESS:
    case EXPR_AT_LEAST:
        *value = whole((order < 0) == (expr->kind == EXPR_LESS));
        return true;
    case EXPR_GREATER:
    case EXPR_AT_MOST:
        *value = whole((order > 0) == (expr->kind == EXPR_GREATER));
        return true;
    case EXPR_MIN:
    case EXPR_MAX:
        *value = (order < 0) == (expr->kind == EXPR_MIN) ? left : right;
        return true;
    default:
        return arithmetic(expr, left, right, value, error);
    }
}

// 0 for a number that is no type's.
static Number type_bits(Number type) {
#define BITS_IF_TYPE(number, name, storage, bits, ...) +(type.integer == (number)) * (int64_t)(bits)
    return whole(0 GFXTUNE_TYPES(BITS_IF_TYPE));
}

static bool multiply_axes(const Symbol *symbol, const Number *axes, Number *value, Error *error) {
    *value = whole(1);
    for (int i = 0; i < symbol->most_axes; i++)
        if (axes[i].integer &&
            __builtin_mul_overflow(value->integer, axes[i].integer, &value->integer))
            return fail(error, EXIT_USAGE, "overflow in the product of %s", symbol->name);
    return true;
}

static Number count_axes(const Symbol *symbol, const Number *variables) {
    int count = 0;
    for (int i = 0; i < symbol->most_axes; i++)
        count += variables[symbol->value + i].integer != 0;
    return whole(count);
}

static Number axis_value(const Symbol *symbol, const Number *variables, Number axis) {
    bool inside = !axis.is_real && axis.integer >= 0 && axis.integer < symbol->most_axes;
    return inside ? variables[symbol->value + axis.integer] : whole(0);
}

bool symbol_evaluate(const Symbol *symbol, const Number *variables, Number *value, Error *error) {
    if (symbol->kind == SYMBOL_DEFINITION)
        return expr_evaluate(symbol->definition, variables, value, error);
    if (symbol->kind == SYMBOL_AXES)
        return multiply_axes(symbol, variables + symbol->value, value, error);
    *value = symbol->kind == SYMBOL_CONSTANT ? whole(symbol->value) : variables[symbol->value];
    return true;
}

bool expr_evaluate(const Expr *expr, const Number *variables, Number *value, Error *error) {
    ExprKind kind = expr->kind;
    if (kind == EXPR_NUMBER || kind == EXPR_AXES) {
        *value =
            kind == EXPR_NUMBER ? expr->number : count_axes(expr->operands[0]->symbol, variables);
        return true;
    }
    if (kind == EXPR_SYMBOL)
        return symbol_evaluate(expr->symbol, variables, value, error);
    Number first, second;
    if (!expr_evaluate(expr->operands[0], variables, &first, error))
        return false;
    if (kind == EXPR_INDEX) {
        *value = axis_value(expr->symbol, variables, first);
        return true;
    }
    if (kind == EXPR_BITS || kind == EXPR_IS_WHOLE) {
        *value = kind == EXPR_BITS ? type_bits(first)
                                   : whole(!first.is_real || first.real == trunc(first.real));
        return true;
    }
    if (kind == EXPR_CHOOSE)
        return expr_evaluate(expr->operands[is_true(first) ? 1 : 2], variables, value, error);
    if (kind == EXPR_NEGATE)
        return arithmetic(expr, whole(0), first, value, error);
    if (kind == EXPR_NOT || kind == (is_true(first) ? EXPR_OR : EXPR_AND)) {
        *value = whole(is_true(first) != (kind == EXPR_NOT));
        return true;
    }
    return expr_evaluate(expr->operands[1], variables, &second, error) &&
           apply_binary(expr, first, second, value, error);
}

bool expr_integer(const Expr *expr, const Number *variables, int64_t *value, Error *error) {
    Number number;
    if (!expr_evaluate(expr, variables, &number, error))
        return false;
    *value = number.integer;
    return !number.is_real || fail_in(expr, "a fraction where a whole number is needed", error);
}

bool expr_test(const Expr *condition, const Number *variables, const Expr **unmet, Error *error) {
    *unmet = NULL;
    if (!condition)
        return true;
    if (condition->kind == EXPR_AND)
        return expr_test(condition->operands[0], variables, unmet, error) &&
               (*unmet || expr_test(condition->operands[1], variables, unmet, error));
    Number value;
    if (!expr_evaluate(condition, variables, &value, error))
        return false;
    *unmet = is_true(value) ? NULL : condition;
    return true;
}
