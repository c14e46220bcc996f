#include "ops/op.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "ops/dtype.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

extern const OpTable gemm_table, conv_table, pool_table, contraction_table;

static const OpTable *const tables[] = {&gemm_table, &conv_table, &pool_table, &contraction_table};

#define INPUT_DTYPES                                                                               \
    {"f64", GFXTUNE_F64}, {"f32", GFXTUNE_F32}, {"f16", GFXTUNE_F16}, {"bf16", GFXTUNE_BF16},      \
        {"f8", GFXTUNE_F8}, {                                                                      \
        "i8", GFXTUNE_I8                                                                           \
    }

const Word input_dtypes[] = {INPUT_DTYPES, {0}};
const Word output_dtypes[] = {INPUT_DTYPES, {"i32", GFXTUNE_I32}, {0}};

#define BYTES_OF(type)                                                                             \
    type " == f64 ? 8 : " type " == f16 || " type " == bf16 ? 2 : " type " == f8 || " type         \
         " == i8 ? 1 : 4"

static const Definition common_definitions[] = {
    {"in_bytes", BYTES_OF("dtype")},
    {"out_bytes", BYTES_OF("out")},
    {"sum_bytes", "dtype == f64 ? 8 : 4"},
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
                  parse_built_in(op, definition->expression))
            ->may_be_hidden = true;
}

static void declare_field(Op *op, const Field *field) {
    int slot = op->slots[op->field_count++];
    bool has_axes = field->kind == FIELD_AXES;
    op->slots[op->field_count] = slot + (has_axes ? field->most_axes : 1);
    scope_add(&op->scope, field->name, has_axes ? SYMBOL_AXES : SYMBOL_VARIABLE, slot, NULL)
        ->most_axes = field->most_axes;
    for (const Word *word = field->words; word && word->name; word++) {
        const char *name = word->symbol ? word->symbol : word->name;
        if (!scope_find(&op->scope, name))
            scope_add(&op->scope, name, SYMBOL_CONSTANT, word->number, NULL);
    }
}

static void prepare(Op *op, const OpTable *table) {
    *op = (Op){.name = table->name, .table = table, .fields = table->fields};
    for (const Field *field = op->fields; field->name; field++)
        declare_field(op, field);
    define_all(op, common_definitions);
    define_all(op, table->definitions);
    scope_add(&op->scope, "axis", SYMBOL_COUNTER, AXIS_SLOT, NULL);
    for (int i = 0; i < op->field_count; i++) {
        if (op->fields[i].fallback)
            op->fallbacks[i] = parse_built_in(op, op->fields[i].fallback);
        if (op->fields[i].axis_count)
            op->axis_counts[i] = parse_built_in(op, op->fields[i].axis_count);
    }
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
