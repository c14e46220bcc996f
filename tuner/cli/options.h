// The command line. One table drives both parsing and --help.
#ifndef GFXTUNE_CLI_OPTIONS_H
#define GFXTUNE_CLI_OPTIONS_H

#include "base/text.h"

#include <stdint.h>
#include <stdio.h>

typedef enum {
    FOR_RUN = 1 << 0,
    FOR_PROFILE = 1 << 1,
    FOR_PROBLEMS = 1 << 2,
    FOR_INSTANCES = 1 << 3,
    FOR_COMPILE = 1 << 4,
    FOR_LOOKUP = 1 << 5,
    FOR_EXPORT = 1 << 6,
    FOR_DEVICES = 1 << 7,
} CommandMask;

// What was not given is NULL, 0 or empty, unless the table has a default for it.
typedef struct {
    Strings operands;
    bool help;
    const char *db, *format, *output, *tag;
    const char *backend, *library_path, *providers;
    int64_t device;
    Strings kernels, instances, settings, archs;
    const char *search, *cache, *retune, *init, *dump;
    double timeout;
    int64_t seed;
    bool no_verify;
    const char *arch, *card, *workload;
    int64_t cus;
} Options;

// `arguments` ends with NULL and must outlive the options. Free them whether or not this succeeds.
bool options_parse(Options *options, CommandMask command, char *const *arguments, Error *error);
void options_free(Options *options);
void options_print_help(CommandMask command, FILE *out);

#endif
