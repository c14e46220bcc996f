// The command line. A command names tables of options, which drive both parsing and --help.
#ifndef GFXTUNE_CLI_OPTIONS_H
#define GFXTUNE_CLI_OPTIONS_H

#include "base/text.h"

#include <stdio.h>

typedef enum {
    OPTION_SWITCH,  // bool
    OPTION_TEXT,    // const char *
    OPTION_CHOICE,  // const char *: one of the words of `value`, which are joined by |
    OPTION_LIST,    // Strings; may be repeated
    OPTION_INTEGER, // int64_t
    OPTION_SECONDS, // double
} OptionKind;

// A table ends with a NULL name. A target stays zeroed unless it is given or has a fallback.
typedef struct {
    const char *name, *value;
    OptionKind kind;
    void *target;
    const char *fallback, *help;
} Option;

// `tables` and `arguments` end with NULL. Free the tables whether or not this succeeds.
bool options_parse(const Option *const *tables, char *const *arguments, Strings *operands,
                   bool *help, Error *error);
void options_free(const Option *const *tables);
void options_print_help(const Option *const *tables, FILE *out);

#endif
