#include "ops/epilogue.h"

#include "expr/expr.h"

#include <float.h>
#include <pthread.h>

const char *const operand_names[OPERAND_COUNT] = {"bias", "d0", "d1", "d2", "d3"};

static Scope epilogue_scope = {.for_epilogues = true}, gate_scope = {.for_epilogues = true};

static void fill_scopes(void) {
    scope_add(&epilogue_scope, "acc", SYMBOL_VARIABLE, 0, NULL);
    for (int i = 0; i < OPERAND_COUNT; i++)
        scope_add(&epilogue_scope, operand_names[i], SYMBOL_VARIABLE, 0, NULL);
    scope_add(&gate_scope, "g", SYMBOL_VARIABLE, 0, NULL);
    scope_add(&gate_scope, "u", SYMBOL_VARIABLE, 0, NULL);
}

static Expr *parse(const char *text, const Scope *scope, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_scopes);
    size_t offset = 0;
    Expr *tree = expr_parse(text, scope, &offset, error);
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

static bool check(const Expr *tree, const Scope *scope, const Text *canonical, Error *error) {
    if (expr_largest_number(tree) > FLT_MAX)
        return fail(error, EXIT_USAGE, "it holds a number outside the range of f32");
    if (canonical->length >= EPILOGUE_SIZE)
        return fail(error, EXIT_USAGE, "it is longer than %d characters", EPILOGUE_SIZE - 1);
    // The canonical text is what is read from now on, and it has brackets that `--x` had not.
    Expr *again = expr_parse(canonical->data, scope, NULL, error);
    bool parses = again != NULL;
    expr_free(again);
    return parses;
}

// `used` gets a bit for each of the scope's names. Those of `needed` must be among them.
static bool canonicalise(const char *text, const Scope *scope, unsigned needed, const char *needs,
                         char canonical[EPILOGUE_SIZE], unsigned *used, Error *error) {
    Expr *tree = parse(text, scope, error);
    if (!tree)
        return false;
    *used = 0;
    for (size_t i = 0; i < scope->count; i++)
        *used |= (unsigned)expr_uses(tree, scope->symbols[i]) << i;
    Text printed = {0};
    expr_print_compact(tree, &printed);
    bool ok = ((*used & needed) == needed || fail(error, EXIT_USAGE, "it must use %s", needs)) &&
              check(tree, scope, &printed, error);
    if (ok)
        copy_string(canonical, EPILOGUE_SIZE, equal(printed.data, "acc") ? "" : printed.data);
    text_free(&printed);
    expr_free(tree);
    return ok;
}

bool epilogue_parse(const char *text, char canonical[EPILOGUE_SIZE], unsigned *operands_used,
                    Error *error) {
    unsigned used = 0;
    if (!canonicalise(text, &epilogue_scope, 1, "acc, the product", canonical, &used, error))
        return false;
    *operands_used = used >> 1;
    return true;
}

bool gate_parse(const char *text, char canonical[EPILOGUE_SIZE], Error *error) {
    unsigned used = 0;
    canonical[0] = '\0';
    return equal(text, "none") ||
           canonicalise(text, &gate_scope, 3, "both g and u", canonical, &used, error);
}

static void print_calls(const char *canonical, const Scope *scope, Text *out) {
    Error ignored;
    Expr *tree = parse(canonical, scope, &ignored);
    if (tree)
        expr_print_calls(tree, out);
    expr_free(tree);
}

void epilogue_print_calls(const char *canonical, Text *out) {
    print_calls(canonical, &epilogue_scope, out);
}

void gate_print_calls(const char *canonical, Text *out) {
    print_calls(canonical, &gate_scope, out);
}
