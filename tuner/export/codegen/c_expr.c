#include "export/codegen/c_expr.h"

#include "expr/tree.h"
#include "family/family.h"

#include <inttypes.h>

static const char *const checked_functions[EXPR_KIND_COUNT] = {
    [EXPR_ADD] = "add(s, ",
    [EXPR_SUBTRACT] = "subtract(s, ",
    [EXPR_NEGATE] = "subtract(s, 0, ",
    [EXPR_MULTIPLY] = "multiply(s, ",
    [EXPR_DIVIDE] = "divide(s, ",
    [EXPR_REMAINDER] = "remainder(s, ",
    [EXPR_CEIL_DIV] = "divide_up(s, ",
    [EXPR_ROUND_UP] = "multiple(s, ",
    [EXPR_MIN] = "least(",
    [EXPR_MAX] = "most(",
    [EXPR_BITS] = "type_bits(",
    [EXPR_HAS_BIT] = "has_bit(",
    [EXPR_IS_WHOLE] = "is_whole((double)",
};

static bool is_test(const Expr *expr) {
    return (expr->kind >= EXPR_OR && expr->kind <= EXPR_GREATER) || expr->kind == EXPR_NOT;
}

static bool is_real_symbol(const Op *op, const Symbol *symbol) {
    if (symbol->kind == SYMBOL_DEFINITION)
        return c_is_real(op, symbol->definition);
    int field = op_field(op, symbol->name, NULL);
    return field >= 0 && op->fields[field].kind == FIELD_REAL;
}

bool c_is_real(const Op *op, const Expr *expr) {
    if (!expr || is_test(expr) || expr->kind == EXPR_INDEX || expr->kind == EXPR_IS_WHOLE)
        return false;
    if (expr->kind == EXPR_SYMBOL)
        return is_real_symbol(op, expr->symbol);
    return expr->number.is_real ||
           (expr->kind != EXPR_CHOOSE && c_is_real(op, expr->operands[0])) ||
           c_is_real(op, expr->operands[1]) || c_is_real(op, expr->operands[2]);
}

// Leaves the call open.
static void call_on_axes(const CPrinter *printer, const char *function, const Symbol *symbol) {
    text_printf(printer->out, "gfxtune_%s(s, %" PRId64 ", %d", function, symbol->value,
                symbol->most_axes);
}

static void print_definition(const CPrinter *printer, const Symbol *symbol) {
    int place = op_definition_place(printer->op, symbol);
    if (place < 0)
        text_printf(printer->out, "%s_let_%s(s, parameters)", printer->family, symbol->name);
    else if ((size_t)place < printer->derived && !is_real_symbol(printer->op, symbol))
        text_printf(printer->out, "s->derived[%d]", place);
    else
        c_value(printer, symbol->definition);
}

static void print_symbol(const CPrinter *printer, const Symbol *symbol) {
    Text *out = printer->out;
    if (symbol->kind == SYMBOL_DEFINITION) {
        print_definition(printer, symbol);
    } else if (symbol->kind == SYMBOL_AXES) {
        call_on_axes(printer, "volume", symbol);
        text_add(out, ")");
    } else if (symbol->kind == SYMBOL_CONSTANT) {
        text_add(out, "GFXTUNE_");
        text_add_capitals(out, symbol->name);
    } else if (symbol->kind == SYMBOL_COUNTER) {
        text_add(out, printer->family ? "0" : "axis");
    } else if (symbol->value >= FIRST_PARAMETER) {
        text_printf(out, "parameters[%" PRId64 "]", symbol->value - FIRST_PARAMETER);
    } else if (symbol->value >= VARIABLE_CU_COUNT) {
        text_printf(out, "s->traits[%" PRId64 "]", symbol->value - VARIABLE_CU_COUNT);
    } else {
        text_printf(out,
                    is_real_symbol(printer->op, symbol) ? "gfxtune_real_of(s->slots[%" PRId64 "])"
                                                        : "s->slots[%" PRId64 "]",
                    symbol->value);
    }
}

// Compilers warn when a test is compared, or mixed with other types.
static void print_operand(const CPrinter *printer, const Expr *expr, bool as_real) {
    if (as_real || is_test(expr))
        text_add(printer->out, as_real ? "(double)" : "(int64_t)");
    c_value(printer, expr);
}

static void print_infix(const CPrinter *printer, const Expr *expr, const char *spelling) {
    bool logical = expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    bool real =
        c_is_real(printer->op, expr->operands[0]) || c_is_real(printer->op, expr->operands[1]);
    for (int i = 0; i < 2; i++) {
        text_printf(printer->out, i ? " %s " : "(", spelling);
        if (logical)
            c_truth(printer, expr->operands[i]);
        else
            print_operand(printer, expr->operands[i], real);
    }
    text_add(printer->out, ")");
}

static void print_choice(const CPrinter *printer, Expr *const operands[3], bool real) {
    text_add(printer->out, "(");
    c_truth(printer, operands[0]);
    for (int i = 1; i < 3; i++) {
        text_add(printer->out, i == 1 ? " ? " : " : ");
        print_operand(printer, operands[i], real);
    }
    text_add(printer->out, ")");
}

static void print_real_arithmetic(const CPrinter *printer, const Expr *expr) {
    if (expr->kind == EXPR_MIN || expr->kind == EXPR_MAX) {
        Expr test = *expr;
        test.kind = expr->kind == EXPR_MIN ? EXPR_LESS : EXPR_GREATER;
        print_choice(printer, (Expr *[]){&test, expr->operands[0], expr->operands[1]}, true);
    } else if (expr->kind == EXPR_NEGATE) {
        text_add(printer->out, "(-");
        print_operand(printer, expr->operands[0], true);
        text_add(printer->out, ")");
    } else if (expr->kind >= EXPR_ADD && expr->kind <= EXPR_DIVIDE) {
        text_add(printer->out, "gfxtune_finite(s, ");
        print_infix(printer, expr, expr_operators[expr->kind].spelling);
        text_add(printer->out, ")");
    } else {
        text_add(printer->out, "gfxtune_not_whole(s)");
    }
}

static void print_call(const CPrinter *printer, const Expr *expr) {
    if (expr->kind == EXPR_AXES) {
        call_on_axes(printer, "axis_count", expr->operands[0]->symbol);
    } else if (expr->kind == EXPR_INDEX) {
        call_on_axes(printer, "axis", expr->symbol);
        text_add(printer->out, ", ");
        c_integer(printer, c_is_real(printer->op, expr->operands[0]) ? NULL : expr->operands[0],
                  -1);
    } else {
        text_printf(printer->out, "gfxtune_%s", checked_functions[expr->kind]);
        for (int i = 0; i < expr_operators[expr->kind].operands; i++) {
            text_add(printer->out, i ? ", " : "");
            c_value(printer, expr->operands[i]);
        }
    }
    text_add(printer->out, ")");
}

void c_value(const CPrinter *printer, const Expr *expr) {
    if (expr->kind == EXPR_NUMBER) {
        expr_print(expr, printer->out);
    } else if (expr->kind == EXPR_SYMBOL) {
        print_symbol(printer, expr->symbol);
    } else if (expr->kind == EXPR_CHOOSE) {
        print_choice(printer, expr->operands, c_is_real(printer->op, expr));
    } else if (expr->kind == EXPR_NOT) {
        text_add(printer->out, "(!");
        c_truth(printer, expr->operands[0]);
        text_add(printer->out, ")");
    } else if (is_test(expr)) {
        print_infix(printer, expr, expr_operators[expr->kind].spelling);
    } else if (c_is_real(printer->op, expr)) {
        print_real_arithmetic(printer, expr);
    } else {
        print_call(printer, expr);
    }
}

void c_integer(const CPrinter *printer, const Expr *expr, int64_t otherwise) {
    if (!expr)
        text_printf(printer->out, "%" PRId64, otherwise);
    else if (c_is_real(printer->op, expr))
        text_add(printer->out, "gfxtune_not_whole(s)");
    else
        c_value(printer, expr);
}

void c_truth(const CPrinter *printer, const Expr *expr) {
    text_add(printer->out, is_test(expr) ? "" : "(");
    c_value(printer, expr);
    text_add(printer->out, is_test(expr) ? "" : " != 0)");
}
