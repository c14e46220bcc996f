#include "ops/op.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "ops/dtype.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

extern const OpTable gemm_table;

static const OpTable *const tables[] = {&gemm_table};

const Word input_dtypes[] = {
    {"f32", GFXTUNE_F32}, {"f16", GFXTUNE_F16}, {"bf16", GFXTUNE_BF16}, {0}};
const Word output_dtypes[] = {
    {"f32", GFXTUNE_F32}, {"f16", GFXTUNE_F16}, {"bf16", GFXTUNE_BF16}, {0}};

static const Definition common_definitions[] = {
    {"in_bytes", "dtype == f32 ? 4 : 2"},
    {"out_bytes", "out == f32 ? 4 : 2"},
    {0},
};

static Op ops[COUNT_OF(tables)];

static Expr *parse_built_in(const Op *op, const char *text) {
    Error error;
    Expr *expr = expr_parse(text, &op->scope, NULL, &error);
    if (!expr) {
        fprintf(stderr, "gfxtune: a bug in the field table of %s: %s\n", op->name, error.text);
        abort();
    }
    return expr;
}

static void define_all(Op *op, const Definition *definition) {
    for (; definition->name; definition++)
        scope_add(&op->scope, definition->name, SYMBOL_DEFINITION, 0,
                  parse_built_in(op, definition->expression));
}

static void prepare(Op *op, const OpTable *table) {
    *op = (Op){.name = table->name, .table = table, .fields = table->fields};
    for (const Field *field = op->fields; field->name; field++) {
        scope_add(&op->scope, field->name, SYMBOL_VARIABLE, op->field_count++, NULL);
        for (const Word *word = field->words; word && word->name; word++)
            if (!scope_find(&op->scope, word->name))
                scope_add(&op->scope, word->name, SYMBOL_CONSTANT, word->number, NULL);
    }
    define_all(op, common_definitions);
    define_all(op, table->definitions);
    for (int i = 0; i < op->field_count; i++)
        if (op->fields[i].fallback)
            op->fallbacks[i] = parse_built_in(op, op->fields[i].fallback);
}

static void prepare_all(void) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        prepare(&ops[i], tables[i]);
}

const Op *op_at(size_t index) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_all);
    return index < COUNT_OF(ops) ? &ops[index] : NULL;
}

const Op *op_find(const char *name, Error *error) {
    const char *names[COUNT_OF(tables) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        names[i] = tables[i]->name;
    int index = choose_word(name, names, "operation", error);
    return index < 0 ? NULL : op_at((size_t)index);
}

int op_field(const Op *op, const char *name, Error *error) {
    for (int i = 0; i < op->field_count; i++)
        if (equal(op->fields[i].name, name))
            return i;
    if (error) {
        Suggestion suggestion = {.given = name};
        for (int i = 0; i < op->field_count; i++)
            suggestion_offer(&suggestion, op->fields[i].name);
        suggestion_refuse(&suggestion, "field", error);
    }
    return -1;
}

const char *word_name(const Word *words, int64_t number) {
    while (words->name && words->number != number)
        words++;
    return words->name;
}
