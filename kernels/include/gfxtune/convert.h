// Elements to and from float. Narrow types are held as their bits; rounding is to nearest even.
#ifndef GFXTUNE_CONVERT_H
#define GFXTUNE_CONVERT_H

#include <gfxtune/target.h>
#include <gfxtune/words.h>

#if defined(__CUDA_ARCH__)
#include <gfxtune/ptx.h>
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

GFXTUNE_INLINE float gfxtune_bf16_to_float(uint16_t bits) {
    return gfxtune_bits_float((uint32_t)bits << 16);
}

GFXTUNE_INLINE uint16_t gfxtune_bf16_from_float(float value) {
    uint32_t bits = gfxtune_float_bits(value);
    bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return (uint16_t)((is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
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

// Element `index` of an array of `dtype`. A constant `dtype` costs nothing.
GFXTUNE_INLINE float gfxtune_load(const void *array, int64_t index, int dtype) {
    if (dtype == GFXTUNE_F16)
        return gfxtune_f16_to_float(((const uint16_t *)array)[index]);
    if (dtype == GFXTUNE_BF16)
        return gfxtune_bf16_to_float(((const uint16_t *)array)[index]);
    return ((const float *)array)[index];
}

GFXTUNE_INLINE void gfxtune_store(void *array, int64_t index, int dtype, float value) {
    if (dtype == GFXTUNE_F16)
        ((uint16_t *)array)[index] = gfxtune_f16_from_float(value);
    else if (dtype == GFXTUNE_BF16)
        ((uint16_t *)array)[index] = gfxtune_bf16_from_float(value);
    else
        ((float *)array)[index] = value;
}

#endif
