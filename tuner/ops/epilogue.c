#include "ops/epilogue.h"

#include "expr/expr.h"

#include <float.h>
#include <pthread.h>

const char *const operand_names[OPERAND_COUNT] = {"bias", "d0", "d1", "d2", "d3"};

static Scope scope = {.for_epilogues = true};

static void fill_scope(void) {
    scope_add(&scope, "acc", SYMBOL_VARIABLE, 0, NULL);
    for (int i = 0; i < OPERAND_COUNT; i++)
        scope_add(&scope, operand_names[i], SYMBOL_VARIABLE, 0, NULL);
}

static Expr *parse(const char *text, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_scope);
    size_t offset = 0;
    Expr *tree = expr_parse(text, &scope, &offset, error);
    if (!tree)
        error_prefix(error, "at position %zu", offset + 1);
    return tree;
}

// 63 bits of FNV-1a.
int64_t epilogue_hash(const char *canonical) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (const char *at = canonical; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3U;
    return canonical[0] ? (int64_t)(hash >> 1) : 0;
}

static bool check(const Expr *tree, const Text *canonical, Error *error) {
    if (!expr_uses(tree, scope_find(&scope, "acc")))
        return fail(error, EXIT_USAGE, "it must use acc, the product");
    if (expr_largest_number(tree) > FLT_MAX)
        return fail(error, EXIT_USAGE, "it holds a number outside the range of f32");
    if (canonical->length >= EPILOGUE_SIZE)
        return fail(error, EXIT_USAGE, "it is longer than %d characters", EPILOGUE_SIZE - 1);
    // The canonical text is what is read from now on, and it has brackets that `--x` had not.
    Expr *again = expr_parse(canonical->data, &scope, NULL, error);
    bool parses = again != NULL;
    expr_free(again);
    return parses;
}

bool epilogue_parse(const char *text, char canonical[EPILOGUE_SIZE], unsigned *operands_used,
                    Error *error) {
    Expr *tree = parse(text, error);
    if (!tree)
        return false;
    Text printed = {0};
    expr_print_compact(tree, &printed);
    bool ok = check(tree, &printed, error);
    if (ok) {
        copy_string(canonical, EPILOGUE_SIZE, equal(printed.data, "acc") ? "" : printed.data);
        *operands_used = 0;
        for (int i = 0; i < OPERAND_COUNT; i++)
            *operands_used |= (unsigned)expr_uses(tree, scope_find(&scope, operand_names[i])) << i;
    }
    text_free(&printed);
    expr_free(tree);
    return ok;
}

void epilogue_print_calls(const char *canonical, Text *out) {
    Error ignored;
    Expr *tree = parse(canonical, &ignored);
    if (tree)
        expr_print_calls(tree, out);
    expr_free(tree);
}
