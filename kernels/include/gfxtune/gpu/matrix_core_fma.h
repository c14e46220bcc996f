// matrix_core.h for f32, where the matrix cores would round it: each of 32 lanes keeps 2x4 of the
// sums, and adds to them with ordinary multiply-adds.
#ifndef GFXTUNE_MATRIX_CORE_FMA_H
#define GFXTUNE_MATRIX_CORE_FMA_H

namespace gfxtune {

constexpr int fragment_k = 1;

// Rows lie side by side, whichever way the factor runs. Read along k, neighbouring operands would
// fall into one bank of registers, and each multiply-add would wait a cycle.
template <int ROWS, int DEPTH, bool K_MAJOR> struct CoreTile {
    static constexpr int rows = ROWS, depth = DEPTH, swizzle_period = 8;
    static constexpr bool k_major = K_MAJOR, turned = K_MAJOR;
    static constexpr int lines = K_MAJOR ? ROWS : DEPTH, line_length = K_MAJOR ? DEPTH : ROWS;
    static constexpr unsigned pitch = (ROWS + 4) * sizeof(float), bytes = DEPTH * pitch;
    static constexpr unsigned line_bytes = K_MAJOR ? sizeof(float) : pitch;

    static GFXTUNE_INLINE unsigned line_offset(unsigned line, unsigned position) {
        return line * line_bytes + position * (K_MAJOR ? pitch : (unsigned)sizeof(float));
    }
};

typedef Pack<float, 4> Fragment;
typedef Pack<float, sums_per_lane> Sums;

// Shared memory serves wide reads at full speed when pairs of near lanes ask for the same bytes.
GFXTUNE_INLINE int sum_row(unsigned lane, int i) {
    return (lane / 8 * 2 + lane % 2) * 2 + i / 4;
}

GFXTUNE_INLINE int sum_column(unsigned lane, int i) {
    return lane / 2 % 4 * 4 + i % 4;
}

template <class Tile> GFXTUNE_INLINE int tile_row(int row) {
    return row;
}

template <class Tile, bool IS_RIGHT>
GFXTUNE_INLINE void load_fragment(Fragment &fragment, const char *tile, int first_row, int first_k,
                                  unsigned lane) {
    const float *line = (const float *)(tile + first_k * Tile::pitch) + first_row;
    if constexpr (IS_RIGHT) {
        fragment = *(const Fragment *)(line + sum_column(lane, 0));
    } else {
        Pack<float, 2> pair = *(const Pack<float, 2> *)(line + sum_row(lane, 0));
        fragment = {{pair.at[0], pair.at[1]}};
    }
}

GFXTUNE_INLINE void multiply(Sums &sums, const Fragment &left, const Fragment &right) {
    GFXTUNE_UNROLL
    for (int i = 0; i < sums_per_lane; i++)
        sums.at[i] += left.at[i / 4] * right.at[i % 4];
}

// A copy. A wide store of the sums themselves would dictate their banks, for the whole loop.
GFXTUNE_INLINE float finished(float sum) {
    return sum + 0.0F;
}

} // namespace gfxtune

#endif
