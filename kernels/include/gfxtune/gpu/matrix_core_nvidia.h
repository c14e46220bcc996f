// matrix_core.h on mma.sync: two 16x8 instructions side by side.
#ifndef GFXTUNE_MATRIX_CORE_NVIDIA_H
#define GFXTUNE_MATRIX_CORE_NVIDIA_H

namespace gfxtune {

// Hopper's deeper f64 instruction is the faster one where a tile still has several steps of it.
#if GFXTUNE_DTYPE == GFXTUNE_F64 && __CUDA_ARCH__ >= 900 && GFXTUNE_DEEP_TILES
#define GFXTUNE_MMA_BYTES 64
#else
#define GFXTUNE_MMA_BYTES 32
#endif

constexpr int fragment_k = GFXTUNE_MMA_BYTES / sizeof(gfxtune_in);

#if GFXTUNE_DTYPE == GFXTUNE_F64
typedef double Register;
#else
typedef uint32_t Register;
#endif

constexpr int fragment_registers = GFXTUNE_MMA_BYTES / 2 / sizeof(Register);

struct Fragment {
    Register registers[fragment_registers];
};

struct Sums {
    gfxtune_sum at[sums_per_lane];
};

GFXTUNE_INLINE int sum_row(unsigned lane, int i) {
    return lane / 4 + i % 4 / 2 * 8;
}

GFXTUNE_INLINE int sum_column(unsigned lane, int i) {
    return i / 4 * 8 + lane % 4 * 2 + i % 2;
}

// ldmatrix can only transpose pairs of bytes, which leaves a lane with two neighbouring rows.
template <class Tile> constexpr bool in_row_pairs = sizeof(gfxtune_in) == 1 && !Tile::k_major;

// For f64, the four rows that half a warp reads together are chosen to fall on separate banks.
template <class Tile> GFXTUNE_INLINE int tile_row(int row) {
    if constexpr (sizeof(gfxtune_in) == 8)
        return Tile::k_major ? row / 8 * 8 + row % 4 * 2 + (row + row / 4) % 2
                             : row % 2 + row / 2 % 2 * 8 + row / 4 * 2;
    return in_row_pairs<Tile> ? row % 8 * 2 + row / 8 : row;
}

// Each register has 8 of the fragment's rows. The left operand goes down its rows first; the right
// one along k first, so that each instruction finds its pair of registers side by side.
template <class Tile, bool IS_RIGHT>
GFXTUNE_INLINE void load_fragment(Fragment &fragment, const char *tile, int first_row, int first_k,
                                  unsigned lane) {
#if GFXTUNE_DTYPE == GFXTUNE_F64
    constexpr int along = fragment_registers / 2;
    GFXTUNE_UNROLL
    for (int i = 0; i < fragment_registers; i++) {
        int row = lane / 4 + (IS_RIGHT ? i / along : i % 2) * 8,
            k = (IS_RIGHT ? i % along : i / 2) * 4;
        fragment.registers[i] =
            *(const double *)(tile +
                              Tile::offset(first_row, first_k + k, tile_row<Tile>(row), lane % 4));
    }
#else
    auto at = [&](unsigned row, unsigned k) {
        return tile + Tile::offset(first_row, first_k, row, k);
    };
    unsigned quarter = lane / 8, line = lane % 8;
    if constexpr (in_row_pairs<Tile>) {
        uint32_t pairs[4];
        ptx::load_matrices<true>(
            pairs, at(0, quarter / 2 * 16 + line / 2 * 4 + quarter % 2 * 2 + line % 2));
        GFXTUNE_UNROLL
        for (int i = 0; i < 4; i++) {
            int odd_row = IS_RIGHT ? i / 2 : i % 2, half = IS_RIGHT ? i % 2 : i / 2;
            fragment.registers[i] =
                __byte_perm(pairs[2 * half], pairs[2 * half + 1], odd_row ? 0x7531 : 0x6420);
        }
    } else {
        unsigned row = (IS_RIGHT ? quarter / 2 : quarter % 2) * 8 + (Tile::k_major ? line : 0);
        unsigned k =
            (IS_RIGHT ? quarter % 2 : quarter / 2) * (fragment_k / 2) + (Tile::k_major ? 0 : line);
        ptx::load_matrices<!Tile::k_major>(fragment.registers, at(row, k));
    }
#endif
}

GFXTUNE_INLINE void multiply(Sums &sums, const Fragment &left, const Fragment &right) {
    GFXTUNE_UNROLL
    for (int half = 0; half < 2; half++) {
        const Register *columns = right.registers + half * fragment_registers / 2;
#if GFXTUNE_MMA_BYTES == 64
        ptx::mma_deep(sums.at + 4 * half, left.registers, columns);
#else
        ptx::mma<GFXTUNE_DTYPE>(sums.at + 4 * half, left.registers, columns);
#endif
    }
}

} // namespace gfxtune

#endif
