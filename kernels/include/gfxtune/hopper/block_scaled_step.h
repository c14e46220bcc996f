// The step for f8 with block scales on both factors, as DeepSeek's checkpoints have them. Each line
// of k, which lies within one block, is multiplied by itself. Its product is then scaled and added
// to the sums in f32, while another warp group has the matrix cores.
//
// With `ahead`, a group starts the slot's next product before it scales the last. That takes
// registers for both, and helps most where one group has the cores to itself.
#ifndef GFXTUNE_HOPPER_BLOCK_SCALED_STEP_H
#define GFXTUNE_HOPPER_BLOCK_SCALED_STEP_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/hopper/scales.h>
#include <gfxtune/hopper/steps.h>

namespace gfxtune {

// One factor's scales for a tile of ROWS: a float for each line and each `run` of rows. Wherever
// the tile starts, a run lies within one block. Where the rows come in turn from several WAYS, a
// run has a float for each.
template <int SIDE, int ROWS, int LINES, int WAYS = 1> struct FactorScales {
    static constexpr int block_rows =
        SIDE == GFXTUNE_SIDE_A ? GFXTUNE_A_BLOCK_ROWS : GFXTUNE_B_BLOCK_COLUMNS;
    static constexpr int block_depth =
        SIDE == GFXTUNE_SIDE_A ? GFXTUNE_A_BLOCK_K : GFXTUNE_B_BLOCK_K;
    static constexpr int run = common_divisor(ROWS, block_rows *WAYS), runs = ROWS / run * WAYS;
    typedef ScaleTable<LINES, line_length, runs, run, sizeof(float), block_rows, block_depth> Table;

    static GFXTUNE_INLINE unsigned index_of(unsigned row) {
        return row / run * WAYS + row % WAYS;
    }

    static GFXTUNE_INLINE Table table(const gfxtune_args &p, int batch, int first_row) {
        constexpr bool is_a = SIDE == GFXTUNE_SIDE_A;
        constexpr bool k_major = is_a ? GFXTUNE_A_SCALE_LAYOUT == GFXTUNE_MK
                                      : GFXTUNE_B_IS_K_MAJOR && GFXTUNE_B_PACKING == GFXTUNE_NONE;
        int64_t down = gfxtune_ceil_div(is_a ? p.m : p.n, block_rows),
                along = gfxtune_ceil_div(p.k, block_depth), size = sizeof(float);
        const char *start =
            (const char *)(is_a ? p.a_scale : p.b_scale) + batch * down * along * size;
        ScaleArray array = {start, k_major ? along * size : size, k_major ? size : down * size,
                            (int)down - 1, (int)along - 1};
        return {array, (unsigned)first_row};
    }
};

template <class S> struct BlockScaledStep {
    typedef FactorScales<S::left_side, S::rows, S::lines, S::left_ways> Left;
    typedef FactorScales<S::right_side, S::columns, S::lines> Right;
    static_assert(Right::run == 1 || Right::run % 8 == 0, "a lane's columns must share scales");
    static constexpr bool runs_on = false;

    struct Scales {
        static constexpr int bytes = Left::Table::bytes + Right::Table::bytes;

        typename Left::Table left;
        typename Right::Table right;

        GFXTUNE_INLINE Scales(const Launch &launch, const Work &work)
            : left(Left::table(launch.p, work.batch, work.row)),
              right(Right::table(launch.p, work.batch, work.column)) {}

        GFXTUNE_INLINE void copy(char *to, int slot) const {
            left.copy(to, slot);
            right.copy(to + Left::Table::bytes, slot);
        }
        GFXTUNE_INLINE void prefetch(int slot) const {
            left.prefetch(slot);
            right.prefetch(slot);
        }
    };

    // The scales of a lane's sums in one slab, over one line.
    struct LaneScales {
        static constexpr bool by_column = Right::run == 1;
        static constexpr int halves = Left::run % 16 == 0 ? 1 : 2;

        float of_half[halves];
        Pack<float, by_column ? 2 : 1> of_run[by_column ? S::columns / 8 : Right::runs];

        LaneScales() = default;

        GFXTUNE_INLINE LaneScales(const char *tables, int line, unsigned first_row) {
            auto left = (const float *)tables + line * Left::runs;
            auto right = (decltype(&of_run[0]))(tables + Left::Table::bytes +
                                                line * Right::Table::block_bytes);
            unsigned lane = threadIdx.x % 32;
            GFXTUNE_UNROLL
            for (int half = 0; half < halves; half++)
                of_half[half] = left[Left::index_of(first_row + half * 8 + lane / 4)];
            GFXTUNE_UNROLL
            for (int i = 0; i < sizeof of_run / sizeof of_run[0]; i++)
                of_run[i] = right[by_column ? i * 4 + lane % 4 : i];
        }

        GFXTUNE_INLINE float of_sum(int i) const {
            return of_half[i / 2 % halves] *
                   (by_column ? of_run[i / 4].at[i % 2] : of_run[i / 4 * 8 / Right::run].at[0]);
        }
    };

    template <class Ring, int COUNT>
    static GFXTUNE_INLINE void multiply(const Ring &ring, gfxtune_sum (&sums)[S::slabs][COUNT],
                                        unsigned warp) {
        constexpr int count = S::lines * S::slabs, lead = S::ahead && count > 1;
        float products[1 + lead][1][COUNT];
        LaneScales scales[1 + lead];
        GFXTUNE_UNROLL
        for (int next = 0; next < count + lead; next++) {
            if (next < count) {
                int line = next / S::slabs, slab = next % S::slabs;
                scales[next & lead] = LaneScales(ring.scales(), line, S::warp_row(warp, slab));
                start_products<S>(ring, products[next & lead], S::first_slab(warp) + slab, line, 1,
                                  false);
            }
            int i = next - lead, slab = i % S::slabs;
            if (i < 0)
                continue;
            if (next < count)
                ptx::await_products<lead>();
            else
                ptx::await_products<0>();
            ptx::settle(products[i & lead][0]);
            if (i + 1 == count)
                ring.release(ring.slot);
            GFXTUNE_UNROLL
            for (int e = 0; e < COUNT; e++)
                sums[slab][e] += products[i & lead][0][e] * scales[i & lead].of_sum(e);
            // Or the compiler would start the next product first, in registers of its own.
            ptx::settle(sums[slab]);
        }
    }
};

} // namespace gfxtune

#endif
