// Takes a consumer warp's sums of a grouped GEMM through the epilogue, the gate and the weight, and
// out to their rows. In a slab the warp has 16 neighbours of each token, or with a gate 8. Results
// of 16 bits are transposed on their way through shared memory, and leave in runs of eight, which
// must be whole and aligned.
#ifndef GFXTUNE_HOPPER_GROUPED_WRITER_H
#define GFXTUNE_HOPPER_GROUPED_WRITER_H

#include <gfxtune/gpu/lanes.h>
#include <gfxtune/gpu/pack.h>
#include <gfxtune/hopper/tile_queue.h>

namespace gfxtune {

template <class S> struct GroupedWriter {
    static constexpr bool transposes = sizeof(gfxtune_out) == 2;
    static constexpr int runs = 2 / GFXTUNE_SUMS_PER_OUTPUT; // of eight, for a token in a slab
    typedef Pack<gfxtune_out, 8> Run;
    typedef Run Buffer[32];

    // Four matrices of eight outputs by eight tokens, as the sums lie.
    union Piece {
        gfxtune_out at[8];
        uint32_t matrices[4];
    };

    // In its own type, so that nothing waits for the load.
    union Operand {
        double wide;
        uint32_t word;
        uint16_t half;
        uint8_t byte;
    };

    const gfxtune_args &p;
    const TileQueue<S> &queue;
    const GroupTile &tile;
    Run *buffer;
    unsigned warp, lane = threadIdx.x % 32;
    Operand operands[S::slabs][2][GFXTUNE_OPERAND_COUNT] = {};

    // Starts loading the operands that are the same for all tokens, ahead of the main loop.
    GFXTUNE_INLINE void fetch_operands() {
        const void *pointers[] = GFXTUNE_OPERAND_POINTERS(&p);
        GFXTUNE_UNROLL
        for (int e = 0; e < S::slabs * 2 * GFXTUNE_OPERAND_COUNT; e++) {
            int slab = e / 2 % S::slabs, half = e % 2, i = e / 2 / S::slabs;
            int shape = GFXTUNE_OPERAND_SHAPE(i), bits = GFXTUNE_BITS(GFXTUNE_OPERAND_DTYPE(i));
            int column =
                min(tile.row + S::warp_row(warp, slab) + half * 8 + (int)lane / 4, (int)p.n - 1);
            int64_t at = shape == GFXTUNE_SHAPE_N ? tile.group * p.n + gfxtune_b_column(&p, column)
                         : shape == GFXTUNE_SHAPE_GROUP ? tile.group
                                                        : 0;
            Operand &to = operands[slab][half][i];
            if (shape == 0 || shape == GFXTUNE_SHAPE_M)
                continue;
            if (bits == 64)
                to.wide = ((const double *)pointers[i])[at];
            else if (bits == 32)
                to.word = ((const uint32_t *)pointers[i])[at];
            else if (bits == 16)
                to.half = ((const uint16_t *)pointers[i])[at];
            else
                to.byte = ((const uint8_t *)pointers[i])[at];
        }
    }

    GFXTUNE_INLINE float before_gate(gfxtune_sum sum, int slab, int half, int token) const {
        float value = sum;
#ifdef GFXTUNE_EPILOGUE
        float of[GFXTUNE_OPERAND_COUNT] = {};
        GFXTUNE_UNROLL
        for (int i = 0; i < GFXTUNE_OPERAND_COUNT; i++)
            if (GFXTUNE_OPERAND_SHAPE(i) == GFXTUNE_SHAPE_M)
                of[i] = gfxtune_grouped_operand(&p, i, 0, {queue.a_row(tile, token)}, 0);
            else if (GFXTUNE_OPERAND_SHAPE(i))
                of[i] = gfxtune_load(&operands[slab][half][i], 0, GFXTUNE_OPERAND_DTYPE(i));
        value = GFXTUNE_EPILOGUE(GFXTUNE_STEP, value, of[0], of[1], of[2], of[3], of[4]);
#endif
        return GFXTUNE_WEIGHT == GFXTUNE_BEFORE_GATE ? value * queue.weight(token) : value;
    }

    GFXTUNE_INLINE int token_of(int block, int e) const {
        return 8 * block + lane % 4 * 2 + e;
    }

    // Of a lane's token `e` in a block of eight. `sums` are the block's four.
    GFXTUNE_INLINE gfxtune_out result(const gfxtune_sum *sums, int slab, int block, int run,
                                      int e) const {
        int token = token_of(block, e);
#ifndef GFXTUNE_EPILOGUE
        if constexpr (GFXTUNE_OUT == GFXTUNE_I32) // which never passes through a float
            return sums[2 * run + e];
#endif
#if GFXTUNE_IS_GATED
        // Lanes four apart have g and u. One takes the upper rows' pair, the other the lower's.
        float upper = before_gate(sums[e], slab, 0, token),
              lower = before_gate(sums[2 + e], slab, 1, token);
        bool has_u = lane & 4;
        float other =
            gfxtune_bits_float(from_lane(gfxtune_float_bits(has_u ? upper : lower), lane ^ 4));
        float g = has_u ? other : upper, u = has_u ? lower : other;
        float value = GFXTUNE_GATE(GFXTUNE_STEP, g, u);
#else
        float value = before_gate(sums[2 * run + e], slab, run, token);
#endif
        gfxtune_out rounded = 0;
        gfxtune_write_out(&rounded, 0,
                          GFXTUNE_WEIGHT == GFXTUNE_LAST ? value * queue.weight(token) : value);
        return rounded;
    }

    // Where a row of the sums ends up in its run.
    static GFXTUNE_INLINE constexpr int place_in_run(int row) {
        return GFXTUNE_IS_GATED ? row % 2 * 4 + row / 2 : row;
    }

    template <class T>
    GFXTUNE_INLINE void store(const T &value, int slab, int token, int out_row, int in_slab) const {
        int column = (tile.row + S::warp_row(warp, slab)) / GFXTUNE_SUMS_PER_OUTPUT + in_slab;
        gfxtune_out *to = p.out + column + (uint64_t)(unsigned)out_row * (unsigned)p.ldc;
        if (token < tile.tokens && column < (int)p.ldc)
            *(T *)to = value;
    }

    // Neighbouring lanes get the runs of one token. The exclusive or avoids bank conflicts.
    GFXTUNE_INLINE Run transposed(const Piece &piece) const {
        unsigned source = runs == 2 ? lane / 16 * 16 + lane % 2 * 8 + lane / 2 % 8 : lane;
        __syncwarp();
        ptx::store_matrices<true>(buffer + (lane ^ lane / 8 % 2 * 4), piece.matrices);
        __syncwarp();
        return buffer[source ^ source / 8 % 2 * 4];
    }

    // All are transposed before any is stored, so that they wait for shared memory only once.
    template <int PIECES>
    GFXTUNE_INLINE void store_transposed(const Piece (&pieces)[S::slabs][PIECES]) const {
        Run arrived[S::slabs][PIECES];
        int out_rows[PIECES];
        GFXTUNE_UNROLL
        for (int i = 0; i < PIECES; i++)
            out_rows[i] = queue.out_row(tile, min((32 * i + (int)lane) / runs, S::columns - 1));
        GFXTUNE_UNROLL
        for (int e = 0; e < S::slabs * PIECES; e++)
            arrived[e % S::slabs][e / S::slabs] = transposed(pieces[e % S::slabs][e / S::slabs]);
        GFXTUNE_UNROLL
        for (int e = 0; e < S::slabs * PIECES; e++) {
            int slab = e % S::slabs, i = e / S::slabs;
            Run run;
            GFXTUNE_UNROLL
            for (int row = 0; row < 8; row++)
                run.at[place_in_run(row)] = arrived[slab][i].at[row];
            store(run, slab, (32 * i + lane) / runs, out_rows[i], lane % runs * 8);
        }
    }

    template <int COUNT>
    GFXTUNE_INLINE void write(const gfxtune_sum (&sums)[S::slabs][COUNT]) const {
        constexpr int results = COUNT / GFXTUNE_SUMS_PER_OUTPUT; // of a lane, in a slab
        Piece pieces[S::slabs][(results + 7) / 8] = {};
        GFXTUNE_UNROLL
        for (int e = 0; e < results * S::slabs; e++) {
            int slab = e % S::slabs, i = e / S::slabs, block = i / 2 / runs, run = i / 2 % runs;
            int token = token_of(block, i % 2);
            gfxtune_out value = result(sums[slab] + 4 * block, slab, block, run, i % 2);
            if constexpr (transposes)
                pieces[slab][i / 8].at[i % 8] = value;
            else
                store(value, slab, token, queue.out_row(tile, token),
                      8 * run + place_in_run(lane / 4));
        }
        if constexpr (transposes)
            store_transposed(pieces);
    }
};

} // namespace gfxtune

#endif
