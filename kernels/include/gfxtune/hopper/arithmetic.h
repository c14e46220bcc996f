// The instructions that widen 4-bit weights.
#include <gfxtune/gpu/ptx.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_HOPPER_ARITHMETIC_H
#define GFXTUNE_HOPPER_ARITHMETIC_H

namespace ptx {

// (a & b) ^ c. With two constants, the compiler would make it two instructions.
GFXTUNE_INLINE uint32_t and_xor(uint32_t a, uint32_t b, uint32_t c) {
    asm("lop3.b32 %0, %0, %1, %2, 0x6a;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

GFXTUNE_INLINE bool in_any_lane(bool holds) {
    return __any_sync(~0U, holds);
}

GFXTUNE_INLINE uint32_t f16_pair_from_f8(uint16_t bits) {
    uint32_t pair;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(bits));
    return pair;
}

GFXTUNE_INLINE uint32_t larger_halves(uint32_t a, uint32_t b) {
    asm("max.u16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

// Arithmetic on pairs takes such an operand for free.
GFXTUNE_INLINE uint32_t half_twice(uint32_t pair, int half) {
    if (half)
        asm("{ .reg .b16 low, high; mov.b32 {low, high}, %0; mov.b32 %0, {high, high}; }"
            : "+r"(pair));
    else
        asm("{ .reg .b16 low, high; mov.b32 {low, high}, %0; mov.b32 %0, {low, low}; }"
            : "+r"(pair));
    return pair;
}

// Arithmetic on two f16 or two bf16 at once.
template <int DTYPE> GFXTUNE_INLINE uint32_t subtract_pairs(uint32_t a, uint32_t b) {
    if constexpr (DTYPE == GFXTUNE_F16)
        asm("sub.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    else
        asm("sub.rn.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

// Volatile, so that it cannot move ahead of the wait for a wgmma that still reads its register.
template <int DTYPE> GFXTUNE_INLINE uint32_t multiply_pairs(uint32_t a, uint32_t b) {
    if constexpr (DTYPE == GFXTUNE_F16)
        asm volatile("mul.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    else
        asm volatile("mul.rn.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

// Volatile for the same reason. It rounds once.
GFXTUNE_INLINE uint32_t multiply_add_bf16_pairs(uint32_t a, uint32_t b, uint32_t c) {
    asm volatile("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

} // namespace ptx

#endif
