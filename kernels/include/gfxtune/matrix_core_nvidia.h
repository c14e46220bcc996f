// matrix_core.h on mma.sync: two 16x8 instructions side by side.
#ifndef GFXTUNE_MATRIX_CORE_NVIDIA_H
#define GFXTUNE_MATRIX_CORE_NVIDIA_H

namespace gfxtune {

constexpr int fragment_k = 16;

struct Fragment {
    uint32_t registers[4];
};

struct Sums {
    float at[sums_per_lane];
};

GFXTUNE_INLINE int sum_row(unsigned lane, int i) {
    return lane / 4 + i % 4 / 2 * 8;
}

GFXTUNE_INLINE int sum_column(unsigned lane, int i) {
    return i / 4 * 8 + lane % 4 * 2 + i % 2;
}

// Each register is a quarter of the fragment. The left operand goes down its rows first; the right
// one along k first, so that each instruction finds its pair of registers side by side.
template <class Tile, bool IS_RIGHT>
GFXTUNE_INLINE void load_fragment(Fragment &fragment, const char *tile, int first_row, int first_k,
                                  unsigned lane) {
    unsigned quarter = lane / 8, line = lane % 8;
    unsigned row = (IS_RIGHT ? quarter / 2 : quarter % 2) * 8 + (Tile::k_major ? line : 0);
    unsigned k = (IS_RIGHT ? quarter % 2 : quarter / 2) * 8 + (Tile::k_major ? 0 : line);
    ptx::load_matrices<!Tile::k_major>(fragment.registers,
                                       tile + Tile::offset(first_row, first_k, row, k));
}

GFXTUNE_INLINE void multiply(Sums &sums, const Fragment &left, const Fragment &right) {
    ptx::mma<GFXTUNE_DTYPE>(sums.at, left.registers, right.registers);
    ptx::mma<GFXTUNE_DTYPE>(sums.at + 4, left.registers, right.registers + 2);
}

} // namespace gfxtune

#endif
