#include "cli/options.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/suggest.h"

#include <stdlib.h>
#include <string.h>

#define FOR_EACH_OPTION(tables)                                                                    \
    for (const Option *const *table = (tables); *table; table++)                                   \
        for (const Option *option = *table; option->name; option++)

static bool check_choice(const Option *option, const char *value, Error *error) {
    Strings words = {0};
    strings_add_split(&words, option->value, '|');
    *APPEND(words.items, words.count) = NULL;
    bool known = choose_word(value, (const char *const *)words.items, "value", error) >= 0;
    strings_free(&words);
    return known;
}

static bool store_value(const Option *option, const char *value, Error *error) {
    switch (option->kind) {
    case OPTION_LIST:
        strings_add(option->target, value);
        return true;
    case OPTION_INTEGER:
        return parse_integer(value, 0, INT32_MAX, option->target, error);
    case OPTION_SECONDS:
        return parse_real(value, option->target, error) &&
               (*(double *)option->target > 0 || fail(error, EXIT_USAGE, "must be above 0"));
    default:
        *(const char **)option->target = value;
        return option->kind != OPTION_CHOICE || check_choice(option, value, error);
    }
}

static const Option *find_option(const Option *const *tables, const char *word, Error *error) {
    if (equal(word, "-o"))
        word = "--output";
    char name[64];
    copy_string(name, (size_t)smaller(sizeof name, (int64_t)strcspn(word, "=") + 1), word);
    Suggestion suggestion = {.given = name};
    suggestion_offer(&suggestion, "--help");
    FOR_EACH_OPTION (tables) {
        if (equal(option->name, name))
            return option;
        suggestion_offer(&suggestion, option->name);
    }
    suggestion_refuse(&suggestion, "option", error);
    return NULL;
}

// Moves `*at` to the last argument that the option takes.
static bool parse_option(const Option *const *tables, char *const **at, Error *error) {
    const Option *option = find_option(tables, **at, error);
    if (!option)
        return false;
    const char *equals = strchr(**at, '=');
    if (option->kind == OPTION_SWITCH) {
        *(bool *)option->target = true;
        return !equals || fail(error, EXIT_USAGE, "%s takes no value", option->name);
    }
    const char *value = equals ? equals + 1 : *++*at;
    // A script's empty, unquoted variable would otherwise make the next option the value.
    if (!value || !value[0] || (!equals && starts_with(value, "--")))
        return fail(error, EXIT_USAGE, "%s needs a value: %s", option->name, option->value);
    return store_value(option, value, error) || fail_within(error, "%s", option->name);
}

bool options_parse(const Option *const *tables, char *const *arguments, Strings *operands,
                   bool *help, Error *error) {
    FOR_EACH_OPTION (tables)
        if (option->fallback && !store_value(option, option->fallback, error))
            return false;
    bool only_operands = false;
    for (char *const *at = arguments; *at; at++) {
        if (only_operands || (*at)[0] != '-' || equal(*at, "-"))
            strings_add(operands, *at);
        else if (equal(*at, "--"))
            only_operands = true;
        else if (equal(*at, "--help") || equal(*at, "-h"))
            *help = true;
        else if (!parse_option(tables, &at, error))
            return false;
    }
    return true;
}

void options_free(const Option *const *tables) {
    FOR_EACH_OPTION (tables)
        if (option->kind == OPTION_LIST)
            strings_free(option->target);
}

void options_print_help(const Option *const *tables, FILE *out) {
    FOR_EACH_OPTION (tables) {
        char *usage = formatted("%s %s", option->name, option->value ? option->value : "");
        fprintf(out, "  %-29s %s", usage, option->help);
        if (option->fallback)
            fprintf(out, " (default: %s)", option->fallback);
        fputc('\n', out);
        free(usage);
    }
}
