// What rounding to each type can do to a value.
#ifndef GFXTUNE_REFERENCE_PRECISION_H
#define GFXTUNE_REFERENCE_PRECISION_H

#include <gfxtune/convert.h>

// For what runs seldom. A reference is compiled for each combination of types, and on the CPU
// inlining and vectorising these would take most of that time.
#if GFXTUNE_GPU
#define GFXTUNE_COLD GFXTUNE_INLINE
#else
#define GFXTUNE_COLD static __attribute__((cold, noinline, unused))
#endif

typedef struct {
    int bits;
    int precision; // the bits of the significand, with the hidden one; 0 for an integer
    double smallest_normal, largest;
    bool saturates;
} Format;

#define FORMAT_CASE(number, name, storage, bits, precision, least, most, saturates, poison)        \
    case number: {                                                                                 \
        Format row = {bits, precision, least, most, saturates};                                    \
        format = row;                                                                              \
        break;                                                                                     \
    }

GFXTUNE_INLINE Format format_of(int dtype) {
    Format format = {0, 0, 0, 0, false};
    switch (dtype) {
        GFXTUNE_TYPES(FORMAT_CASE)
    default:
        break;
    }
    if (GFXTUNE_FNUZ && format.bits == 8 && format.precision > 1) {
        format.smallest_normal /= 2;
        format.largest = dtype == GFXTUNE_F8 ? gfxtune_f8_largest(true) : format.largest;
    }
    return format;
}

GFXTUNE_INLINE double infinity(void) {
    return gfxtune_bits_float(0x7f800000);
}

GFXTUNE_INLINE double magnitude(double value) {
    return value < 0 ? -value : value;
}

GFXTUNE_INLINE double smaller_of(double a, double b) {
    return a < b ? a : b;
}

GFXTUNE_INLINE double larger_of(double a, double b) {
    return a > b ? a : b;
}

// For exponents that a float can hold.
GFXTUNE_INLINE double power_of_two(int exponent) {
    return gfxtune_bits_float((uint32_t)(exponent + 127) << 23);
}

// The largest one that is no larger, for sizes that a float can hold.
GFXTUNE_INLINE double power_of_two_below(double size) {
    return gfxtune_bits_float(gfxtune_float_bits((float)size) & 0x7f800000);
}

GFXTUNE_INLINE bool is_power_of_two(double value) {
    return value != 0 && power_of_two_below(value) == magnitude(value);
}

GFXTUNE_INLINE bool is_integer_type(int dtype) {
    return format_of(dtype).precision == 0;
}

GFXTUNE_INLINE double unit_roundoff(int dtype) {
    return is_integer_type(dtype) ? 0 : power_of_two(-format_of(dtype).precision);
}

// The error of rounding to a whole number or a subnormal. Below the range of a float, in which
// allowances are kept, it is that of flushing.
GFXTUNE_INLINE double absolute_roundoff(int dtype) {
    return is_integer_type(dtype)
               ? 0.5
               : larger_of(format_of(dtype).smallest_normal * unit_roundoff(dtype), 0x1p-126);
}

// Hardware may take a subnormal of 16 bits or more for zero. Narrower types need theirs.
GFXTUNE_INLINE bool flushes_subnormals(int dtype) {
    return !is_integer_type(dtype) && format_of(dtype).bits >= 16;
}

GFXTUNE_INLINE bool may_be_flushed(int dtype, double value) {
    return flushes_subnormals(dtype) && value != 0 &&
           magnitude(value) < format_of(dtype).smallest_normal;
}

// The least value that no hardware takes for zero.
GFXTUNE_INLINE double least_kept(int dtype) {
    bool needs_normal = flushes_subnormals(dtype) || is_integer_type(dtype);
    return format_of(dtype).smallest_normal * (needs_normal ? 1 : 2 * unit_roundoff(dtype));
}

// A power of two just above the type's values, or far above any that we make up.
GFXTUNE_INLINE double past_largest(int dtype) {
    return 2 * power_of_two_below(smaller_of(format_of(dtype).largest, 0x1p30));
}

// From here up a value rounds to infinity.
GFXTUNE_INLINE double overflow_threshold(int dtype) {
    Format format = format_of(dtype);
    if (format.saturates || format.bits > 32)
        return infinity();
    return format.largest / (2 - 2 * unit_roundoff(dtype)) * (2 - unit_roundoff(dtype));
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
    double most = format_of(dtype).largest, least = -most - is_integer_type(dtype);
    return value < least ? least : smaller_of(most, value);
}

#endif
