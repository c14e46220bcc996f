#include "ops/rules.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const ParsedRule *parsed, const Number *variables) {
    int64_t values[MAX_RULE_OPERANDS] = {0};
    Error ignored;
    for (int i = 0; i < parsed->term_count; i++)
        if (!expr_integer(parsed->terms[i], variables, &values[i], &ignored))
            return false;
    return parsed->rule->predicate ? parsed->rule->predicate(values, parsed->term_count)
                                   : values[0] != 0;
}

static void add_value(Text *message, const char *expression, const Op *op,
                      const Number *variables) {
    Error ignored;
    int64_t value = 0;
    Expr *expr = expr_parse(expression, &op->scope, NULL, &ignored);
    if (expr && expr_integer(expr, variables, &value, &ignored))
        text_printf(message, "%" PRId64, value);
    else
        text_add(message, "more than 2^63");
    expr_free(expr);
}

static void explain(Text *message, const ValidityRule *rule, const Op *op,
                    const Number *variables) {
    for (const char *at = rule->message; *at;) {
        size_t length = strcspn(at, *at == '{' ? "}" : "{");
        if (*at == '{') {
            char *expression = formatted("%.*s", (int)length++ - 1, at + 1);
            add_value(message, expression, op, variables);
            free(expression);
        } else {
            text_add_bytes(message, at, length);
        }
        at += length;
    }
}

const ValidityRule *find_broken_rule(const Op *op, const Number values[MAX_SLOTS], Text *message) {
    Number variables[MAX_SLOTS];
    memcpy(variables, values, sizeof variables);
    for (const ParsedRule *parsed = op->rules; parsed < op->rules + op->rule_count; parsed++) {
        int64_t count = 1;
        Error ignored;
        if (parsed->axis_count)
            expr_integer(parsed->axis_count, variables, &count, &ignored);
        for (int64_t axis = 0; axis < count; axis++) {
            variables[AXIS_SLOT] = whole(axis);
            if (!holds(parsed, variables)) {
                explain(message, parsed->rule, op, variables);
                return parsed->rule;
            }
        }
    }
    return NULL;
}
