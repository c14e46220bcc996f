#include "export/traits.h"

#include "base/memory.h"
#include "export/runtime/find.h"
#include "ops/window.h"

#include <stdlib.h>

typedef struct {
    const char *op, *work[GFXTUNE_FEATURES], *exists;
} Rules;

#define PRODUCT_WORK {"rows", "columns", "depth", "products", "load_bytes"}
#define ON_EACH_AXIS(test)                                                                         \
    test("0") " && (!size[1] || " test("1") ") && (!size[2] || " test("2") ")"
#define IMAGES_FIT "max(n * max(size, out_size), c) < 2147483648 && "
#define FILTER_FITS(i) TRAVEL("filter", i) " >= 0"
#define WINDOW_FITS(i)                                                                             \
    TRAVEL("window", i)                                                                            \
    " >= 0 && max(pad[" i "], pad_end[" i "]) < 536870912 && pad[" i "] <= dilation[" i            \
    "] * (window[" i "] - 1) && (out_size_" i " - 1) * stride[" i "] - pad[" i "] < size[" i "]"

static const Rules rules[] = {
    {"gemm", PRODUCT_WORK,
     "lda >= (a_row_major ? k : m) && ldb >= (b_row_major ? n : k) && ldc >= (out_row_major ? n : "
     "m) && (batch == 1 || stride_c >= (out_row_major ? n : m)) && 4 * batch * m * n * k > 0"},
    {"conv", PRODUCT_WORK,
     IMAGES_FIT "c % groups == 0 && k % groups == 0 && max(c, k) * filter < 2147483648 "
                "&& " ON_EACH_AXIS(FILTER_FITS)},
    {"pool",
     {"n * out_size", "c", "window", "1", "min(align, c % 8 == 0 ? 16 : 1)"},
     IMAGES_FIT ON_EACH_AXIS(WINDOW_FITS)},
    {"contraction", PRODUCT_WORK, "max(m, max(n, k)) < 2147483648 && 4 * m * n * k > 0"},
};

static Expr *parse(const Op *op, const char *text) {
    Error error;
    Expr *expr = expr_parse(text, &op->scope, NULL, &error);
    if (!expr) {
        fprintf(stderr, "gfxtune: a bug in the traits of %s: %s\n", op->name, error.text);
        abort();
    }
    return expr;
}

static void prepare(OpTraits *traits, const Op *op, const Rules *own) {
    for (int i = 0; i < GFXTUNE_FEATURES; i++)
        traits->work[i] = parse(op, own->work[i]);
    char *exists = formatted("256 %% align == 0 && %s", own->exists);
    traits->exists = parse(op, exists);
    free(exists);
    for (const char *const *name = op->table->compiled; *name; name++)
        traits->signature[traits->signature_length++] = parse(op, *name);
    for (const Field *field = op->fields; field->name; field++)
        if (field->kind == FIELD_WORD || field->opt_in)
            traits->signature[traits->signature_length++] = parse(op, field->name);
}

const OpTraits *op_traits(const Op *op) {
    static OpTraits known[COUNT_OF(rules)];
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (!equal(rules[i].op, op->name))
            continue;
        if (!known[i].exists)
            prepare(&known[i], op, &rules[i]);
        return &known[i];
    }
    fprintf(stderr, "gfxtune: a bug: export/traits.c has no row for %s\n", op->name);
    abort();
}

// None fails on a problem that exists.
static void evaluate_all(Expr *const *exprs, int count, const Problem *problem, int64_t *values) {
    Error ignored;
    for (int i = 0; i < count; i++)
        if (!expr_integer(exprs[i], problem->values, &values[i], &ignored))
            values[i] = 1;
}

void problem_work(const Problem *problem, int64_t work[GFXTUNE_FEATURES]) {
    evaluate_all(op_traits(problem->op)->work, GFXTUNE_FEATURES, problem, work);
}

uint64_t problem_signature(const Problem *problem) {
    const OpTraits *traits = op_traits(problem->op);
    int64_t values[COUNT_OF(traits->signature)] = {0};
    evaluate_all(traits->signature, traits->signature_length, problem, values);
    return gfxtune_hash(values, traits->signature_length);
}
