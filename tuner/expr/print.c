#include "base/number.h"
#include "expr/tree.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Text *out;
    bool compact;
} Printer;

static void print_node(const Printer *printer, const Expr *expr, int precedence);

static void print_number(const Printer *printer, Number number) {
    if (!number.is_real) {
        text_printf(printer->out, "%" PRId64, number.integer);
        return;
    }
    size_t start = printer->out->length;
    text_add_real(printer->out, number.real);
    if (!printer->compact && !strpbrk(printer->out->data + start, ".e"))
        text_add(printer->out, ".0");
}

static void print_operation(const Printer *printer, const Expr *expr) {
    const Operator *operator_ = &expr_operators[expr->kind];
    Text *out = printer->out;
    int own = operator_->precedence;
    const char *space = printer->compact ? "" : " ";
    if (operator_->form == FORM_CALL) {
        text_add(out, operator_->spelling);
        for (int i = 0; i < operator_->operands; i++) {
            text_add(out, i ? "," : "(");
            text_add(out, i ? space : "");
            print_node(printer, expr->operands[i], 0);
        }
        text_add(out, ")");
    } else if (operator_->form == FORM_PREFIX) {
        text_add(out, operator_->spelling);
        print_node(printer, expr->operands[0], own + 1);
    } else if (operator_->form == FORM_CHOICE) {
        print_node(printer, expr->operands[0], own + 1);
        text_add(out, " ? ");
        print_node(printer, expr->operands[1], own + 1);
        text_add(out, " : ");
        print_node(printer, expr->operands[2], own);
    } else {
        print_node(printer, expr->operands[0], own);
        text_add(out, space);
        text_add(out, operator_->spelling);
        text_add(out, space);
        print_node(printer, expr->operands[1], own + 1);
    }
}

// Brackets the node unless it binds at least as tightly as `precedence`.
static void print_node(const Printer *printer, const Expr *expr, int precedence) {
    if (expr->kind == EXPR_NUMBER) {
        print_number(printer, expr->number);
    } else if (expr->kind == EXPR_SYMBOL) {
        text_add(printer->out, expr->symbol->name);
    } else if (expr->kind == EXPR_INDEX) {
        text_printf(printer->out, "%s[", expr->symbol->name);
        print_node(printer, expr->operands[0], 0);
        text_add(printer->out, "]");
    } else {
        bool brackets = expr_operators[expr->kind].precedence < precedence;
        text_add(printer->out, brackets ? "(" : "");
        print_operation(printer, expr);
        text_add(printer->out, brackets ? ")" : "");
    }
}

void expr_print(const Expr *expr, Text *out) {
    print_node(&(Printer){.out = out}, expr, 0);
}

void expr_print_compact(const Expr *expr, Text *out) {
    print_node(&(Printer){.out = out, .compact = true}, expr, 0);
}

void expr_print_calls(const Expr *expr, Text *out) {
    const Operator *operator_ = &expr_operators[expr->kind];
    if (operator_->form == FORM_LEAF) {
        text_add(out, expr->kind == EXPR_NUMBER ? "f(number)(" : "(");
        expr_print(expr, out);
    } else {
        text_printf(out, "f(%s)(", operator_->epilogue_name);
    }
    for (int i = 0; i < operator_->operands; i++) {
        text_add(out, i ? ", " : "");
        expr_print_calls(expr->operands[i], out);
    }
    text_add(out, ")");
}
