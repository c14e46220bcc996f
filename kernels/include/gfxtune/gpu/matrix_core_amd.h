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

// MFMA also comes with a side of 32, for fragments of half the depth.
template <int SIDE> struct SquareSums {
    Vector<gfxtune_sum, SIDE * SIDE / GFXTUNE_WAVE_SIZE> at;
};

typedef SquareSums<16> Sums;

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
    constexpr int run = 16 / sizeof(gfxtune_in);
    unsigned k = lane / 16 * lane_k % fragment_k;
    if constexpr (Tile::k_major) {
        GFXTUNE_UNROLL
        for (int i = 0; i < lane_k; i += run) {
            auto part = *(const Pack<gfxtune_in, run> *)(tile + Tile::offset(first_row, first_k,
                                                                             lane % 16, k + i));
            __builtin_memcpy(fragment.at + i, &part, sizeof part);
        }
    } else { // summed so that all but the lane's part folds into the instruction
        auto column = (const gfxtune_in *)tile + (k * Tile::rows + lane % 16) + first_row;
        GFXTUNE_UNROLL
        for (int i = 0; i < lane_k; i++)
            fragment.at[i] = column[(first_k + i) * Tile::rows];
    }
}

// Feeds the fragments to `instruction` in slices of its operand type.
template <class Operand, int SIDE, class Instruction>
GFXTUNE_INLINE void multiply_slices(SquareSums<SIDE> &sums, const Fragment &left,
                                    const Fragment &right, Instruction instruction) {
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

#define GFXTUNE_MFMA(small, large, ...)                                                            \
    if constexpr (SIDE == 16)                                                                      \
        GFXTUNE_ISSUE(mfma_##small, (a, b, c, 0, 0, 0), __VA_ARGS__);                              \
    else                                                                                           \
        GFXTUNE_ISSUE(mfma_##large, (a, b, c, 0, 0, 0), __VA_ARGS__)
#define GFXTUNE_WMMA(name, ...) GFXTUNE_ISSUE(wmma_##name, (a, b, c), __VA_ARGS__)
#define GFXTUNE_WMMA_SIGNED(name, ...)                                                             \
    GFXTUNE_ISSUE(wmma_##name, (true, a, true, b, c, false), __VA_ARGS__)

template <int SIDE>
GFXTUNE_INLINE void multiply(SquareSums<SIDE> &sums, const Fragment &left, const Fragment &right) {
#if GFXTUNE_DTYPE == GFXTUNE_F4
    static_assert(SIDE == 0, "f4 has only multiply_microscaled");
#elif GFXTUNE_DTYPE == GFXTUNE_F64
    GFXTUNE_ISSUE(mfma_f64_16x16x4f64, (a, b, c, 0, 0, 0), double);
#elif GFXTUNE_DTYPE == GFXTUNE_F32
    GFXTUNE_MFMA(f32_16x16x4f32, f32_32x32x2f32, float);
#elif GFXTUNE_DTYPE == GFXTUNE_F16
#if defined(__GFX12__)
    GFXTUNE_WMMA(f32_16x16x16_f16_w32_gfx12, Vector<_Float16, 8>);
#elif defined(__GFX11__)
    GFXTUNE_WMMA(f32_16x16x16_f16_w32, Vector<_Float16, 16>);
#elif defined(__gfx950__)
    GFXTUNE_MFMA(f32_16x16x32_f16, f32_32x32x16_f16, Vector<_Float16, 8>);
#else
    GFXTUNE_MFMA(f32_16x16x16f16, f32_32x32x8f16, Vector<_Float16, 4>);
#endif
#elif GFXTUNE_DTYPE == GFXTUNE_BF16
#if defined(__GFX12__)
    GFXTUNE_WMMA(f32_16x16x16_bf16_w32_gfx12, Vector<short, 8>);
#elif defined(__GFX11__)
    GFXTUNE_WMMA(f32_16x16x16_bf16_w32, Vector<short, 16>);
#elif defined(__gfx950__)
    GFXTUNE_MFMA(f32_16x16x32_bf16, f32_32x32x16_bf16, Vector<__bf16, 8>);
#elif defined(__gfx908__)
    GFXTUNE_MFMA(f32_16x16x8bf16, f32_32x32x4bf16, Vector<short, 2>);
#else
    GFXTUNE_MFMA(f32_16x16x16bf16_1k, f32_32x32x8bf16_1k, Vector<short, 4>);
#endif
#elif GFXTUNE_DTYPE == GFXTUNE_F8
#if defined(__GFX12__)
    GFXTUNE_WMMA(f32_16x16x16_fp8_fp8_w32_gfx12, Vector<int, 2>);
#else
    GFXTUNE_MFMA(f32_16x16x32_fp8_fp8, f32_32x32x16_fp8_fp8, long);
#endif
#elif defined(__GFX12__)
    GFXTUNE_WMMA_SIGNED(i32_16x16x16_iu8_w32_gfx12, Vector<int, 2>);
#elif defined(__GFX11__)
    GFXTUNE_WMMA_SIGNED(i32_16x16x16_iu8_w32, Vector<int, 4>);
#elif defined(__gfx950__)
    GFXTUNE_MFMA(i32_16x16x64_i8, i32_32x32x32_i8, Vector<int, 4>);
#elif defined(__gfx942__)
    GFXTUNE_MFMA(i32_16x16x32_i8, i32_32x32x16_i8, long);
#else
    GFXTUNE_MFMA(i32_16x16x16i8, i32_32x32x8i8, int);
#endif
}

// gfx950 reaches its full rate in f8 only with an instruction that takes two fragments of each.
#if defined(__gfx950__) && GFXTUNE_DTYPE == GFXTUNE_F8
constexpr bool has_multiply_two = true;

template <int SIDE>
GFXTUNE_INLINE void multiply_two(SquareSums<SIDE> &sums, const Fragment *left,
                                 const Fragment *right) {
    Vector<int, 8> a, b;
    __builtin_memcpy(&a, left, sizeof a);
    __builtin_memcpy(&b, right, sizeof b);
    if constexpr (SIDE == 16)
        sums.at = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, sums.at, 0, 0, 0, 0, 0, 0);
    else
        sums.at = __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(a, b, sums.at, 0, 0, 0, 0, 0, 0);
}
#else
constexpr bool has_multiply_two = false;
#endif

// On gfx950, the product over 128 positions of k: two fragments of f8, or one of f4. A lane gives
// its row's e8m0 for the positions from lane / 16 * 32 on.
template <int SIDE>
GFXTUNE_INLINE void multiply_microscaled(SquareSums<SIDE> &sums, const Fragment *left,
                                         unsigned left_scale, const Fragment *right,
                                         unsigned right_scale) {
#ifdef __gfx950__
    constexpr int format = GFXTUNE_DTYPE == GFXTUNE_F4 ? 4 : 0, bytes = format ? 16 : 32;
    Vector<int, 8> a = {}, b = {};
    __builtin_memcpy(&a, left, bytes);
    __builtin_memcpy(&b, right, bytes);
    sums.at = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, sums.at, format, format, 0,
                                                               left_scale, 0, right_scale);
#else
    static_assert(SIDE == 0, "only gfx950 has microscaling");
#endif
}

} // namespace gfxtune

#endif
