// What one wave holds in registers for one step along k.
#ifndef GFXTUNE_CDNA_OPERANDS_H
#define GFXTUNE_CDNA_OPERANDS_H

#include <gfxtune/cdna/isa.h>
#include <gfxtune/gpu/matrix_core.h>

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

} // namespace gfxtune

#endif
