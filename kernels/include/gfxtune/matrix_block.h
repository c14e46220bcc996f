// One workgroup's tile of a product on the matrix cores: the pipelined main loop, and the way out.
#ifndef GFXTUNE_MATRIX_BLOCK_H
#define GFXTUNE_MATRIX_BLOCK_H

#include <gfxtune/matrix_core.h>
#include <gfxtune/tile_copy.h>

#ifndef GFXTUNE_DYNAMIC_SHARED
#define GFXTUNE_DYNAMIC_SHARED(name) extern __shared__ __attribute__((aligned(128))) char name[]
#endif

namespace gfxtune {

// WAVES_DOWN x WAVES_ACROSS waves share a ring of SLOTS pairs of tiles.
template <class LeftTile, class RightTile, int WAVES_DOWN, int WAVES_ACROSS, int SLOTS>
struct MatrixBlock {
    static constexpr int threads = WAVES_DOWN * WAVES_ACROSS * GFXTUNE_WAVE_SIZE;
    static constexpr int down = LeftTile::rows / WAVES_DOWN / 16;
    static constexpr int across = RightTile::rows / WAVES_ACROSS / 16;
    static constexpr int steps = LeftTile::depth / fragment_k;
    static constexpr int slot_bytes = LeftTile::bytes + RightTile::bytes;

    struct Operands {
        Fragment left[down], right[across];
    };

    char *shared;
    Sums sums[down][across] = {};
    Operands operands;
    int reading = 0, writing = 0; // byte offsets of slots

    GFXTUNE_INLINE explicit MatrixBlock(char *shared) : shared(shared) {}

    static GFXTUNE_INLINE unsigned lane() {
        return threadIdx.x % GFXTUNE_WAVE_SIZE;
    }
    static GFXTUNE_INLINE unsigned wave_row() {
        return threadIdx.x / GFXTUNE_WAVE_SIZE / WAVES_ACROSS;
    }
    static GFXTUNE_INLINE unsigned wave_column() {
        return threadIdx.x / GFXTUNE_WAVE_SIZE % WAVES_ACROSS;
    }
    static GFXTUNE_INLINE void advance(int &slot) {
        slot = slot == (SLOTS - 1) * slot_bytes ? 0 : slot + slot_bytes;
    }

    GFXTUNE_INLINE void load_operands(Operands &to, int step) const {
        GFXTUNE_UNROLL
        for (int i = 0; i < down; i++)
            load_fragment<LeftTile, false>(to.left[i], shared + reading,
                                           (wave_row() * down + i) * 16, step * fragment_k, lane());
        GFXTUNE_UNROLL
        for (int j = 0; j < across; j++)
            load_fragment<RightTile, true>(to.right[j], shared + reading + LeftTile::bytes,
                                           (wave_column() * across + j) * 16, step * fragment_k,
                                           lane());
    }

    template <class Left, class Right> GFXTUNE_INLINE void land(Left &left, Right &right) {
        left.land(shared + writing);
        right.land(shared + writing + LeftTile::bytes);
        close_copy_group();
        advance(writing);
    }

    // Multiplies one pair of tiles while fetching a later pair into the slot that the last barrier
    // freed. Operands are read a step ahead, so the last step's arithmetic covers the barrier.
    template <bool EDGE, class Left, class Right>
    GFXTUNE_INLINE void multiply_tile(Left &left, Right &right) {
        GFXTUNE_UNROLL
        for (int step = 0; step < steps; step++) {
            if (step == 0)
                left.template fetch<EDGE>(shared + writing);
            if (step == (steps > 2 ? 1 : 0))
                right.template fetch<EDGE>(shared + writing + LeftTile::bytes);
            if (step == steps - 1) {
                land(left, right);
                await_copy_groups<SLOTS - 2>();
                advance(reading);
            }
            Operands next;
            load_operands(next, (step + 1) % steps);
            GFXTUNE_UNROLL
            for (int i = 0; i < down * across; i++)
                multiply(sums[i / across][i % across], operands.left[i / across],
                         operands.right[i % across]);
            operands = next;
        }
    }

    // Adds up `depth` positions of k. Loaders give zeros past the end.
    template <class Left, class Right>
    GFXTUNE_INLINE void accumulate(Left &left, Right &right, int64_t depth) {
        _Pragma("unroll 1") for (int slot = 0; slot < SLOTS - 1; slot++) {
            left.template fetch<true>(shared + writing);
            right.template fetch<true>(shared + writing + LeftTile::bytes);
            land(left, right);
        }
        await_copy_groups<SLOTS - 2>();
        load_operands(operands, 0);
        if (left.has_all_rows() && right.has_all_rows()) {
            _Pragma("unroll 1") for (; depth >= SLOTS * LeftTile::depth; depth -= LeftTile::depth)
                multiply_tile<false>(left, right);
        }
        _Pragma("unroll 1") for (; depth > 0; depth -= LeftTile::depth)
            multiply_tile<true>(left, right);
        await_copy_groups<0>();
    }

    // Sums leave through shared memory, a row of fragments at a time, to be regrouped into runs
    // along the output's rows. The padding keeps the lanes on separate banks.
    static constexpr int staged_line = RightTile::rows + 8;

    GFXTUNE_INLINE void stage(int pass) const {
        gfxtune_sum *staged =
            (gfxtune_sum *)shared + wave_row() * 16 * staged_line + wave_column() * across * 16;
        GFXTUNE_UNROLL
        for (int i = 0; i < down; i++) {
            if (i != pass) // not sums[pass]: registers cannot be indexed
                continue;
            GFXTUNE_UNROLL
            for (int j = 0; j < across; j++) {
                GFXTUNE_UNROLL
                for (int e = 0; e < sums_per_lane; e++)
                    staged[tile_row<LeftTile>(sum_row(lane(), e)) * staged_line + j * 16 +
                           tile_row<RightTile>(sum_column(lane(), e))] = sums[i][j].at[e];
            }
        }
    }

    // The fetches of `together` lines are in flight at once.
    template <class Sink>
    GFXTUNE_INLINE void store(const Sink &sink, int64_t first_row, int64_t first_column,
                              int64_t rows, int64_t columns) const {
        constexpr int run = Sink::longest_run, lines = WAVES_DOWN * 16;
        constexpr int per_line = RightTile::rows / run, runs = lines * per_line;
        constexpr int together = runs > 2 * threads ? 4 : runs > threads ? 2 : 1;
        _Pragma("unroll 1") for (int pass = 0; pass < down; pass++) {
            _Pragma("unroll 1") for (int first = 0; first < runs; first += together * threads) {
                auto number = [&](int i) { return first + i * threads + threadIdx.x; };
                auto line = [&](int i) { return (int)(number(i) / per_line); };
                auto position = [&](int i) { return (int)(number(i) % per_line * run); };
                auto row = [&](int i) {
                    return first_row + (line(i) / 16 * down + pass) * 16 + line(i) % 16;
                };
                auto valid = [&](int i) {
                    return line(i) < lines && row(i) < rows
                               ? at_most(columns - first_column - position(i), run)
                               : 0;
                };
                typename Sink::template Extra<run> extras[together] = {};
                GFXTUNE_UNROLL
                for (int i = 0; i < together; i++)
                    if (valid(i))
                        extras[i] =
                            sink.template fetch<run>(row(i), first_column + position(i), valid(i));
                if (first == 0) {
                    stage(pass);
                    __syncthreads();
                }
                GFXTUNE_UNROLL
                for (int i = 0; i < together; i++)
                    if (valid(i))
                        sink.store(row(i), first_column + position(i), valid(i),
                                   *(const Pack<gfxtune_sum, run> *)((gfxtune_sum *)shared +
                                                                     line(i) * staged_line +
                                                                     position(i)),
                                   extras[i]);
            }
            __syncthreads();
        }
    }
};

} // namespace gfxtune

#endif
