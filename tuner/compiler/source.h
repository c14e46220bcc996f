// Kernel source with its includes pasted in, so that one string is both hashed and compiled.
#ifndef GFXTUNE_COMPILER_SOURCE_H
#define GFXTUNE_COMPILER_SOURCE_H

#include "base/digest.h"
#include "base/text.h"

// Resolves <gfxtune/...> among our headers and "..." beside the file. The result holds no folder
// name, so it is the same wherever the files lie.
bool source_flatten(const char *path, Text *source, Error *error);

// `path` under the built-in kernels' folder. The caller frees it.
char *built_in_kernel_path(const char *path);
// What follows `#name` on the line, or NULL when it is another line.
const char *after_directive(const char *line, const char *name);
// Appends the source without its comments, its empty lines and all but single spaces.
void source_strip(const char *source, Text *code);
// Of a flattened source, less its comments, spacing and line marks, and less the argument structs
// of operations other than `op`.
Digest source_digest(const char *source, const char *op);

#endif
