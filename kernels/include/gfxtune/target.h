// What differs between the CPU (C) and GPUs (HIP C++), and between the compilers of each.
#ifndef GFXTUNE_TARGET_H
#define GFXTUNE_TARGET_H

#if defined(__CUDA_ARCH__) || defined(__AMDGCN__)
#define GFXTUNE_GPU 1

// Some run-time compilers declare these types and some do not; a macro suits both.
typedef signed char gfxtune_int8;
typedef int gfxtune_int32;
typedef long long gfxtune_int64;
typedef unsigned char gfxtune_uint8;
typedef unsigned short gfxtune_uint16;
typedef unsigned gfxtune_uint32;
typedef unsigned long long gfxtune_uint64;
#define int8_t gfxtune_int8
#define int32_t gfxtune_int32
#define int64_t gfxtune_int64
#define uint8_t gfxtune_uint8
#define uint16_t gfxtune_uint16
#define uint32_t gfxtune_uint32
#define uint64_t gfxtune_uint64

#if defined(__AMDGCN__) && !defined(__HIPCC_RTC__)
#include <gfxtune/gpu/bare_clang.h>
#endif

#define GFXTUNE_KERNEL extern "C" __global__
#define GFXTUNE_INLINE __device__ __forceinline__
#define GFXTUNE_UNROLL _Pragma("unroll")

#if defined(__CUDA_ARCH__) || defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define GFXTUNE_WAVE_SIZE 32
#else
#define GFXTUNE_WAVE_SIZE 64
#endif

#else
#define GFXTUNE_GPU 0

#include <stdbool.h>
#include <stdint.h>

#define GFXTUNE_KERNEL __attribute__((visibility("default")))
#define GFXTUNE_INLINE static inline __attribute__((always_inline))
#define GFXTUNE_UNROLL _Pragma("GCC unroll 64")
#endif

// The tuner appends this to a source for the kernels that its descriptor launches.
#ifdef __cplusplus
template <class Entry, class Arguments> constexpr bool gfxtune_takes = false;
template <class Arguments> constexpr bool gfxtune_takes<void (*)(Arguments), Arguments> = true;
#define GFXTUNE_CHECK_ENTRY(entry, type)                                                           \
    static_assert(gfxtune_takes<decltype(&entry), type>,                                           \
                  "the entry " #entry " must take one " #type ", by value");
#else
#define GFXTUNE_CHECK_ENTRY(entry, type)                                                           \
    _Static_assert(_Generic(&entry, void (*)(type): 1, int (*)(type): 1, default: 0),              \
                   "the entry " #entry " must take one " #type ", by value");
#endif

GFXTUNE_INLINE int64_t gfxtune_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

GFXTUNE_INLINE int64_t gfxtune_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

GFXTUNE_INLINE int64_t gfxtune_ceil_div(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

#endif
