// What rounding to each type can do to a value.
#ifndef GFXTUNE_REFERENCE_PRECISION_H
#define GFXTUNE_REFERENCE_PRECISION_H

#include <gfxtune/convert.h>

GFXTUNE_INLINE bool is_integer_type(int dtype) {
    return dtype == GFXTUNE_I8 || dtype == GFXTUNE_I32;
}

GFXTUNE_INLINE double unit_roundoff(int dtype) {
    switch (dtype) {
    case GFXTUNE_F64:
        return 0x1p-53;
    case GFXTUNE_F32:
        return 0x1p-24;
    case GFXTUNE_F16:
        return 0x1p-11;
    case GFXTUNE_BF16:
        return 0x1p-8;
    default:
        return dtype == GFXTUNE_F8 ? 0x1p-4 : 0;
    }
}

// The error of rounding to a whole number or a subnormal; for wider types, of flushing that.
GFXTUNE_INLINE double absolute_roundoff(int dtype) {
    if (is_integer_type(dtype))
        return 0.5;
    if (dtype == GFXTUNE_F8)
        return GFXTUNE_FNUZ ? 0x1p-11 : 0x1p-10;
    return dtype == GFXTUNE_F16 ? 0x1p-25 : 0x1p-126;
}

GFXTUNE_INLINE double infinity(void) {
    return gfxtune_bits_float(0x7f800000);
}

GFXTUNE_INLINE bool saturates(int dtype) {
    return is_integer_type(dtype) || dtype == GFXTUNE_F8;
}

// From here up a value rounds to infinity.
GFXTUNE_INLINE double overflow_threshold(int dtype) {
    if (saturates(dtype) || dtype == GFXTUNE_F64)
        return infinity();
    return (dtype == GFXTUNE_F16 ? 0x1p15 : 0x1p127) * (2 - unit_roundoff(dtype));
}

GFXTUNE_INLINE double rounded_to(int dtype, double value) {
    union {
        double f64;
        float f32;
        int32_t i32;
        uint16_t half;
        uint8_t byte;
    } element = {0};
    gfxtune_store_wide(&element, 0, dtype, value);
    return gfxtune_load_wide(&element, 0, dtype);
}

GFXTUNE_INLINE double saturated(int dtype, double value) {
    double least = rounded_to(dtype, -infinity()), most = rounded_to(dtype, infinity());
    if (value < least)
        return least;
    return value > most ? most : value;
}

#endif
