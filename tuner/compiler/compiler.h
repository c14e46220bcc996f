// Turns one self-contained source into code for one arch. No compiler needs a device.
#ifndef GFXTUNE_COMPILER_COMPILER_H
#define GFXTUNE_COMPILER_COMPILER_H

#include "base/text.h"

// `name` is for people. With `detail` it must change whenever the
// same source could give other code.
typedef struct {
    Text name, detail;
} CompilerIdentity;

typedef struct {
    // Fails when the compiler is missing or cannot target the arch.
    bool (*identify)(const char *arch, CompilerIdentity *identity, Error *error);
    // A mistake in the source is EXIT_FOUND, with the compiler's messages.
    bool (*compile)(const char *arch, const char *source, Text *code, Error *error);
} Compiler;

extern const Compiler host_compiler, clang_compiler;

const char *host_program(void);
// These append the first line of the program's version. NULL when there is no clang.
const char *find_clang(Text *name, Error *error);
bool read_version(const char *program, Text *name, Error *error);
// The caller removes and frees it. NULL on failure.
char *make_temporary_folder(Error *error);

// Runs `program flags... INPUT -o OUTPUT last_flag`, where spaces separate the flags.
bool compile_with_program(const char *program, const char *flags, const char *last_flag,
                          const char *source, Text *code, Error *error);

#endif
