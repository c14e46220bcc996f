// What one wave holds in registers for one step along k.
#ifndef GFXTUNE_CDNA_OPERANDS_H
#define GFXTUNE_CDNA_OPERANDS_H

#include <gfxtune/cdna/isa.h>
#include <gfxtune/gpu/matrix_core.h>
#include <gfxtune/gpu/scaled_tile.h>

namespace gfxtune {

// A wave's rows of one tile, as `count` operands of SIDE rows, each PARTS fragments deep.
template <class Tile, int WAVES, int SIDE, int PARTS> struct WaveOperands {
    static constexpr int rows = Tile::rows / WAVES, count = rows / SIDE;
    static constexpr int part_k = GFXTUNE_WAVE_SIZE / SIDE * lane_k;
    // Where rows lie side by side, one read serves `run` operands, which take a row each.
    static constexpr int run = Tile::k_major ? 1 : (count | lane_k) & -(count | lane_k);
    static constexpr int reads = count / run * PARTS;

    isa::Words at[count][PARTS];

    static GFXTUNE_INLINE unsigned row_of(unsigned operand, unsigned row) {
        return (operand / run * SIDE + row) * run + operand % run;
    }

    // One of the step's `reads`.
    GFXTUNE_INLINE void read(const char *tile, unsigned wave, unsigned lane, int step, int number) {
        int first = number / PARTS * run, part = number % PARTS;
        unsigned first_k = (step * PARTS + part) * part_k, k = lane / SIDE * lane_k;
        unsigned row = wave * rows + lane % SIDE * run;
        // A lane's own offset is kept apart, so that the rest folds into the instruction.
        if constexpr (Tile::k_major) {
            const char *own = tile + Tile::line_offset(row, first_k + k);
            at[first][part] =
                isa::read_shared((const isa::Words *)(own + first * SIDE * Tile::line_bytes));
        } else {
            const char *own = tile + Tile::line_offset(k, row);
            Vector<gfxtune_in, lane_k> turned[run];
            GFXTUNE_UNROLL
            for (int e = 0; e < lane_k; e++) {
                const char *place = own + Tile::line_offset(first_k + e, first * SIDE);
                auto neighbours = isa::read_shared((const Vector<gfxtune_in, run> *)place);
                GFXTUNE_UNROLL
                for (int j = 0; j < run; j++)
                    turned[j][e] = neighbours[j];
            }
            GFXTUNE_UNROLL
            for (int j = 0; j < run; j++)
                at[first + j][part] = __builtin_bit_cast(isa::Words, turned[j]);
        }
    }

    GFXTUNE_INLINE const Fragment *fragments(int operand) const {
        return (const Fragment *)at[operand];
    }
};

// The same with their block scales. A lane needs those of the SUMS rows that its sums lie in: four
// of a left operand, and one of a right one. With microscaling it needs one byte of its own row's.
template <class Tile, int WAVES, int PARTS, int SUMS>
struct ScaledOperands : WaveOperands<Tile, WAVES, 16, PARTS> {
    typedef WaveOperands<Tile, WAVES, 16, PARTS> Elements;
    // Then all of the wave's rows lie in one block, and one scale serves them.
    static constexpr bool share_scale =
        Tile::block_rows % Tile::rows == 0 ||
        (Tile::rows % Tile::block_rows == 0 && Tile::block_rows % Elements::rows == 0);
    static constexpr int width = is_microscaled || share_scale ? 1 : SUMS;

    Vector<unsigned, width> scales[share_scale ? 1 : Elements::count];

    GFXTUNE_INLINE void read(const char *tile, unsigned wave, unsigned lane, int step, int number) {
        Elements::read(tile, wave, lane, step, number);
        if (share_scale ? number != 0 : number % PARTS != 0)
            return;
        int operand = share_scale ? 0 : number / PARTS;
        unsigned row = wave * Elements::rows + (width > 1 ? sum_row(lane, 0) : lane % 16);
        const char *word = Tile::scale(tile, step * scaled_depth, row) + operand * 16 * 4;
        if constexpr (is_microscaled)
            scales[operand] = isa::read_shared((const uint8_t *)word + lane / 16);
        else
            scales[operand] = isa::read_shared((const Vector<unsigned, width> *)word);
    }

    GFXTUNE_INLINE unsigned scale_bits(int operand, int sum = 0) const {
        return scales[share_scale ? 0 : operand][sum % width];
    }
};

} // namespace gfxtune

#endif
