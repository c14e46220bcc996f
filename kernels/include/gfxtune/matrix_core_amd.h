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
constexpr int lane_k = 16 / sizeof(gfxtune_in), fragment_k = lane_k * GFXTUNE_WAVE_SIZE / 16;
#endif

typedef Pack<gfxtune_in, lane_k> Fragment;

struct Sums {
    Vector<gfxtune_sum, sums_per_lane> at;
};

GFXTUNE_INLINE int sum_row(unsigned lane, int i) {
#ifdef __GFX11__
    return 2 * i + lane / 16;
#elif GFXTUNE_DTYPE == GFXTUNE_F64
    return 4 * i + lane / 16;
#else
    return lane / 16 * sums_per_lane + i;
#endif
}

GFXTUNE_INLINE int sum_column(unsigned lane, int) {
    return lane % 16;
}

template <class Tile> GFXTUNE_INLINE int tile_row(int row) {
    return row;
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

#define GFXTUNE_ISSUE(builtin, arguments, ...)                                                     \
    multiply_slices<__VA_ARGS__>(sums, left, right, [](auto a, auto b, auto c) {                   \
        return __builtin_amdgcn_##builtin arguments;                                               \
    })

#define GFXTUNE_MFMA(name, ...) GFXTUNE_ISSUE(mfma_##name, (a, b, c, 0, 0, 0), __VA_ARGS__)
#define GFXTUNE_WMMA(name, ...) GFXTUNE_ISSUE(wmma_##name, (a, b, c), __VA_ARGS__)
#define GFXTUNE_WMMA_SIGNED(name, ...)                                                             \
    GFXTUNE_ISSUE(wmma_##name, (true, a, true, b, c, false), __VA_ARGS__)

GFXTUNE_INLINE void multiply(Sums &sums, const Fragment &left, const Fragment &right) {
#if GFXTUNE_DTYPE == GFXTUNE_F64
    GFXTUNE_MFMA(f64_16x16x4f64, double);
#elif GFXTUNE_DTYPE == GFXTUNE_F32
    GFXTUNE_MFMA(f32_16x16x4f32, float);
#elif GFXTUNE_DTYPE == GFXTUNE_F16
#if defined(__GFX12__)
    GFXTUNE_WMMA(f32_16x16x16_f16_w32_gfx12, Vector<_Float16, 8>);
#elif defined(__GFX11__)
    GFXTUNE_WMMA(f32_16x16x16_f16_w32, Vector<_Float16, 16>);
#elif defined(__gfx950__)
    GFXTUNE_MFMA(f32_16x16x32_f16, Vector<_Float16, 8>);
#else
    GFXTUNE_MFMA(f32_16x16x16f16, Vector<_Float16, 4>);
#endif
#elif GFXTUNE_DTYPE == GFXTUNE_BF16
#if defined(__GFX12__)
    GFXTUNE_WMMA(f32_16x16x16_bf16_w32_gfx12, Vector<short, 8>);
#elif defined(__GFX11__)
    GFXTUNE_WMMA(f32_16x16x16_bf16_w32, Vector<short, 16>);
#elif defined(__gfx950__)
    GFXTUNE_MFMA(f32_16x16x32_bf16, Vector<__bf16, 8>);
#elif defined(__gfx908__)
    GFXTUNE_MFMA(f32_16x16x8bf16, Vector<short, 2>);
#else
    GFXTUNE_MFMA(f32_16x16x16bf16_1k, Vector<short, 4>);
#endif
#elif GFXTUNE_DTYPE == GFXTUNE_F8
#if defined(__GFX12__)
    GFXTUNE_WMMA(f32_16x16x16_fp8_fp8_w32_gfx12, Vector<int, 2>);
#else
    GFXTUNE_MFMA(f32_16x16x32_fp8_fp8, long);
#endif
#elif defined(__GFX12__)
    GFXTUNE_WMMA_SIGNED(i32_16x16x16_iu8_w32_gfx12, Vector<int, 2>);
#elif defined(__GFX11__)
    GFXTUNE_WMMA_SIGNED(i32_16x16x16_iu8_w32, Vector<int, 4>);
#elif defined(__gfx950__)
    GFXTUNE_MFMA(i32_16x16x64_i8, Vector<int, 4>);
#elif defined(__gfx942__)
    GFXTUNE_MFMA(i32_16x16x32_i8, long);
#else
    GFXTUNE_MFMA(i32_16x16x16i8, int);
#endif
}

} // namespace gfxtune

#endif
