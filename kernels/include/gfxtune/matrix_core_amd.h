// matrix_core.h on MFMA (CDNA) and WMMA (RDNA 3 and 4).
//
// A lane holds one row and a run of consecutive k, which is one 16-byte read. The hardware numbers
// k differently, but a product does not change when both factors permute k alike.
#ifndef GFXTUNE_MATRIX_CORE_AMD_H
#define GFXTUNE_MATRIX_CORE_AMD_H

namespace gfxtune {

template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

#ifdef __GFX11__
constexpr int lane_k = 16, fragment_k = 16; // the upper half of the wave repeats the lower
#else
constexpr int lane_k = 8, fragment_k = lane_k * GFXTUNE_WAVE_SIZE / 16;
#endif

typedef Pack<gfxtune_in, lane_k> Fragment;

struct Sums {
    Vector<float, sums_per_lane> at;
};

GFXTUNE_INLINE int sum_row(unsigned lane, int i) {
#ifdef __GFX11__
    return 2 * i + lane / 16;
#else
    return lane / 16 * sums_per_lane + i;
#endif
}

GFXTUNE_INLINE int sum_column(unsigned lane, int) {
    return lane % 16;
}

template <class Tile, bool IS_RIGHT>
GFXTUNE_INLINE void load_fragment(Fragment &fragment, const char *tile, int first_row, int first_k,
                                  unsigned lane) {
    constexpr int run = Tile::k_major ? 16 / sizeof(gfxtune_in) : 1;
    typedef Pack<gfxtune_in, run> Run;
    unsigned k = lane / 16 * lane_k % fragment_k;
    GFXTUNE_UNROLL
    for (int i = 0; i < lane_k; i += run) {
        Run part = *(const Run *)(tile + Tile::offset(first_row, first_k, lane % 16, k + i));
        __builtin_memcpy(fragment.at + i, &part, sizeof part);
    }
}

// Feeds the fragments to `instruction` in slices of its operand type.
template <class Operand, class Instruction>
GFXTUNE_INLINE void multiply_slices(Sums &sums, const Fragment &left, const Fragment &right,
                                    Instruction instruction) {
    GFXTUNE_UNROLL
    for (int i = 0; i < lane_k; i += sizeof(Operand) / sizeof(gfxtune_in)) {
        Operand a, b;
        __builtin_memcpy(&a, left.at + i, sizeof a);
        __builtin_memcpy(&b, right.at + i, sizeof b);
        sums.at = instruction(a, b, sums.at);
    }
}

#define GFXTUNE_ISSUE(element, count, builtin, ...)                                                \
    multiply_slices<Vector<element, count>>(sums, left, right, [](auto a, auto b, auto c) {        \
        return __builtin_amdgcn_##builtin(__VA_ARGS__);                                            \
    })

GFXTUNE_INLINE void multiply(Sums &sums, const Fragment &left, const Fragment &right) {
#if GFXTUNE_DTYPE == GFXTUNE_F16
#if defined(__GFX12__)
    GFXTUNE_ISSUE(_Float16, 8, wmma_f32_16x16x16_f16_w32_gfx12, a, b, c);
#elif defined(__GFX11__)
    GFXTUNE_ISSUE(_Float16, 16, wmma_f32_16x16x16_f16_w32, a, b, c);
#elif defined(__gfx950__)
    GFXTUNE_ISSUE(_Float16, 8, mfma_f32_16x16x32_f16, a, b, c, 0, 0, 0);
#else
    GFXTUNE_ISSUE(_Float16, 4, mfma_f32_16x16x16f16, a, b, c, 0, 0, 0);
#endif
#elif GFXTUNE_DTYPE == GFXTUNE_BF16
#if defined(__GFX12__)
    GFXTUNE_ISSUE(short, 8, wmma_f32_16x16x16_bf16_w32_gfx12, a, b, c);
#elif defined(__GFX11__)
    GFXTUNE_ISSUE(short, 16, wmma_f32_16x16x16_bf16_w32, a, b, c);
#elif defined(__gfx950__)
    GFXTUNE_ISSUE(__bf16, 8, mfma_f32_16x16x32_bf16, a, b, c, 0, 0, 0);
#elif defined(__gfx908__)
    GFXTUNE_ISSUE(short, 2, mfma_f32_16x16x8bf16, a, b, c, 0, 0, 0);
#else
    GFXTUNE_ISSUE(short, 4, mfma_f32_16x16x16bf16_1k, a, b, c, 0, 0, 0);
#endif
#endif
}

} // namespace gfxtune

#endif
