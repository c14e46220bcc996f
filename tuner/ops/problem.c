#include "ops/problem.h"

#include "base/number.h"
#include "base/suggest.h"
#include "ops/dtype.h"
#include "ops/epilogue.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool parse_axes(const Field *field, const char *text, Number *values, int *count,
                       Error *error) {
    Strings parts = {0};
    strings_add_split(&parts, text, 'x');
    *count = (int)parts.count;
    bool ok = parts.count <= (size_t)field->most_axes ||
              fail(error, EXIT_USAGE, "'%.200s' has more than %d axes", text, field->most_axes);
    for (int i = 0; ok && i < field->most_axes; i++) {
        values[i] = whole(0);
        ok = i >= *count ||
             parse_integer(parts.items[i], field->least, largest_field, &values[i].integer, error);
    }
    strings_free(&parts);
    return ok;
}

static bool parse_boolean(const char *text, int64_t *value, Error *error) {
    static const char *const words[] = {"false", "true", NULL};
    bool is_true = equal(text, "1") || strcasecmp(text, "true") == 0;
    *value = is_true;
    return is_true || equal(text, "0") || strcasecmp(text, "false") == 0 ||
           choose_word(text, words, "value", error) >= 0;
}

static bool parse_value(Problem *problem, int index, const char *text, Error *error) {
    const Field *field = &problem->op->fields[index];
    Number *value = &problem->values[problem->op->slots[index]];
    *value = (Number){.is_real = field->kind == FIELD_REAL};
    problem->given[index] = 1;
    switch (field->kind) {
    case FIELD_INTEGER:
        return parse_integer(text, field->least, largest_field, &value->integer, error);
    case FIELD_REAL:
        return parse_real(text, &value->real, error);
    case FIELD_BOOLEAN:
        return parse_boolean(text, &value->integer, error);
    case FIELD_AXES:
        return parse_axes(field, text, value, &problem->given[index], error);
    case FIELD_EPILOGUE:
        return epilogue_set(problem, text, &value->integer, error);
    default:
        return parse_word(field, text, &value->integer, error);
    }
}

bool problem_set(Problem *problem, int field, const char *text, Error *error) {
    return parse_value(problem, field, text, error) ||
           fail_within(error, "%s", problem->op->fields[field].name);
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

// 1 for a field without axes.
static int value_count(const Problem *problem, int field) {
    int64_t count = 1;
    Error ignored;
    if (problem->op->axis_counts[field])
        expr_integer(problem->op->axis_counts[field], problem->values, &count, &ignored);
    return (int)count;
}

static bool default_value(const Problem *problem, int field, int axis, Number *value,
                          Error *error) {
    const Number *variables = problem->values;
    Number with_axis[MAX_SLOTS];
    if (axis > 0) {
        variables = memcpy(with_axis, problem->values, sizeof with_axis);
        with_axis[AXIS_SLOT] = whole(axis);
    }
    if (!expr_evaluate(problem->op->fallbacks[field], variables, value, error))
        return false;
    if (problem->op->fields[field].kind == FIELD_REAL)
        *value = real(number_real(*value));
    return true;
}

bool problem_is_default(const Problem *problem, int field) {
    const Number *values = &problem->values[problem->op->slots[field]];
    bool same = problem->op->fallbacks[field] != NULL;
    for (int axis = 0, count = value_count(problem, field); same && axis < count; axis++) {
        Number fallback;
        Error ignored;
        same = default_value(problem, field, axis, &fallback, &ignored) &&
               fallback.integer == values[axis].integer && fallback.real == values[axis].real;
    }
    return same;
}

static bool complete_field(Problem *problem, int field, Error *error) {
    const Op *op = problem->op;
    const char *name = op->fields[field].name;
    Number *values = &problem->values[op->slots[field]];
    int given = problem->given[field], count = value_count(problem, field);
    if (!given && !op->fallbacks[field])
        return problem_refuse(problem, name, error, "missing; %s needs it", op->name);
    if (given > 1 && given != count)
        return problem_refuse(problem, name, error, "has %d axes, and this problem needs %d", given,
                              count);
    for (int axis = given; axis < count; axis++) {
        values[axis] = values[0];
        if (!given && !default_value(problem, field, axis, &values[axis], error))
            return problem_refuse(problem, name, error, "the sizes are too large: %s", error->text);
    }
    return true;
}

static bool validate_types(Problem *problem, Error *error) {
    int64_t in = problem_integer(problem, "dtype"), out = problem_integer(problem, "out");
    if (out == in || out == GFXTUNE_F32)
        return true;
    if (in != GFXTUNE_F8 && in != GFXTUNE_I8)
        return problem_refuse(problem, "out", error, "must be f32 or the same as dtype");
    return out == GFXTUNE_F16 || out == GFXTUNE_BF16 || (in == GFXTUNE_I8 && out == GFXTUNE_I32) ||
           problem_refuse(problem, "out", error, "must be %s, f16, bf16 or f32",
                          in == GFXTUNE_I8 ? "i32, i8" : "f8");
}

static bool validate_align(Problem *problem, Error *error) {
    int64_t align = problem_integer(problem, "align");
    if ((align & (align - 1)) != 0 || align > LARGEST_ALIGN)
        return problem_refuse(problem, "align", error, "must be a power of two up to %d",
                              LARGEST_ALIGN);
    Tensor tensors[MAX_TENSORS];
    for (int i = 0, count = problem_tensors(problem, tensors); i < count; i++)
        if (tensors[i].role != TENSOR_UNUSED && align < dtype_info(tensors[i].dtype)->bytes)
            return problem_refuse(problem, "align", error, "is less than an element of %s",
                                  tensors[i].name);
    return true;
}

bool problem_finish(Problem *problem, Error *error) {
    for (int i = 0; i < problem->op->field_count; i++)
        if (!complete_field(problem, i, error))
            return false;
    return validate_types(problem, error) && problem->op->table->validate(problem, error) &&
           epilogue_validate(problem, error) && validate_align(problem, error);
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

static const char spaces[] = " \t\r\n";

static bool starts_assignment(const char *text) {
    size_t name = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return name > 0 && text[name] == '=' && text[name + 1] != '=';
}

// Cuts the next word from `*rest`. An epilogue may hold spaces, and runs up to the next field.
static char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, spaces), *end = word + strcspn(word, spaces);
    char *next = end + strspn(end, spaces);
    while (starts_with(word, "epilogue=") && *next && !starts_assignment(next)) {
        end = next + strcspn(next, spaces);
        next = end + strspn(end, spaces);
    }
    *end = '\0';
    *rest = next;
    return word;
}

bool problem_parse(Problem *problem, const char *text, Error *error) {
    char *copy = formatted("%s", text), *rest = copy;
    *problem = (Problem){.op = op_find(next_word(&rest), error)};
    bool ok = problem->op != NULL;
    while (ok && *rest)
        ok = parse_assignment(problem, next_word(&rest), error);
    free(copy);
    return ok && problem_finish(problem, error);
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

int problem_axes(const Problem *problem, const char *name, int64_t values[GFXTUNE_MAX_RANK]) {
    int field = op_field(problem->op, name, NULL), count = value_count(problem, field);
    for (int axis = 0; axis < GFXTUNE_MAX_RANK; axis++)
        values[axis] = axis < count ? problem->values[problem->op->slots[field] + axis].integer : 0;
    return count;
}

bool problem_limit_product(Problem *problem, const char *field, double factor, double most,
                           Error *error) {
    int64_t values[GFXTUNE_MAX_RANK];
    for (int axis = 0, count = problem_axes(problem, field, values); axis < count; axis++)
        factor *= (double)values[axis];
    return factor < most ||
           problem_refuse(problem, field, error,
                          "too large: it makes a dimension of %.3g, and the limit is %.3g", factor,
                          most);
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
