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

GFXTUNE_INLINE uint16_t f16_from_f8(uint8_t bits) {
    uint32_t pair;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((uint16_t)bits));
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

} // namespace ptx

#endif
