// Element types, as the host sees them.
#ifndef GFXTUNE_OPS_DTYPE_H
#define GFXTUNE_OPS_DTYPE_H

#include <gfxtune/words.h>
#include <stdint.h>

typedef struct {
    int bytes;
    const char *numpy; // bf16 and f8 have no NumPy type and are widened to this one
    // Marks unwritten output. Where there is one, a signalling NaN, so that even `x += 0` leaves a
    // trace.
    uint64_t poison;
} Dtype;

// `dtype` is GFXTUNE_F32 or one of its kin.
const Dtype *dtype_info(int dtype);
// The arch decides the flavour of f8.
double dtype_value(int dtype, const char *arch, const void *element);
// Bit N is set when the arch's matrix cores take type N.
unsigned matrix_core_dtypes(const char *arch);

#endif
