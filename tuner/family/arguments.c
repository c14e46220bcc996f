#include "family/arguments.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "family/calling.h"
#include "family/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const NumberType number_types[] = {
    {"bool", "unsigned char", 1, NULL, 0, 1},
    {"i8", "signed char", 1, NULL, INT8_MIN, INT8_MAX},
    {"u8", "unsigned char", 1, NULL, 0, UINT8_MAX},
    {"i16", "short", 2, NULL, INT16_MIN, INT16_MAX},
    {"u16", "unsigned short", 2, NULL, 0, UINT16_MAX},
    {"i32", "int", 4, NULL, INT32_MIN, INT32_MAX},
    {"u32", "unsigned", 4, NULL, 0, UINT32_MAX},
    {"i64", "long long", 8, NULL, -INT64_MAX, INT64_MAX},
    {"u64", "unsigned long long", 8, NULL, 0, INT64_MAX},
    {"f16", "_Float16", 2, gfxtune_f16_word, 0, UINT16_MAX},
    {"bf16", "__bf16", 2, gfxtune_bf16_word, 0, UINT16_MAX},
    {"f32", "float", 4, gfxtune_f32_word, 0, UINT32_MAX},
    {"f64", "double", 8, gfxtune_f64_word, INT64_MIN, INT64_MAX},
};

static int pointer_source(const Op *op, const char *name) {
    for (int i = 0; i < op->argument_count; i++) {
        const ArgumentSource *source = &op->arguments[i];
        if ((source->from == FROM_TENSOR || source->from == FROM_WORKSPACE) &&
            equal(source->name, name))
            return i;
    }
    return -1;
}

int tensor_source(const Op *op, const char *name) {
    return equal(name, "workspace") ? -1 : pointer_source(op, name);
}

static bool refuse_word(const Family *family, const char *word, bool is_alone, Error *error) {
    if (is_alone && (isdigit((unsigned char)word[0]) || scope_find(&family->scope, word)))
        return fail(error, EXIT_USAGE, "a number needs its type in front, as in 'i32 %s'", word);
    Suggestion suggestion = {.given = word};
    for (size_t i = 0; !is_alone && i < COUNT_OF(number_types); i++)
        suggestion_offer(&suggestion, number_types[i].name);
    for (int i = 0; is_alone && i < family->op->argument_count; i++)
        if (pointer_source(family->op, family->op->arguments[i].name) == i)
            suggestion_offer(&suggestion, family->op->arguments[i].name);
    if (is_alone)
        suggestion_offer(&suggestion, "null");
    suggestion_refuse(&suggestion, is_alone ? "tensor" : "type", error);
    return false;
}

// `TYPE EXPRESSION`, `POINTER`, `POINTER + BYTES` or `null`.
static bool parse_argument(Family *family, const Node *place, ArgumentRule *rule, Error *error) {
    size_t length = strcspn(rule->text, " +");
    const char *rest = rule->text + length + strspn(rule->text + length, " ");
    char *word = formatted("%.*s", (int)length, rule->text);
    for (size_t i = 0; i < COUNT_OF(number_types); i++)
        if (equal(number_types[i].name, word))
            rule->type = &number_types[i];
    bool is_alone = !*rest || *rest == '+';
    rule->source = pointer_source(family->op, word);
    bool is_pointer = (rule->source >= 0 && is_alone) || equal(rule->text, "null");
    bool ok = is_pointer || rule->type || refuse_word(family, word, is_alone, error);
    free(word);
    if (!ok)
        return fail_here(place, error);
    if (!*rest)
        return is_pointer || fail_at(place, error, "a value must follow the type");
    rest += is_pointer;
    return read_part(family, place, rule->text, (size_t)(rest - rule->text), &rule->value, error);
}

bool read_arguments(Family *family, const Node *list, LaunchRule *launch, Error *error) {
    if (list && node_length(list) == 0)
        return fail_at(list, error, "'arguments' is empty");
    for (size_t at = 0; at < node_length(list);) {
        const Node *first = node_item(list, at);
        if (++family->argument_count > MAX_PASSED - SPARE_PASSED)
            return fail_at(first, error, "a family's launches may have %d arguments in all",
                           MAX_PASSED - SPARE_PASSED);
        Text joined = {0};
        bool ok = join_items(list, &at, &joined, error);
        ArgumentRule *rule = APPEND(launch->arguments, launch->argument_count);
        rule->text = duplicate(text_string(&joined));
        text_free(&joined);
        if (!ok || !parse_argument(family, first, rule, error))
            return false;
    }
    return true;
}

bool argument_evaluate(const ArgumentRule *rule, const Number *variables, int64_t *word,
                       Error *error) {
    const NumberType *type = rule->type;
    bool is_real = type && type->real_word;
    Number number = whole(0);
    if (rule->value && !(is_real ? expr_evaluate(rule->value, variables, &number, error)
                                 : expr_integer(rule->value, variables, &number.integer, error)))
        return fail_within(error, "%s", rule->text);
    *word = is_real ? type->real_word(number_real(number)) : number.integer;
    return (type ? *word >= type->least && *word <= type->most : *word >= 0) ||
           fail(error, EXIT_USAGE, "the argument '%s' cannot hold %.17g", rule->text,
                number_real(number));
}
