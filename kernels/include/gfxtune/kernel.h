// What every kernel includes: GFXTUNE_KERNEL, its argument struct and element conversions.
#ifndef GFXTUNE_KERNEL_H
#define GFXTUNE_KERNEL_H

#include <gfxtune/arguments.h>
#include <gfxtune/convert.h>

// Products are added up as gfxtune_sum, and the rest is computed as gfxtune_real.
#if GFXTUNE_DTYPE == GFXTUNE_F64
typedef double gfxtune_real;
#define GFXTUNE_ACTIVATION(name) gfxtune_##name##_double
#define gfxtune_load_real gfxtune_load_wide
#define gfxtune_store_real gfxtune_store_wide
#else
typedef float gfxtune_real;
#define GFXTUNE_ACTIVATION(name) gfxtune_##name##_float
#define gfxtune_load_real gfxtune_load
#define gfxtune_store_real gfxtune_store
#endif

#if GFXTUNE_DTYPE == GFXTUNE_I8 && !GFXTUNE_A_BLOCK_K && !GFXTUNE_B_BLOCK_K
typedef int32_t gfxtune_sum;
#else
typedef gfxtune_real gfxtune_sum;
#endif

GFXTUNE_INLINE gfxtune_sum gfxtune_read_in(const gfxtune_in *array, int64_t index) {
#if GFXTUNE_DTYPE == GFXTUNE_I8
    return array[index];
#else
    return gfxtune_load_real(array, index, GFXTUNE_DTYPE);
#endif
}

GFXTUNE_INLINE gfxtune_real gfxtune_read_out(const gfxtune_out *array, int64_t index) {
    return gfxtune_load_real(array, index, GFXTUNE_OUT);
}

GFXTUNE_INLINE void gfxtune_write_out(gfxtune_out *array, int64_t index, gfxtune_real value) {
    gfxtune_store_real(array, index, GFXTUNE_OUT, value);
}

#endif
