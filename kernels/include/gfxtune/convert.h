// Elements to and from float. Narrow types are held as their bits. Rounding is to nearest even, and
// saturates for the integers and for types of 8 bits or fewer.
#ifndef GFXTUNE_CONVERT_H
#define GFXTUNE_CONVERT_H

#include <gfxtune/target.h>
#include <gfxtune/words.h>

#if defined(__CUDA_ARCH__)
#include <gfxtune/gpu/ptx.h>
#endif

typedef union {
    float value;
    uint32_t bits;
} gfxtune_float_pun;

GFXTUNE_INLINE uint32_t gfxtune_float_bits(float value) {
    gfxtune_float_pun pun;
    pun.value = value;
    return pun.bits;
}

GFXTUNE_INLINE float gfxtune_bits_float(uint32_t bits) {
    gfxtune_float_pun pun;
    pun.bits = bits;
    return pun.value;
}

#define gfxtune_is_nan(value) ((value) != (value)) // NOLINT(misc-redundant-expression)

GFXTUNE_INLINE float gfxtune_bf16_to_float(uint16_t bits) {
    return gfxtune_bits_float((uint32_t)bits << 16);
}

GFXTUNE_INLINE uint16_t gfxtune_bf16_from_float(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return ptx::bf16_from_float(value);
#else
    uint32_t bits = gfxtune_float_bits(value);
    bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return (uint16_t)((is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
#endif
}

GFXTUNE_INLINE float gfxtune_f16_to_float(uint16_t bits) {
#if defined(__CUDA_ARCH__)
    return ptx::f16_to_float(bits);
#elif GFXTUNE_GPU
    return (float)__builtin_bit_cast(_Float16, bits);
#else
    // Without branches, so that loops over it vectorise.
    uint32_t size = (uint32_t)(bits & 0x7fff) << 13, sign = (uint32_t)(bits & 0x8000) << 16;
    uint32_t special = size >= 0x0f800000 ? 0x7f800000 : 0;
    return gfxtune_bits_float(gfxtune_float_bits(gfxtune_bits_float(size) * 0x1p112F) | special |
                              sign);
#endif
}

GFXTUNE_INLINE uint16_t gfxtune_f16_from_float(float value) {
#if defined(__CUDA_ARCH__)
    return ptx::f16_from_float(value);
#elif GFXTUNE_GPU
    return __builtin_bit_cast(uint16_t, (_Float16)value);
#else
    uint32_t bits = gfxtune_float_bits(value), size = bits & 0x7fffffff, sign = bits >> 16 & 0x8000;
    if (size >= 0x47800000)
        return (uint16_t)(sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00));
    if (size < 0x38800000) // adding 0.5 leaves the subnormal's bits at the low end, rounded
        return (uint16_t)(sign | (gfxtune_float_bits(gfxtune_bits_float(size) + 0.5F) & 0x7ff));
    return (uint16_t)(sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13);
#endif
}

// f8 is e4m3. gfx942 has its own flavour, FNUZ: a bias of 8, no -0, and a NaN in its place.
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__)
#define GFXTUNE_FNUZ 1
#else
#define GFXTUNE_FNUZ 0
#endif

GFXTUNE_INLINE float gfxtune_f8_largest(bool fnuz) {
    return fnuz ? 240 : 448;
}

GFXTUNE_INLINE float gfxtune_f8_to_float(uint8_t bits, bool fnuz) {
    uint32_t size = bits & 0x7fU;
    float normal = gfxtune_bits_float((size << 20) + ((120U - fnuz) << 23));
    float value = size < 8 ? (float)size * (fnuz ? 0x1p-10F : 0x1p-9F) : normal;
    bool is_nan = fnuz ? bits == 0x80 : size == 0x7f;
    return gfxtune_bits_float(is_nan ? 0x7fc00000
                                     : gfxtune_float_bits(value) | (bits & 0x80U) << 24);
}

GFXTUNE_INLINE uint8_t gfxtune_f8_from_float(float value, bool fnuz) {
    uint32_t bits = gfxtune_float_bits(value), size = bits & 0x7fffffff;
    if (size > 0x7f800000)
        return fnuz ? 0x80 : 0x7f;
    uint32_t largest = gfxtune_float_bits(gfxtune_f8_largest(fnuz));
    size = size < largest ? size : largest;
    uint32_t code = ((size + 0x7ffff + (size >> 20 & 1)) >> 20) - ((120U - fnuz) << 3);
    if (size < (121U - fnuz) << 23) // as for f16
        code = gfxtune_float_bits(gfxtune_bits_float(size) + (fnuz ? 0x1p13F : 0x1p14F)) & 0xf;
    return (uint8_t)(fnuz && code == 0 ? 0 : code | (bits >> 24 & 0x80));
}

// bf8 is e5m2, the top byte of an f16. gfx942's is FNUZ too: a bias of 16, and no infinities.
GFXTUNE_INLINE float gfxtune_bf8_to_float(uint8_t bits, bool fnuz) {
    if (!fnuz)
        return gfxtune_f16_to_float((uint16_t)(bits << 8));
    uint32_t size = bits & 0x7fU;
    float value =
        size < 4 ? (float)size * 0x1p-17F : gfxtune_bits_float((size << 21) + (111U << 23));
    return gfxtune_bits_float(bits == 0x80 ? 0x7fc00000
                                           : gfxtune_float_bits(value) | (bits & 0x80U) << 24);
}

GFXTUNE_INLINE uint8_t gfxtune_bf8_from_float(float value, bool fnuz) {
    uint32_t bits = gfxtune_float_bits(value), size = bits & 0x7fffffff;
    if (size > 0x7f800000)
        return fnuz ? 0x80 : 0x7f;
    uint32_t largest = gfxtune_float_bits(57344);
    size = size < largest ? size : largest;
    uint32_t code = ((size + 0xfffff + (size >> 21 & 1)) >> 21) - ((112U - fnuz) << 2);
    if (size < (113U - fnuz) << 23) // as for f16
        code = gfxtune_float_bits(gfxtune_bits_float(size) + (fnuz ? 0x1p6F : 0x1p7F)) & 0x7;
    return (uint8_t)(fnuz && code == 0 ? 0 : code | (bits >> 24 & 0x80));
}

// f4 is e2m1: a sign, and the sizes 0, 0.5, 1, 1.5, 2, 3, 4 and 6. It has no NaN, which gives 0.
GFXTUNE_INLINE float gfxtune_f4_to_float(uint32_t code) {
    return (float)(0xc8643210U >> 4 * (code & 7) & 15) * (code & 8 ? -0.5F : 0.5F);
}

GFXTUNE_INLINE uint32_t gfxtune_f4_from_float(float value) {
    float size = value < 0 ? -value : value;
    uint32_t code = (uint32_t)((size > 0.25F) + (size >= 0.75F) + (size > 1.25F) + (size >= 1.75F) +
                               (size > 2.5F) + (size >= 3.5F) + (size > 5));
    return code | (value < 0 ? 8 : 0);
}

// e8m0 is a power of two, and 255 is NaN. Other values round to the nearest, and lose their sign.
GFXTUNE_INLINE float gfxtune_e8m0_to_float(uint8_t bits) {
    return gfxtune_bits_float((uint32_t)bits << 23 | (bits == 0 || bits == 255 ? 1U << 22 : 0));
}

GFXTUNE_INLINE uint8_t gfxtune_e8m0_from_float(float value) {
    uint32_t size = gfxtune_float_bits(value) & 0x7fffffff;
    return (uint8_t)(size > 0x7f800000 ? 255 : gfxtune_min(254, (size + (1U << 22) - 1) >> 23));
}

GFXTUNE_INLINE uint32_t gfxtune_load_nibble(const void *array, int64_t index) {
    return ((const uint8_t *)array)[index >> 1] >> (index & 1) * 4 & 15U;
}

// It rewrites the whole byte, so one thread must store both of a byte's elements.
GFXTUNE_INLINE void gfxtune_store_nibble(void *array, int64_t index, uint32_t code) {
    uint8_t *byte = (uint8_t *)array + (index >> 1);
    *byte = (uint8_t)(index & 1 ? (*byte & 0x0f) | code << 4 : (*byte & 0xf0) | (code & 15));
}

// NaN gives 0.
GFXTUNE_INLINE int8_t gfxtune_i8_from_float(float value) {
    float low = value > -128 ? value : -128, inside = low < 127 ? low : 127;
    return (int8_t)(gfxtune_is_nan(value)
                        ? 0
                        : (int32_t)gfxtune_float_bits(inside + 0x1.8p23F) - 0x4b400000);
}

GFXTUNE_INLINE int32_t gfxtune_i32_from_double(double value) {
    double low = value > -0x1p31 ? value : -0x1p31, inside = low < 0x1p31 - 1 ? low : 0x1p31 - 1;
    return gfxtune_is_nan(value) ? 0 : (int32_t)(inside + 0x1.8p52 - 0x1.8p52);
}

// Element `index` of an array of `dtype`. A constant `dtype` costs nothing.
GFXTUNE_INLINE float gfxtune_load(const void *array, int64_t index, int dtype) {
    switch (dtype) {
    case GFXTUNE_F64:
        return (float)((const double *)array)[index];
    case GFXTUNE_F16:
        return gfxtune_f16_to_float(((const uint16_t *)array)[index]);
    case GFXTUNE_BF16:
        return gfxtune_bf16_to_float(((const uint16_t *)array)[index]);
    case GFXTUNE_F8:
        return gfxtune_f8_to_float(((const uint8_t *)array)[index], GFXTUNE_FNUZ);
    case GFXTUNE_I8:
        return ((const int8_t *)array)[index];
    case GFXTUNE_I32:
        return (float)((const int32_t *)array)[index];
    case GFXTUNE_BF8:
        return gfxtune_bf8_to_float(((const uint8_t *)array)[index], GFXTUNE_FNUZ);
    case GFXTUNE_F4:
        return gfxtune_f4_to_float(gfxtune_load_nibble(array, index));
    case GFXTUNE_I4:
        return (float)((int)(gfxtune_load_nibble(array, index) ^ 8) - 8);
    case GFXTUNE_E8M0:
        return gfxtune_e8m0_to_float(((const uint8_t *)array)[index]);
    default:
        return ((const float *)array)[index];
    }
}

GFXTUNE_INLINE void gfxtune_store(void *array, int64_t index, int dtype, float value) {
    if (dtype == GFXTUNE_F64)
        ((double *)array)[index] = value;
    else if (dtype == GFXTUNE_F16)
        ((uint16_t *)array)[index] = gfxtune_f16_from_float(value);
    else if (dtype == GFXTUNE_BF16)
        ((uint16_t *)array)[index] = gfxtune_bf16_from_float(value);
    else if (dtype == GFXTUNE_F8)
        ((uint8_t *)array)[index] = gfxtune_f8_from_float(value, GFXTUNE_FNUZ);
    else if (dtype == GFXTUNE_I8)
        ((int8_t *)array)[index] = gfxtune_i8_from_float(value);
    else if (dtype == GFXTUNE_I32)
        ((int32_t *)array)[index] = gfxtune_i32_from_double(value);
    else if (dtype == GFXTUNE_BF8)
        ((uint8_t *)array)[index] = gfxtune_bf8_from_float(value, GFXTUNE_FNUZ);
    else if (dtype == GFXTUNE_F4)
        gfxtune_store_nibble(array, index, gfxtune_f4_from_float(value));
    else if (dtype == GFXTUNE_I4)
        gfxtune_store_nibble(
            array, index, (uint32_t)gfxtune_max(-8, gfxtune_min(7, gfxtune_i8_from_float(value))));
    else if (dtype == GFXTUNE_E8M0)
        ((uint8_t *)array)[index] = gfxtune_e8m0_from_float(value);
    else
        ((float *)array)[index] = value;
}

// The same through a double, which holds every element exactly.
GFXTUNE_INLINE double gfxtune_load_wide(const void *array, int64_t index, int dtype) {
    if (dtype == GFXTUNE_I32)
        return ((const int32_t *)array)[index];
    return dtype == GFXTUNE_F64 ? ((const double *)array)[index]
                                : gfxtune_load(array, index, dtype);
}

GFXTUNE_INLINE void gfxtune_store_wide(void *array, int64_t index, int dtype, double value) {
    if (dtype == GFXTUNE_F64)
        ((double *)array)[index] = value;
    else if (dtype == GFXTUNE_I32)
        ((int32_t *)array)[index] = gfxtune_i32_from_double(value);
    else
        gfxtune_store(array, index, dtype, (float)value);
}

#endif
