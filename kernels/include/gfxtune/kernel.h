// What every kernel includes: GFXTUNE_KERNEL, its argument struct and element conversions.
#ifndef GFXTUNE_KERNEL_H
#define GFXTUNE_KERNEL_H

#include <gfxtune/arguments.h>
#include <gfxtune/convert.h>

GFXTUNE_INLINE float gfxtune_read_in(const gfxtune_in *array, int64_t index) {
    return gfxtune_load(array, index, GFXTUNE_DTYPE);
}

GFXTUNE_INLINE float gfxtune_read_out(const gfxtune_out *array, int64_t index) {
    return gfxtune_load(array, index, GFXTUNE_OUT);
}

GFXTUNE_INLINE void gfxtune_write_out(gfxtune_out *array, int64_t index, float value) {
    gfxtune_store(array, index, GFXTUNE_OUT, value);
}

#endif
