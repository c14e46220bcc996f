// What rounding to each type can do to a value.
#ifndef GFXTUNE_REFERENCE_PRECISION_H
#define GFXTUNE_REFERENCE_PRECISION_H

#include <gfxtune/convert.h>

GFXTUNE_INLINE double unit_roundoff(int dtype) {
    if (dtype == GFXTUNE_F16)
        return 0x1p-11;
    return dtype == GFXTUNE_BF16 ? 0x1p-8 : 0x1p-24;
}

// The error of rounding a subnormal; for wider types, of flushing it.
GFXTUNE_INLINE double underflow_error(int dtype) {
    return dtype == GFXTUNE_F16 ? 0x1p-25 : 0x1p-126;
}

// From here up a value rounds to infinity.
GFXTUNE_INLINE double overflow_threshold(int dtype) {
    return (dtype == GFXTUNE_F16 ? 0x1p15 : 0x1p127) * (2 - unit_roundoff(dtype));
}

GFXTUNE_INLINE double rounded_to(int dtype, double value) {
    if (dtype == GFXTUNE_F16)
        return gfxtune_f16_to_float(gfxtune_f16_from_float((float)value));
    if (dtype == GFXTUNE_BF16)
        return gfxtune_bf16_to_float(gfxtune_bf16_from_float((float)value));
    return (float)value;
}

#endif
