// Element types, as the host sees them. <gfxtune/types.h> has the table.
#ifndef GFXTUNE_OPS_DTYPE_H
#define GFXTUNE_OPS_DTYPE_H

#include <gfxtune/words.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    int bits;
    int bytes;     // of its storage, which two 4-bit elements share
    int precision; // 0 for an integer
    bool saturates;
    double least, most;
    uint64_t poison;
    const char *numpy; // a type that NumPy lacks is widened to this one
} Dtype;

// `dtype` is GFXTUNE_F32 or one of its kin.
const Dtype *dtype_info(int dtype);
// Element `index` of an array. The arch decides the flavour of f8 and bf8.
double dtype_element(int dtype, const char *arch, const void *array, int64_t index);
double dtype_value(int dtype, const char *arch, const void *element);
// Bit N is set when the arch's matrix cores take type N.
unsigned matrix_core_dtypes(const char *arch);

#endif
