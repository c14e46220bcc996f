// Tells a mistake in the source from a fault of the machine, which must not be held against it.
#ifndef GFXTUNE_COMPILER_FAILURE_H
#define GFXTUNE_COMPILER_FAILURE_H

#include "base/error.h"

// Always false. `status` is the compiler's exit status, or 128 plus the signal that ended it.
// The error is EXIT_FOUND for a mistake. Otherwise it is EXIT_MACHINE, and has `out_of_memory` set
// if that was the cause.
bool fail_to_compile(const char *log, int status, Error *error);

#endif
