// Element types, as the host sees them.
#ifndef GFXTUNE_OPS_DTYPE_H
#define GFXTUNE_OPS_DTYPE_H

#include <gfxtune/words.h>
#include <stdint.h>

typedef struct {
    int bytes;
    const char *numpy; // bf16 has no NumPy type and is widened to this one
    // Marks unwritten output. A signalling NaN, so that even `x += 0` leaves a trace.
    uint64_t poison;
} Dtype;

// `dtype` is GFXTUNE_F32 or one of its kin.
const Dtype *dtype_info(int dtype);
double dtype_value(int dtype, const void *element);

#endif
