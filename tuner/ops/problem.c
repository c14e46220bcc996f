#include "ops/problem.h"

#include "base/number.h"
#include "base/suggest.h"
#include "ops/dtype.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// Doubles hold every integer up to here, and so do the readers of our JSON.
static const int64_t largest_field = INT64_C(1) << 53;
enum { LARGEST_ALIGN = 256 };

static bool parse_word(const Field *field, const char *text, int64_t *number, Error *error) {
    Suggestion suggestion = {.given = text};
    for (const Word *word = field->words; word->name; word++) {
        *number = word->number;
        if (equal(word->name, text))
            return true;
    }
    for (const Word *word = field->words; word->name; word++)
        suggestion_offer(&suggestion, word->name);
    suggestion_refuse(&suggestion, "value", error);
    return false;
}

static bool parse_value(const Field *field, const char *text, Number *value, Error *error) {
    *value = (Number){.is_real = field->kind == FIELD_REAL};
    switch (field->kind) {
    case FIELD_INTEGER:
        return parse_integer(text, field->least, largest_field, &value->integer, error);
    case FIELD_REAL:
        return parse_real(text, &value->real, error);
    default:
        return parse_word(field, text, &value->integer, error);
    }
}

bool problem_set(Problem *problem, int field, const char *text, Error *error) {
    const Field *info = &problem->op->fields[field];
    problem->given[field] = true;
    return parse_value(info, text, &problem->values[field], error) ||
           fail_within(error, "%s", info->name);
}

bool problem_refuse(Problem *problem, const char *field, Error *error, const char *format, ...) {
    char cause[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    problem->refused_field = op_field(problem->op, field, NULL);
    return fail(error, EXIT_USAGE, "%s: %s", field, cause);
}

static bool default_value(const Problem *problem, int field, Number *value, Error *error) {
    if (!expr_evaluate(problem->op->fallbacks[field], problem->values, value, error))
        return false;
    if (problem->op->fields[field].kind == FIELD_REAL)
        *value = real(number_real(*value));
    return true;
}

static bool validate_align(Problem *problem, Error *error) {
    int64_t align = problem_integer(problem, "align");
    if ((align & (align - 1)) != 0 || align > LARGEST_ALIGN)
        return problem_refuse(problem, "align", error, "must be a power of two up to %d",
                              LARGEST_ALIGN);
    Tensor tensors[MAX_TENSORS];
    for (int i = 0, count = problem_tensors(problem, tensors); i < count; i++)
        if (align < dtype_info(tensors[i].dtype)->bytes)
            return problem_refuse(problem, "align", error, "is less than an element of %s",
                                  tensors[i].name);
    return true;
}

bool problem_finish(Problem *problem, Error *error) {
    const Op *op = problem->op;
    for (int i = 0; i < op->field_count; i++) {
        const char *name = op->fields[i].name;
        if (problem->given[i])
            continue;
        if (!op->fallbacks[i])
            return problem_refuse(problem, name, error, "missing; %s needs it", op->name);
        if (!default_value(problem, i, &problem->values[i], error))
            return problem_refuse(problem, name, error, "the sizes are too large: %s", error->text);
    }
    return op->table->validate(problem, error) && validate_align(problem, error);
}

static bool parse_assignment(Problem *problem, char *word, Error *error) {
    char *value = strchr(word, '=');
    if (!value)
        return fail(error, EXIT_USAGE, "expected field=value, not '%.200s'", word);
    *value++ = '\0';
    int field = op_field(problem->op, word, error);
    if (field < 0)
        return false;
    if (problem->given[field])
        return fail(error, EXIT_USAGE, "%s is given twice", word);
    return problem_set(problem, field, value, error);
}

bool problem_parse(Problem *problem, const char *text, Error *error) {
    static const char spaces[] = " \t\r\n";
    char *copy = formatted("%s", text), *rest = NULL;
    char *word = strtok_r(copy, spaces, &rest);
    *problem = (Problem){.op = op_find(word ? word : "", error)};
    bool ok = problem->op != NULL;
    while (ok && (word = strtok_r(NULL, spaces, &rest)))
        ok = parse_assignment(problem, word, error);
    free(copy);
    return ok && problem_finish(problem, error);
}

bool problem_is_default(const Problem *problem, int field) {
    Number fallback, value = problem->values[field];
    Error ignored;
    return problem->op->fallbacks[field] && default_value(problem, field, &fallback, &ignored) &&
           fallback.integer == value.integer && fallback.real == value.real;
}

void problem_field_text(const Problem *problem, int field, Text *out) {
    const Field *info = &problem->op->fields[field];
    Number value = problem->values[field];
    if (info->kind == FIELD_WORD)
        text_add(out, word_name(info->words, value.integer));
    else if (info->kind == FIELD_REAL)
        text_add_real(out, value.real);
    else
        text_printf(out, "%" PRId64, value.integer);
}

char *problem_text(const Problem *problem) {
    Text text = {0};
    text_add(&text, problem->op->name);
    for (int i = 0; i < problem->op->field_count; i++) {
        if (!problem_is_default(problem, i)) {
            text_printf(&text, " %s=", problem->op->fields[i].name);
            problem_field_text(problem, i, &text);
        }
    }
    return text_take(&text);
}

void op_columns(const Op *op, Table *table) {
    for (int i = 0; i < op->field_count; i++)
        table_columns(table, op->fields[i].name);
}

void problem_cells(const Problem *problem, Table *table) {
    table_text(table, "op", problem->op->name);
    for (int i = 0; i < problem->op->field_count; i++) {
        const Field *field = &problem->op->fields[i];
        Number value = problem->values[i];
        if (field->kind == FIELD_INTEGER)
            table_integer(table, field->name, value.integer);
        else if (field->kind == FIELD_REAL)
            table_real(table, field->name, value.real);
        else
            table_text(table, field->name, word_name(field->words, value.integer));
    }
}

Number problem_value(const Problem *problem, const char *name) {
    const Symbol *symbol = scope_find(&problem->op->scope, name);
    Number value;
    Error error;
    if (!symbol || !symbol_evaluate(symbol, problem->values, &value, &error)) {
        fprintf(stderr, "gfxtune: a bug: %s has no value for %s\n", problem->op->name, name);
        abort();
    }
    return value;
}

int64_t problem_integer(const Problem *problem, const char *name) {
    return problem_value(problem, name).integer;
}

int problem_tensors(const Problem *problem, Tensor tensors[MAX_TENSORS]) {
    return problem->op->table->tensors(problem, tensors);
}

double problem_flops(const Problem *problem) {
    return problem->op->table->flops(problem);
}

double problem_bytes(const Problem *problem) {
    Tensor tensors[MAX_TENSORS];
    double bytes = 0;
    for (int i = 0, count = problem_tensors(problem, tensors); i < count; i++) {
        gfxtune_view stored = view_stored(&tensors[i].view, NULL);
        if (tensors[i].role != TENSOR_UNUSED)
            bytes += (double)smaller(view_count(&stored), view_span(&stored)) *
                     dtype_info(tensors[i].dtype)->bytes;
    }
    return bytes;
}
