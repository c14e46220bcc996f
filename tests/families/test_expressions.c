#include "tests/support/unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "expr/expr.h"

#include <stdlib.h>

static Scope scope;
static Error error;
static const Number variables[] = {{.integer = 7}, {.integer = -2}, {.is_real = true, .real = 0.5}};

static Expr *parsed(const char *text) {
    Expr *expr = expr_parse(text, &scope, NULL, &error);
    assert_succeeds(expr != NULL, &error);
    return expr;
}

static int open_scope(void **state) {
    (void)state;
    scope_add(&scope, "m", SYMBOL_VARIABLE, 0, NULL);
    scope_add(&scope, "n", SYMBOL_VARIABLE, 1, NULL);
    scope_add(&scope, "alpha", SYMBOL_VARIABLE, 2, NULL);
    scope_add(&scope, "f16", SYMBOL_CONSTANT, 3, NULL);
    scope_add(&scope, "both", SYMBOL_DEFINITION, 0, parsed("m + n"));
    return 0;
}

static int close_scope(void **state) {
    (void)state;
    scope_free(&scope);
    return 0;
}

static bool evaluate(const char *text, int64_t *value) {
    Expr *expr = parsed(text);
    bool ok = expr_integer(expr, variables, value, &error);
    expr_free(expr);
    return ok;
}

static int64_t value_of(const char *text) {
    int64_t value = 0;
    assert_succeeds(evaluate(text, &value), &error);
    return value;
}

static char *printed(const char *text) {
    Text out = {0};
    Expr *expr = parsed(text);
    expr_print(expr, &out);
    expr_free(expr);
    return text_take(&out);
}

TEST(values_are_those_of_c) {
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        {"2 + 3 * 4", 14},
        {"(2 + 3) * 4", 20},
        {"10 - 4 - 3", 3},
        {"64 / 4 / 2", 8},
        {"17 % 5 * 2", 4},
        {"m / n", -3},
        {"-m % 4", -3},
        {"- -m", 7},
        {"!0 + 1", 2},
        {"!m == 1", 0},
        {"3 > 2 > 1", 0},
        {"2 == 2 < 3", 0},
        {"1 + 2 <= 3", 1},
        {"m >= 8 != 1", 1},
        {"1 || 0 && 0", 1},
        {"m && n", 1},
        {"0 || 1 ? 5 : 6", 5},
        {"1 ? 2 : 0 ? 3 : 4", 2},
        {"010", 10},
        {"2 * both", 10},
        {"f16", 3},
        {"min(m, n)", -2},
        {"max(m, n)", 7},
        {"ceil_div(m, 2)", 4},
        {"ceil_div(8, 2)", 4},
        {"ceil_div(-m, 2)", -3},
        {"round_up(m, 4)", 8},
        {"alpha * 2 == 1", 1},
        {"alpha < 1e-1", 0},
        {"0 && 1 / 0", 0},
        {"1 || 1 / 0", 1},
        {"m ? 1 : 1 / 0", 1},
        {" m\t*\nn ", -14},
        {"9007199254740993 > 9007199254740992", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(value_of(cases[i].text) == cases[i].value ? "right" : cases[i].text,
                            "right");
}

TEST(what_c_leaves_undefined_is_an_error) {
    static const char *const cases[][2] = {
        {"9223372036854775807 + 1", "overflow"},
        {"n - 9223372036854775807", "overflow"},
        {"4294967296 * 4294967296", "overflow"},
        {"-(-9223372036854775807 - 1)", "overflow"},
        {"(-9223372036854775807 - 1) / -1", "overflow"},
        {"(-9223372036854775807 - 1) % -1", "overflow"},
        {"round_up(9223372036854775807, 2)", "overflow"},
        {"1e308 * 10 > 0", "overflow"},
        {"1 + m / (n + 2)", "division by zero in m / (n + 2)"},
        {"m % 0", "division by zero"},
        {"ceil_div(m, 0)", "division by zero"},
        {"m * alpha", "a fraction"},
        {"m % alpha", "a fraction"},
    };
    int64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(evaluate(cases[i][0], &value), &error, cases[i][1]);
}

TEST(a_mistake_has_a_cause_and_an_offset) {
    static const struct {
        const char *text, *cause;
        size_t offset;
    } cases[] = {
        {"", "at the end", 0},
        {"m + * n", "before '* n'", 4},
        {"m n", "expected an operator", 2},
        {"m & n", "expected an operator", 2},
        {"m); exit(1", "expected an operator", 1},
        {"m ? 1", "expected ':'", 5},
        {"1 + alhpa", "did you mean 'alpha'?", 4},
        {"1 + mni(1, 2)", "did you mean 'min'?", 4},
        {"min(1)", "expected ','", 5},
        {"min(1, 2, 3)", "expected ')'", 8},
        {"0x10", "not a whole decimal number", 0},
        {"1.2.3", "not a finite decimal number", 0},
        {"9223372036854775808", "too large", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t offset = SIZE_MAX;
        assert_refused(expr_parse(cases[i].text, &scope, &offset, &error), &error, cases[i].cause);
        assert_int_equal(offset, cases[i].offset);
    }
}

TEST(size_and_depth_are_bounded) {
    char text[8000] = {0};
    memset(text, '(', 1000);
    assert_refused(expr_parse(text, &scope, NULL, &error), &error, "nested");
    memset(text, '-', 1000);
    assert_refused(expr_parse(text, &scope, NULL, &error), &error, "nested");
    memset(text, ' ', sizeof text - 1);
    assert_refused(expr_parse(text, &scope, NULL, &error), &error, "at most");
}

TEST(printing_keeps_only_the_brackets_that_matter) {
    static const char *const cases[][2] = {
        {"((m)+(n*2))", "m + n * 2"}, {"m-(n-1)", "m - (n - 1)"},
        {"(m-n)-1", "m - n - 1"},     {"- -m", "-(-m)"},
        {"m/2.00", "m / 2.0"},        {"(m?1:2)?3:(n?4:5)", "(m ? 1 : 2) ? 3 : n ? 4 : 5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = printed(cases[i][0]);
        assert_string_equal(text, cases[i][1]);
        free(text);
    }
}

static void add_random(Text *text, int depth, uint64_t *seed) {
    static const char *const leaves[] = {"m", "n", "both", "f16", "0", "1", "5"};
    static const char *const forms[] = {
        "(@+@)",  "(@-@)",  "(@*@)",  "(@/@)", "(@%@)", "(@<@)",   "(@>=@)",   "(@==@)",
        "(@!=@)", "(@&&@)", "(@||@)", "(-@)",  "(!@)",  "(@?@:@)", "min(@,@)", "ceil_div(@,@)"};
    const char *form = depth ? forms[random_next(seed) % COUNT_OF(forms)]
                             : leaves[random_next(seed) % COUNT_OF(leaves)];
    for (; *form; form++) {
        if (*form == '@')
            add_random(text, (int)(random_next(seed) % (uint64_t)depth), seed);
        else
            text_add_bytes(text, form, 1);
    }
}

TEST(random_trees_survive_printing_and_parsing) {
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        Text bracketed = {0};
        add_random(&bracketed, 6, &seed);
        char *once = printed(bracketed.data), *twice = printed(once);
        assert_string_equal(once, twice);
        int64_t before = 0, after = 0;
        assert_int_equal(evaluate(bracketed.data, &before), evaluate(once, &after));
        assert_int_equal(before, after);
        free(once);
        free(twice);
        text_free(&bracketed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_those_of_c),
        cmocka_unit_test(what_c_leaves_undefined_is_an_error),
        cmocka_unit_test(a_mistake_has_a_cause_and_an_offset),
        cmocka_unit_test(size_and_depth_are_bounded),
        cmocka_unit_test(printing_keeps_only_the_brackets_that_matter),
        cmocka_unit_test(random_trees_survive_printing_and_parsing),
    };
    return cmocka_run_group_tests(tests, open_scope, close_scope);
}
