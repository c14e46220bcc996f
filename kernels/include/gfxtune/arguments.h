// The argument structs that <gfxtune/kernel.h> brings with it. A kernel of any other operation
// includes <gfxtune/arguments/OPERATION.h> itself.
#ifndef GFXTUNE_ARGUMENTS_H
#define GFXTUNE_ARGUMENTS_H

#include <gfxtune/storage.h>

#include <gfxtune/arguments/contraction.h>
#include <gfxtune/arguments/conv.h>
#include <gfxtune/arguments/gemm.h>
#include <gfxtune/arguments/pool.h>

#endif
