// The Python process that compiles Triton: one for each worker, started when it is first needed,
// so that Triton is imported once on each core. gfxtune_triton/ has its side.
#ifndef GFXTUNE_TRITON_PYTHON_H
#define GFXTUNE_TRITON_PYTHON_H

#include "base/error.h"

#include <jansson.h>

// The caller frees the reply. NULL on failure; EXIT_FOUND blames the kernel's source.
json_t *python_ask(const json_t *request, Error *error);

#endif
