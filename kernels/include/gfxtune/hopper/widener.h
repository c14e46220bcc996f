// Turns 4-bit codes into scaled 16-bit weights, two at a time and without a conversion instruction.
// Each weight is rounded once. A widener serves one block of a lane's two rows, whose scales
// `dtype` must hold exactly. `pair(row, word, i)` gives the weights of nibbles i and i + 4.
#ifndef GFXTUNE_HOPPER_WIDENER_H
#define GFXTUNE_HOPPER_WIDENER_H

#include <gfxtune/hopper/arithmetic.h>
#include <gfxtune/kernel.h>

namespace gfxtune {

typedef GFXTUNE_STORAGE(GFXTUNE_B_SCALE_DTYPE) WeightScale;

constexpr bool widens_to_half = GFXTUNE_DTYPE == GFXTUNE_F16;
constexpr uint32_t both_halves = 0x10001; // times 16 bits, gives them twice

// Of values that need no rounding.
GFXTUNE_INLINE uint32_t pair_of(float low, float high) {
    return widens_to_half ? ptx::f16_from_float(low) | (uint32_t)ptx::f16_from_float(high) << 16
                          : __byte_perm(gfxtune_float_bits(low), gfxtune_float_bits(high), 0x7632);
}

GFXTUNE_INLINE uint32_t scale_pair(WeightScale low, WeightScale high) {
    if constexpr (GFXTUNE_B_SCALE_DTYPE == GFXTUNE_E8M0) // 0 stands for a subnormal
        return ptx::larger_halves((high * 0x10000U + low) << 7, both_halves << 6);
    if constexpr (GFXTUNE_B_SCALE_DTYPE != GFXTUNE_F8)
        return __byte_perm(low, high, 0x5410);
    uint32_t halves = ptx::f16_pair_from_f8(__byte_perm(low, high, 0x40));
    return widens_to_half ? halves
                          : pair_of(ptx::f16_to_float(halves), ptx::f16_to_float(halves >> 16));
}

// Takes one instruction to make a weight of a placed code, and widening is what limits a thin
// product. A code that is placed among the subnormals is worth its value over a large power of two.
// That power is folded into the scale, less some headroom, which `sum_factor` then makes up for.
// Where a scale is too large even so, widen with `unit` for factors, and then multiply by it.
struct FoldingWidener {
    static constexpr bool is_f4 = GFXTUNE_B_DTYPE == GFXTUNE_F4;
    static constexpr bool is_usable = is_f4 || (!widens_to_half && !GFXTUNE_ZERO_POINTS);
    static constexpr bool always_fits =
        is_f4 && !widens_to_half && GFXTUNE_B_SCALE_DTYPE == GFXTUNE_F8;
    static constexpr int headroom = is_usable && !widens_to_half ? 12 : 0;
    static constexpr float sum_factor = 1 << headroom;
    static constexpr uint32_t unit =
        (widens_to_half ? (15 + 14) << 10 : (127 + (is_f4 ? 126 : 133) - headroom) << 7) *
        both_halves;

    uint32_t factors, upper_factors, offsets; // the last two are for i4

    static GFXTUNE_INLINE uint32_t fold(uint32_t scales) {
        return ptx::multiply_pairs<GFXTUNE_DTYPE>(scales, unit);
    }

    // Not zero if either is infinite.
    static GFXTUNE_INLINE uint32_t overflows(uint32_t factors) {
        constexpr uint32_t least = widens_to_half ? 0x400 : 0x80;
        return ((factors & (0x8000 - least) * both_halves) + least * both_halves) &
               0x8000 * both_halves;
    }

    FoldingWidener() = default;

    GFXTUNE_INLINE explicit FoldingWidener(uint32_t factors) : factors(factors) {
        if constexpr (!is_f4) {
            constexpr uint32_t sixteenth = 0x3d80, placed_minus_eight = 0x8008;
            upper_factors = ptx::multiply_pairs<GFXTUNE_BF16>(factors, sixteenth * both_halves);
            offsets = ptx::multiply_pairs<GFXTUNE_BF16>(factors, placed_minus_eight * both_halves);
        }
    }

    // An e2m1 code's sign goes to the top, and the rest to the low end of the exponent. In bf16 the
    // two places are far enough apart for one product.
    static GFXTUNE_INLINE uint32_t placed_f4(uint32_t codes, int up) {
        return widens_to_half ? (codes << up | codes << (up - 3)) & 0x8e00 * both_halves
                              : codes * (65U << (up - 6)) & 0x81c0 * both_halves;
    }

    // Flipping its sign bit turns an i4 code q into q + 8.
    GFXTUNE_INLINE uint32_t pair(int row, uint32_t word, int i) const {
        uint32_t bytes = word >> i / 2 * 8, mask = 15 * both_halves << i % 2 * 4;
        if constexpr (is_f4)
            return ptx::multiply_pairs<GFXTUNE_DTYPE>(placed_f4(bytes & mask, 12 - i % 2 * 4),
                                                      ptx::half_twice(factors, row));
        return ptx::multiply_add_bf16_pairs(ptx::and_xor(bytes, mask, 8 * both_halves << i % 2 * 4),
                                            ptx::half_twice(i % 2 ? upper_factors : factors, row),
                                            ptx::half_twice(offsets, row));
    }
};

// For i4, where the product of a scale and a code's offset would not be exact.
struct OffsetWidener {
    // The power of two whose last mantissa bit is worth 1. A code in its low bits adds to its
    // value.
    static constexpr int base = widens_to_half ? 1024 : 128;
    static constexpr uint32_t base_bits = widens_to_half ? 0x6400 : 0x4300;

    uint32_t scales, offsets, flips[2];

    OffsetWidener() = default;

    // Flipping its sign bit turns a code q into q + 8, and flipping the rest into 7 - q. The zero
    // point chooses between them, so that the offset is one that bf16 holds exactly.
    GFXTUNE_INLINE OffsetWidener(uint32_t given_scales, const int (&zeros)[2])
        : scales(given_scales) {
        float offset[2];
        GFXTUNE_UNROLL
        for (int row = 0; row < 2; row++) {
            bool mirrors = GFXTUNE_ZERO_POINTS && zeros[row] >= 0;
            flips[row] = (base_bits + (mirrors ? 7 : 8)) * both_halves;
            offset[row] = base + (mirrors ? 7 - zeros[row] : 8 + zeros[row]);
            scales ^= mirrors ? 0x8000U << 16 * row : 0;
        }
        offsets = GFXTUNE_ZERO_POINTS ? pair_of(offset[0], offset[1]) : flips[0];
    }

    // `scales` may hold its sign.
    GFXTUNE_INLINE uint32_t unscaled_pair(int row, uint32_t word, int i) const {
        return ptx::subtract_pairs<GFXTUNE_DTYPE>(
            ptx::and_xor(word >> 4 * i, 15 * both_halves, flips[row]),
            ptx::half_twice(offsets, row));
    }

    GFXTUNE_INLINE uint32_t pair(int row, uint32_t word, int i) const {
        return ptx::multiply_pairs<GFXTUNE_DTYPE>(unscaled_pair(row, word, i),
                                                  ptx::half_twice(scales, row));
    }
};

} // namespace gfxtune

#endif
