#include "cli/options.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/suggest.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    OPTION_SWITCH,
    OPTION_TEXT,
    OPTION_CHOICE, // one of the words of `value`, which are joined by |
    OPTION_LIST,   // may be repeated
    OPTION_INTEGER,
    OPTION_SECONDS,
} OptionKind;

typedef struct {
    const char *name, *value;
    OptionKind kind;
    size_t offset;
    unsigned commands;
    const char *fallback, *help;
} Option;

enum {
    FOR_TUNING = FOR_RUN | FOR_PROFILE,
    FOR_KERNELS = FOR_TUNING | FOR_INSTANCES | FOR_COMPILE,
    FOR_SELECTING = FOR_LOOKUP | FOR_EXPORT,
    FOR_TABLES = FOR_KERNELS | FOR_LOOKUP | FOR_DEVICES,
};

#define AT(member) offsetof(Options, member)

// clang-format off
static const Option table[] = {
    {"--db", "FILE", OPTION_TEXT, AT(db), FOR_RUN | FOR_SELECTING, NULL,
     "the database (default: $GFXTUNE_DB, else gfxtune.db)"},
    {"--db", "FILE", OPTION_TEXT, AT(db), FOR_PROFILE, NULL,
     "store the results here; without it nothing is stored"},
    {"--backend", "auto|hip|cuda|cpu", OPTION_CHOICE, AT(backend), FOR_TUNING | FOR_INSTANCES, "auto",
     "auto takes a GPU, or the CPU if there is none"},
    {"--devices", "N", OPTION_INTEGER, AT(device), FOR_TUNING | FOR_INSTANCES, "0",
     "the device, as `gfxtune devices` numbers it"},
    {"--arch", "ARCH", OPTION_TEXT, AT(arch), FOR_INSTANCES, NULL,
     "a typical device of this arch instead, such as gfx942 or sm_90"},
    {"--arch", "ARCH", OPTION_LIST, AT(archs), FOR_COMPILE, NULL,
     "the target, such as gfx942 or sm_90; may be repeated"},
    {"--kernels", "DIR", OPTION_LIST, AT(kernels), FOR_KERNELS, NULL,
     "add the families described in DIR; may be repeated"},
    {"--instances", "GLOB", OPTION_LIST, AT(instances), FOR_KERNELS, NULL,
     "only instances whose names match; may be repeated"},
    {"--providers", "LIST", OPTION_TEXT, AT(providers), FOR_KERNELS | FOR_SELECTING, NULL,
     "only these, joined by commas: gfxtune, user, hipblaslt, cublaslt"},
    {"--library-path", "DIR", OPTION_TEXT, AT(library_path), FOR_TUNING | FOR_INSTANCES, NULL,
     "look here first for vendor libraries"},
    {"--set", "FIELD=VALUE", OPTION_LIST, AT(settings), FOR_RUN | FOR_PROBLEMS | FOR_COMPILE, NULL,
     "supply a field that the files leave out; may be repeated"},
    {"--search", "race|full", OPTION_CHOICE, AT(search), FOR_TUNING, "race",
     "race repeats only instances that could win; full repeats all"},
    {"--cache", "cold|hot", OPTION_CHOICE, AT(cache), FOR_TUNING, "cold",
     "whether timed launches may find their data in the cache"},
    {"--timeout", "SECONDS", OPTION_SECONDS, AT(timeout), FOR_TUNING, NULL,
     "for one launch (default: 60, and more for large problems)"},
    {"--retune", "all", OPTION_CHOICE, AT(retune), FOR_TUNING, NULL,
     "measure finished problems again"},
    {"--seed", "N", OPTION_INTEGER, AT(seed), FOR_TUNING, "123",
     "of the inputs"},
    {"--tag", "TEXT", OPTION_TEXT, AT(tag), FOR_TUNING, NULL,
     "a label for the run"},
    {"--init", "int|decimal|ones", OPTION_CHOICE, AT(init), FOR_PROFILE, "decimal",
     "the inputs that are timed; only decimal is ever stored"},
    {"--no-verify", NULL, OPTION_SWITCH, AT(no_verify), FOR_PROFILE, NULL,
     "time without checking; never stored"},
    {"--dump", "DIR", OPTION_TEXT, AT(dump), FOR_PROFILE, NULL,
     "write the inputs and the winner's output as .npy files"},
    {"--arch", "ARCH", OPTION_TEXT, AT(arch), FOR_SELECTING, NULL,
     "only devices of this arch"},
    {"--cus", "N", OPTION_INTEGER, AT(cus), FOR_SELECTING, NULL,
     "only devices with this many compute units"},
    {"--card", "GLOB", OPTION_TEXT, AT(card), FOR_SELECTING, NULL,
     "only devices whose names match"},
    {"--tag", "TEXT", OPTION_TEXT, AT(tag), FOR_SELECTING, NULL,
     "only rankings made by runs with this tag"},
    {"--workload", "NAME", OPTION_TEXT, AT(workload), FOR_SELECTING, NULL,
     "only the problems of this workload"},
    {"--format", "table|csv|json", OPTION_CHOICE, AT(format), FOR_TABLES, "table",
     "of the output"},
    {"--format", "table|csv|json|yaml", OPTION_CHOICE, AT(format), FOR_PROBLEMS, "table",
     "of the output; the YAML is a sweep"},
    {"--format", "FORMAT", OPTION_TEXT, AT(format), FOR_EXPORT, "header",
     "header, csv or json"},
    {"--output", "PATH", OPTION_TEXT, AT(output), FOR_EXPORT, "-",
     "or -o; the file to write, or - for standard output"},
    {"--help", NULL, OPTION_SWITCH, AT(help), ~0U, NULL,
     "or -h; show this"},
};
// clang-format on

static bool check_choice(const Option *option, const char *value, Error *error) {
    Strings words = {0};
    strings_add_split(&words, option->value, '|');
    *APPEND(words.items, words.count) = NULL;
    bool known = choose_word(value, (const char *const *)words.items, "value", error) >= 0;
    strings_free(&words);
    return known;
}

static bool store_value(Options *options, const Option *option, const char *value, Error *error) {
    void *member = (char *)options + option->offset;
    switch (option->kind) {
    case OPTION_LIST:
        strings_add(member, value);
        return true;
    case OPTION_INTEGER:
        return parse_integer(value, 0, INT32_MAX, member, error);
    case OPTION_SECONDS:
        return parse_real(value, member, error) &&
               (*(double *)member > 0 || fail(error, EXIT_USAGE, "must be above 0"));
    default:
        *(const char **)member = value;
        return option->kind != OPTION_CHOICE || check_choice(option, value, error);
    }
}

static const Option *find_option(CommandMask command, const char *word, Error *error) {
    if (equal(word, "-o") || equal(word, "-h"))
        word = word[1] == 'o' ? "--output" : "--help";
    char name[64];
    copy_string(name, (size_t)smaller(sizeof name, (int64_t)strcspn(word, "=") + 1), word);
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (!(table[i].commands & command))
            continue;
        if (equal(table[i].name, name))
            return &table[i];
        suggestion_offer(&suggestion, table[i].name);
    }
    suggestion_refuse(&suggestion, "option", error);
    return NULL;
}

// Moves `*at` to the last argument that the option takes.
static bool parse_option(Options *options, CommandMask command, char *const **at, Error *error) {
    const Option *option = find_option(command, **at, error);
    if (!option)
        return false;
    const char *equals = strchr(**at, '=');
    if (option->kind == OPTION_SWITCH) {
        *(bool *)((char *)options + option->offset) = true;
        return !equals || fail(error, EXIT_USAGE, "%s takes no value", option->name);
    }
    const char *value = equals ? equals + 1 : *++*at;
    if (!value || !value[0])
        return fail(error, EXIT_USAGE, "%s needs a value: %s", option->name, option->value);
    return store_value(options, option, value, error) || fail_within(error, "%s", option->name);
}

bool options_parse(Options *options, CommandMask command, char *const *arguments, Error *error) {
    *options = (Options){0};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if ((table[i].commands & command) && table[i].fallback && !store_value(options, &table[i], table[i].fallback, error))
            return false;
    bool only_operands = false;
    for (char *const *at = arguments; *at; at++) {
        if (only_operands || (*at)[0] != '-' || equal(*at, "-"))
            strings_add(&options->operands, *at);
        else if (equal(*at, "--"))
            only_operands = true;
        else if (!parse_option(options, command, &at, error))
            return false;
    }
    return true;
}

void options_free(Options *options) {
    strings_free(&options->operands);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].kind == OPTION_LIST)
            strings_free((Strings *)((char *)options + table[i].offset));
}

void options_print_help(CommandMask command, FILE *out) {
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (!(option->commands & command))
            continue;
        char *usage = formatted("%s %s", option->name, option->value ? option->value : "");
        fprintf(out, "  %-29s %s", usage, option->help);
        if (option->fallback)
            fprintf(out, " (default: %s)", option->fallback);
        fputc('\n', out);
        free(usage);
    }
}
