// Turns 4-bit codes into scaled 16-bit weights, two at a time and without a conversion instruction.
// Every step is exact but the last, the product with the scale, which rounds once.
#ifndef GFXTUNE_HOPPER_WIDENER_H
#define GFXTUNE_HOPPER_WIDENER_H

#include <gfxtune/hopper/arithmetic.h>
#include <gfxtune/kernel.h>

namespace gfxtune {

// For one block of one row. `dtype` must hold its scale exactly.
struct Widener {
    typedef GFXTUNE_STORAGE(GFXTUNE_B_SCALE_DTYPE) Scale;
    static constexpr bool is_half = GFXTUNE_DTYPE == GFXTUNE_F16;
    static constexpr int mantissa_bits = is_half ? 10 : 7;
    static constexpr uint32_t both = 0x10001; // times 16 bits, gives them twice

    // The power of two whose last mantissa bit is worth 1. A code in its low bits adds to its
    // value.
    static constexpr int base = 1 << mantissa_bits;
    static constexpr uint32_t base_bits = is_half ? 0x6400 : 0x4300;

    uint32_t scale, flip, offset;

    // Of a value that needs no rounding.
    static GFXTUNE_INLINE uint32_t twice(float value) {
        return is_half ? __byte_perm(ptx::f16_from_float(value), 0, 0x1010)
                       : __byte_perm(gfxtune_float_bits(value), 0, 0x3232);
    }

    static GFXTUNE_INLINE uint32_t scale_twice(Scale stored) {
        if constexpr (GFXTUNE_B_SCALE_DTYPE == GFXTUNE_E8M0) // 0 stands for a subnormal
            return max(stored * (both << 7), both << 6);
        else if constexpr (GFXTUNE_B_SCALE_DTYPE != GFXTUNE_F8)
            return __byte_perm(stored, 0, 0x1010);
        else if constexpr (is_half)
            return __byte_perm(ptx::f16_from_f8(stored), 0, 0x1010);
        else
            return twice(ptx::f16_to_float(ptx::f16_from_f8(stored)));
    }

    Widener() = default;

    // Flipping its sign bit turns a code q into q + 8, and flipping the rest into 7 - q. The zero
    // point chooses between them, so that the offset is one that bf16 holds exactly.
    GFXTUNE_INLINE Widener(Scale stored, int zero) {
        bool mirrors = GFXTUNE_ZERO_POINTS && zero >= 0;
        flip = (base_bits + (mirrors ? 7 : 8)) * both;
        offset = GFXTUNE_ZERO_POINTS ? twice(base + (mirrors ? 7 - zero : 8 + zero)) : flip;
        scale = scale_twice(stored) ^ (mirrors ? 0x8000 * both : 0);
    }

    // An e2m1 code's sign goes to the top, and the rest to the low end of the exponent. That gives
    // its value over `f4_factor`. In bf16 the two places are far enough apart for one product.
    static constexpr uint32_t f4_factor = (is_half ? 0x7400 : 0x7e80) * both;

    static GFXTUNE_INLINE uint32_t placed_f4(uint32_t word, int i) {
        uint32_t codes = word >> i / 2 * 8 & 15 * both << i % 2 * 4;
        int up = 12 - i % 2 * 4;
        return is_half ? (codes << up | codes << (up - 3)) & 0x8e00 * both
                       : codes * (65U << (up - 6)) & 0x81c0 * both;
    }

    // Of nibbles i and i + 4. `scale` may hold its sign.
    GFXTUNE_INLINE uint32_t unscaled_pair(uint32_t word, int i) const {
        return GFXTUNE_B_DTYPE == GFXTUNE_I4
                   ? ptx::subtract_pairs<GFXTUNE_DTYPE>(
                         ptx::and_xor(word >> 4 * i, 15 * both, flip), offset)
                   : ptx::multiply_pairs<GFXTUNE_DTYPE>(placed_f4(word, i), f4_factor);
    }

    GFXTUNE_INLINE uint32_t pair(uint32_t word, int i) const {
        return ptx::multiply_pairs<GFXTUNE_DTYPE>(unscaled_pair(word, i), scale);
    }
};

} // namespace gfxtune

#endif
