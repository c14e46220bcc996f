#include "ops/op.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "ops/dtype.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Generated from operations/. Ends with NULL.
extern const OpTable *const operations[];

const Word input_dtypes[] = {INPUT_WORDS, {0}};
const Word output_dtypes[] = {INPUT_WORDS, {"i32", GFXTUNE_I32}, {0}};

static const Definition common_definitions[] = {
    {"in_bytes", "ceil_div(bits(dtype), 8)"},
    {"out_bytes", "bits(out) / 8"},
    {"sum_bytes", "dtype == f64 ? 8 : 4"},
    {0},
};

static const ValidityRule common_rules[] = {
    {"out", "bits(dtype) <= 8 || out == dtype || out == f32", "must be f32 or the same as dtype"},
    {"out", "dtype != i8 || out != f64 && out != f8", "must be i32, i8, f16, bf16 or f32"},
    {"out", "dtype == i8 || bits(dtype) > 8 || out != f64 && out != i8 && out != i32",
     "must be f8, f16, bf16 or f32"},
    {"align", "256 % align == 0", "must be a power of two up to 256"},
    {0},
};

static Op *ops;
static size_t op_count;

// NULL for no text.
static Expr *parse_built_in(const Op *op, const char *text) {
    Error error;
    Expr *expr = text ? expr_parse(text, &op->scope, NULL, &error) : NULL;
    if (text && !expr) {
        fprintf(stderr, "gfxtune: a bug in the tables of %s: %s\n", op->name, error.text);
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
    assert(op->field_count < MAX_FIELDS);
    int slot = op->slots[op->field_count++];
    bool has_axes = field->kind == FIELD_AXES;
    op->slots[op->field_count] = slot + (has_axes ? field->most_axes : 1);
    Symbol *symbol =
        scope_add(&op->scope, field->name, has_axes ? SYMBOL_AXES : SYMBOL_VARIABLE, slot, NULL);
    symbol->most_axes = field->most_axes;
    symbol->may_be_hidden = field->is_new;
    for (const Word *word = field->words; word && word->name; word++) {
        const char *name = word->symbol ? word->symbol : word->name;
        if (!scope_find(&op->scope, name))
            scope_add(&op->scope, name, SYMBOL_CONSTANT, word->number, NULL)->may_be_hidden =
                field->is_new || word->is_new;
    }
}

static void add_rules(Op *op, const ValidityRule *rule) {
    for (; rule->field; rule++) {
        ParsedRule *parsed = APPEND(op->rules, op->rule_count);
        *parsed = (ParsedRule){rule, parse_built_in(op, rule->axis_count)};
        if (!rule->predicate)
            parsed->terms[parsed->term_count++] = parse_built_in(op, rule->condition);
        for (int i = 0; i < MAX_RULE_OPERANDS && rule->operands[i]; i++)
            parsed->terms[parsed->term_count++] = parse_built_in(op, rule->operands[i]);
    }
}

static void add_source(Op *op, ArgumentSource source) {
    assert(op->argument_count < MAX_ARGUMENTS);
    op->arguments[op->argument_count++] = source;
}

// A tensor hides a field of its name.
static void add_argument(Op *op, const char *name) {
    int tensor = 0, field = op_field(op, name, NULL);
    while (tensor < op->tensor_count && !equal(op->table->tensors[tensor].name, name))
        tensor++;
    if (tensor < op->tensor_count) {
        add_source(op, (ArgumentSource){FROM_TENSOR, tensor, name});
    } else if (equal(name, "workspace")) {
        add_source(op, (ArgumentSource){FROM_WORKSPACE, 0, name});
    } else if (field >= 0) {
        for (int slot = op->slots[field]; slot < op->slots[field + 1]; slot++)
            add_source(op, (ArgumentSource){FROM_SLOT, slot, name});
    } else {
        int place = op_definition_place(op, scope_find(&op->scope, name));
        assert(place >= 0);
        add_source(op, (ArgumentSource){FROM_DEFINITION, place, name});
    }
}

static void add_tensors(Op *op) {
    for (const TensorRow *row = op->table->tensors; row->name; row++) {
        assert(op->tensor_count < MAX_TENSORS);
        op->tensor_dtypes[op->tensor_count] = parse_built_in(op, row->dtype);
        op->tensor_uses[op->tensor_count++] = parse_built_in(op, row->used);
    }
    for (const char *const *name = op->table->arguments; *name; name++)
        add_argument(op, *name);
}

static void add_to_signature(Op *op, const char *name) {
    assert(op->signature_length < (int)COUNT_OF(op->signature));
    op->signature[op->signature_length++] = parse_built_in(op, name);
}

static void add_chooser_inputs(Op *op) {
    const OpTable *table = op->table;
    for (int i = 0; i < WORK_SIZES; i++)
        op->work[i] = parse_built_in(op, table->work[i]);
    for (int i = 0; i < MAX_SPECIAL_CASES && table->special_cases[i]; i++)
        op->special_cases[op->special_case_count++] = parse_built_in(op, table->special_cases[i]);
    // Each of these has a bit among a problem's features.
    assert(op->slots[op->field_count] + op->special_case_count <= 64);
    for (const char *const *name = table->compiled; *name; name++)
        add_to_signature(op, *name);
    for (const Field *field = op->fields; field->name; field++)
        if (field->kind == FIELD_WORD || field->opt_in)
            add_to_signature(op, field->name);
}

static void prepare(Op *op) {
    for (const Field *field = op->fields; field->name; field++)
        declare_field(op, field);
    define_all(op, common_definitions);
    define_all(op, op->table->definitions);
    scope_add(&op->scope, "axis", SYMBOL_COUNTER, AXIS_SLOT, NULL);
    for (int i = 0; i < op->field_count; i++) {
        op->fallbacks[i] = parse_built_in(op, op->fields[i].fallback);
        op->axis_counts[i] = parse_built_in(op, op->fields[i].axis_count);
    }
    add_rules(op, common_rules);
    add_rules(op, op->table->rules);
    add_tensors(op);
    add_chooser_inputs(op);
}

static int compare_ranks(const void *left, const void *right) {
    const OpTable *a = ((const Op *)left)->table, *b = ((const Op *)right)->table;
    if (a->rank && b->rank)
        return a->rank - b->rank;
    return a->rank || b->rank ? b->rank - a->rank : strcmp(a->name, b->name);
}

static void prepare_all(void) {
    for (const OpTable *const *table = operations; *table; table++)
        *APPEND(ops, op_count) =
            (Op){.name = (*table)->name, .table = *table, .fields = (*table)->fields};
    assert(ops);
    qsort(ops, op_count, sizeof *ops, compare_ranks);
    for (size_t i = 0; i < op_count; i++)
        prepare(&ops[i]);
}

const Op *op_at(size_t index) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_all);
    return index < op_count ? &ops[index] : NULL;
}

const Op *op_find(const char *name, Error *error) {
    for (size_t i = 0; op_at(i); i++)
        if (equal(ops[i].name, name))
            return &ops[i];
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; op_at(i); i++)
        suggestion_offer(&suggestion, ops[i].name);
    suggestion_refuse(&suggestion, "operation", error);
    return NULL;
}

int op_definition_place(const Op *op, const Symbol *symbol) {
    int place = 0;
    for (size_t i = 0; i < op->scope.count; i++) {
        if (op->scope.symbols[i] == symbol)
            return symbol->kind == SYMBOL_DEFINITION ? place : -1;
        place += op->scope.symbols[i]->kind == SYMBOL_DEFINITION;
    }
    return -1;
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
