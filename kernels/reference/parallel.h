// One loop for both kinds of device: a grid of threads on a GPU, OpenMP on the CPU.
//
//     GFXTUNE_PARALLEL { per-thread state; GFXTUNE_EACH(i, count) { ... } combine; }
#ifndef GFXTUNE_REFERENCE_PARALLEL_H
#define GFXTUNE_REFERENCE_PARALLEL_H

#include "harness_arguments.h"

#include <gfxtune/convert.h>

#if GFXTUNE_GPU
#define GFXTUNE_PARALLEL
#define GFXTUNE_EACH(i, count)                                                                     \
    for (int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; i < (count);                  \
         i += (int64_t)gridDim.x * blockDim.x)
#else
#define GFXTUNE_PARALLEL _Pragma("omp parallel")
#define GFXTUNE_EACH(i, count)                                                                     \
    _Pragma("omp for schedule(static)") for (int64_t i = 0; i < (count); i++)
#endif

// NOLINTNEXTLINE(readability-non-const-parameter): written through the builtin
GFXTUNE_INLINE void atomic_add(uint64_t *total, uint64_t value) {
#ifdef __CUDA_ARCH__
    atomicAdd(total, value);
#else
    __atomic_fetch_add(total, value, __ATOMIC_RELAXED);
#endif
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the builtin
GFXTUNE_INLINE void atomic_max(uint64_t *largest, uint64_t value) {
#ifdef __CUDA_ARCH__
    if (*(volatile uint64_t *)largest < value)
        atomicMax(largest, value);
#else
    uint64_t seen = __atomic_load_n(largest, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(largest, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}

// Joins every thread's value into the total, as a sum or a maximum, with one atomic operation a
// workgroup.
GFXTUNE_INLINE void combine_from_all(uint64_t *total, uint64_t value, bool maximum) {
#if GFXTUNE_GPU
    __shared__ uint64_t values[GFXTUNE_CHECK_THREADS];
    for (unsigned half = GFXTUNE_CHECK_THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half)
            values[threadIdx.x] = value;
        __syncthreads();
        uint64_t other = threadIdx.x < half ? values[threadIdx.x + half] : 0;
        value = !maximum ? value + other : other > value ? other : value;
    }
    __syncthreads(); // before a later call reuses them
    if (threadIdx.x != 0 || value == 0)
        return;
#endif
    if (maximum)
        atomic_max(total, value);
    else
        atomic_add(total, value);
}

// For an operation's `prepare`, outside GFXTUNE_PARALLEL.
GFXTUNE_INLINE void ask_for_rounds(const gfxtune_reference_header *header, int64_t rounds) {
#if GFXTUNE_GPU
    if (blockIdx.x != 0 || threadIdx.x != 0)
        return;
#endif
    *header->wanted_rounds = rounds;
}

// Bits that look random, and that every thread can work out for itself.
GFXTUNE_INLINE uint64_t scrambled(uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U + 1;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
    return bits ^ bits >> 32;
}

#endif
