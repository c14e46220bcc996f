#include "ops/problem.h"

#include "base/number.h"
#include "base/suggest.h"
#include "ops/dtype.h"
#include "ops/rules.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Doubles hold every integer up to here, and so do the readers of our JSON.
static const int64_t largest_field = INT64_C(1) << 53;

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
    bool is_none = field->is_block && equal(text, "none");
    Strings parts = {0};
    strings_add_split(&parts, is_none ? "0x0" : text, 'x');
    *count = (int)parts.count;
    int64_t least = field->is_block ? !is_none : field->least;
    bool ok = parts.count <= (size_t)field->most_axes ||
              fail(error, EXIT_USAGE, "'%.200s' has more than %d axes", text, field->most_axes);
    if (field->is_block && parts.count != 2)
        ok = fail(error, EXIT_USAGE, "'%.200s' must be two numbers, such as 1x128, or none", text);
    for (int i = 0; ok && i < field->most_axes; i++) {
        values[i] = whole(0);
        ok = i >= *count ||
             parse_integer(parts.items[i], least, largest_field, &values[i].integer, error);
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
        if (field->is_gate
                ? !gate_parse(text, problem->gate, error)
                : !epilogue_parse(text, problem->epilogue, &problem->operands_used, error))
            return false;
        value->integer = epilogue_hash(field->is_gate ? problem->gate : problem->epilogue);
        return true;
    default:
        return parse_word(field, text, &value->integer, error);
    }
}

bool problem_set(Problem *problem, int field, const char *text, Error *error) {
    return parse_value(problem, field, text, error) ||
           fail_within(error, "%s", problem->op->fields[field].name);
}

PRINTF_LIKE(4)
static bool problem_refuse(Problem *problem, const char *field, Error *error, const char *format,
                           ...) {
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

static bool check_rules(Problem *problem, Error *error) {
    Text message = {0};
    const ValidityRule *broken = find_broken_rule(problem->op, problem->values, &message);
    if (broken)
        problem_refuse(problem, broken->field, error, "%s", text_string(&message));
    text_free(&message);
    return !broken;
}

static bool uses_operand(const Problem *problem, int operand) {
    return problem->operands_used >> (operand - 1) & 1;
}

// Otherwise one computation would have several keys, and a lookup of one would miss the others.
static bool check_unused_operands(Problem *problem, Error *error) {
    for (int i = 0; i < problem->op->field_count; i++) {
        const Field *field = &problem->op->fields[i];
        if (field->operand && problem->given[i] && !uses_operand(problem, field->operand) &&
            !problem_is_default(problem, i))
            return problem_refuse(problem, field->name, error, "the epilogue does not use %s",
                                  operand_names[field->operand - 1]);
    }
    return true;
}

// An expression of the tables, none of which fails on a problem that obeys the rules.
static int64_t table_value(const Problem *problem, const Expr *expr) {
    int64_t value = 0;
    Error ignored;
    expr_integer(expr, problem->values, &value, &ignored);
    return value;
}

// All but the view.
static Tensor unshaped_tensor(const Problem *problem, int index) {
    const Op *op = problem->op;
    const TensorRow *row = &op->table->tensors[index];
    bool used = row->operand ? uses_operand(problem, row->operand)
                             : !row->used || table_value(problem, op->tensor_uses[index]);
    return (Tensor){.name = row->name,
                    .role = used ? row->role : TENSOR_UNUSED,
                    .fill = row->fill,
                    .dtype = (int)table_value(problem, op->tensor_dtypes[index])};
}

static bool check_align(Problem *problem, Error *error) {
    int64_t align = problem_integer(problem, "align");
    for (int i = 0; i < problem->op->tensor_count; i++) {
        Tensor tensor = unshaped_tensor(problem, i);
        if (tensor.role != TENSOR_UNUSED && align < dtype_info(tensor.dtype)->bytes)
            return problem_refuse(problem, "align", error, "is less than an element of %s",
                                  tensor.name);
    }
    return true;
}

bool problem_finish(Problem *problem, Error *error) {
    for (int i = 0; i < problem->op->field_count; i++)
        if (!complete_field(problem, i, error))
            return false;
    return check_rules(problem, error) && check_unused_operands(problem, error) &&
           check_align(problem, error);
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

// Cuts the next word from `*rest`. An epilogue or a gate may hold spaces, and runs up to the next
// field.
static char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, spaces), *end = word + strcspn(word, spaces);
    char *next = end + strspn(end, spaces);
    bool is_expression = starts_with(word, "epilogue=") || starts_with(word, "gate=");
    while (is_expression && *next && !starts_assignment(next)) {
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

int problem_tensors(const Problem *problem, Tensor tensors[MAX_TENSORS]) {
    for (int i = 0; i < problem->op->tensor_count; i++)
        tensors[i] = unshaped_tensor(problem, i);
    problem->op->table->shape(problem, tensors);
    return problem->op->tensor_count;
}

double problem_flops(const Problem *problem) {
    return problem->op->table->flops(problem);
}

double problem_bytes(const Problem *problem) {
    Tensor tensors[MAX_TENSORS];
    double bytes = 0, shares[MAX_TENSORS];
    for (int i = 0; i < MAX_TENSORS; i++)
        shares[i] = 1;
    if (problem->op->table->touched_shares)
        problem->op->table->touched_shares(problem, shares);
    for (int i = 0, count = problem_tensors(problem, tensors); i < count; i++) {
        gfxtune_view stored = view_stored(&tensors[i].view, NULL);
        if (tensors[i].role != TENSOR_UNUSED)
            bytes += round(shares[i] * (double)smaller(view_count(&stored), view_span(&stored))) *
                     dtype_info(tensors[i].dtype)->bits / 8;
    }
    return bytes;
}

const char *problem_unhandled(const Problem *problem, const Strings *handles) {
    const Op *op = problem->op;
    for (int i = 0; i < op->field_count; i++) {
        const Field *field = &op->fields[i];
        if (field->opt_in && !strings_contain(handles, field->name) &&
            !problem_is_default(problem, i))
            return field->name;
        for (const Word *word = field->words; word && word->name; word++)
            if (word->is_new && word->number == problem->values[op->slots[i]].integer &&
                !strings_contain(handles, word->name))
                return word->name;
    }
    return NULL;
}
