// The step for 4-bit weights with 16-bit activations. The shape is swapped, so the weights are the
// left factor, which wgmma can take from registers. TMA copies their codes as they are. A warp
// loads those of its rows, widens and scales them, and multiplies, in stages: one stage is widened
// while the one before it is multiplied.
//
// The weights must have gfxtune's packing. In it, each 16 bytes of a row hold 32 positions of k, a
// word for each of the four lanes that share the row. Scales and zero points have n contiguous.
#ifndef GFXTUNE_HOPPER_WIDENING_STEP_H
#define GFXTUNE_HOPPER_WIDENING_STEP_H

#include <gfxtune/hopper/scales.h>
#include <gfxtune/hopper/slab_scales.h>
#include <gfxtune/hopper/steps.h>

namespace gfxtune {

// Its atoms' lines are as long as the slot's k allows, and swizzled over that length.
template <class S> struct CodeTile {
    static constexpr int row_bytes = S::depth / 2, line_bytes = row_bytes < 128 ? row_bytes : 128;
    static constexpr int atoms = row_bytes / line_bytes, atom_bytes = S::rows * line_bytes;
    static constexpr int bytes = atoms * atom_bytes, sharers = S::cluster_columns;

    int row, batch, first_line;
    bool read_once;

    GFXTUNE_INLINE CodeTile(const gfxtune_args &p, const Work &work, int sharer, bool read_once)
        : row(work.row), batch(p.stride_b ? work.batch : 0),
          first_line(sharer * (S::rows / sharers)), read_once(read_once) {}

    GFXTUNE_INLINE ptx::Corner corner(int atom, int k) const {
        return {k / 2 + atom * line_bytes, row + first_line, batch};
    }

    GFXTUNE_INLINE void load(const Launch &launch, uint32_t tile, int k, uint32_t barrier,
                             uint16_t ranks) const {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < atoms; atom++)
            ptx::load_box<(sharers > 1)>(tile + atom * atom_bytes + first_line * line_bytes,
                                         launch.factors[GFXTUNE_SIDE_B], corner(atom, k), barrier,
                                         ranks, read_once);
    }

    GFXTUNE_INLINE void prefetch(const Launch &launch, int k) const {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < atoms; atom++)
            ptx::prefetch_box(launch.factors[GFXTUNE_SIDE_B], corner(atom, k), read_once);
    }

    static GFXTUNE_INLINE unsigned offset(unsigned row, unsigned byte) {
        unsigned swizzle = row * line_bytes / 128 % (line_bytes / 16) * 16;
        return byte / line_bytes * atom_bytes + row * line_bytes + (byte % line_bytes ^ swizzle);
    }
};

template <class S> struct WideningStep {
    static_assert(S::left_side == GFXTUNE_SIDE_B, "the weights must be the left factor");
    typedef RightTileOf<S> Right;
    static constexpr bool runs_on = true;
    static constexpr float sum_factor = FoldingWidener::sum_factor;

    // A block of scales may be longer than a slot.
    static constexpr int block_depth = GFXTUNE_B_BLOCK_K < S::depth ? GFXTUNE_B_BLOCK_K : S::depth;
    // In wgmma steps of 16 positions. There are at least two stages, so that they can alternate.
    static constexpr int stage_steps = S::lines > 1 && S::slabs == 1 ? 4 : 2;

    template <class T>
    struct Table : ScaleTable<S::depth / block_depth, block_depth, S::rows * sizeof(T) / 16,
                              16 / sizeof(T), 16, 1, GFXTUNE_B_BLOCK_K> {
        GFXTUNE_INLINE Table(const gfxtune_args &p, const void *start, const Work &work) {
            int blocks = gfxtune_ceil_div(p.k, GFXTUNE_B_BLOCK_K);
            const T *first = (const T *)start + work.batch * p.n * blocks;
            this->array = {(const char *)first, sizeof(T), p.n * (int)sizeof(T),
                           (int)(p.n - 16 / sizeof(T)), blocks - 1};
            this->first_row = work.row;
        }
    };

    struct Scales {
        static constexpr int zeros_at = Table<WeightScale>::bytes;
        static constexpr int bytes = zeros_at + (GFXTUNE_ZERO_POINTS ? Table<int8_t>::bytes : 0);

        Table<WeightScale> scales;
        Table<int8_t> zeros;

        GFXTUNE_INLINE Scales(const Launch &launch, const Work &work)
            : scales(launch.p, launch.p.b_scale, work), zeros(launch.p, launch.p.b_zero, work) {}

        GFXTUNE_INLINE void copy(char *to, int slot) const {
            scales.copy(to, slot);
            if constexpr (GFXTUNE_ZERO_POINTS)
                zeros.copy(to + zeros_at, slot);
        }
        GFXTUNE_INLINE void prefetch(int slot) const {
            scales.prefetch(slot);
            if constexpr (GFXTUNE_ZERO_POINTS)
                zeros.prefetch(slot);
        }
    };

    static constexpr int blocks = S::depth / block_depth;
    typedef Either<FoldingWidener::is_usable, FoldedScales<blocks, S::rows>,
                   OffsetScales<S::rows, Scales::zeros_at>>
        SlabScales;

    // A lane's words in a slab. Those of a line are for its upper and lower row over 32 positions,
    // and then the same over the next 32.
    struct Slab {
        uint32_t words[S::lines][4];
        SlabScales scales;
        typename SlabScales::Widener widener;

        // A table keeps the rows of each way together.
        GFXTUNE_INLINE void load(const char *tile, const char *tables, unsigned first_row) {
            constexpr int ways = S::left_ways;
            unsigned lane = threadIdx.x % 32, row = first_row + lane / 4;
            scales.load(tables, row % ways * (S::rows / ways) + row / ways, 8 / ways);
            GFXTUNE_UNROLL
            for (int line = 0; line < S::lines; line++)
                ptx::load_matrices<false>(
                    words[line],
                    tile + CodeTile<S>::offset(first_row + lane % 16, line * 32 + lane / 16 * 16));
        }

        // Stages must come in order.
        GFXTUNE_INLINE void widen(uint32_t (&to)[stage_steps][4], int first) {
            GFXTUNE_UNROLL
            for (int e = 0; e < 4 * stage_steps; e++) {
                int step = first + e / 4, row = e % 2;
                if (e % 4 == 0 && step * 16 % block_depth == 0)
                    widener = scales.widener(step * 16 / block_depth);
                to[e / 4][e % 4] = widener.pair(row, words[step / 4][step / 2 % 2 * 2 + row],
                                                step % 2 * 2 + e % 4 / 2);
            }
            if (__builtin_expect(scales.fits, true))
                return;
            GFXTUNE_UNROLL
            for (int step = 0; step < stage_steps; step++) {
                uint32_t pair = scales.scales((first + step) * 16 / block_depth);
                GFXTUNE_UNROLL
                for (int i = 0; i < 4; i++)
                    to[step][i] = ptx::multiply_pairs<GFXTUNE_DTYPE>(to[step][i],
                                                                     ptx::half_twice(pair, i % 2));
            }
        }
    };

    template <class Ring, int COUNT>
    static GFXTUNE_INLINE void multiply(const Ring &ring, gfxtune_sum (&sums)[S::slabs][COUNT],
                                        unsigned warp) {
        Slab slabs[S::slabs];
        GFXTUNE_UNROLL
        for (int slab = 0; slab < S::slabs; slab++)
            slabs[slab].load(ring.tiles(), ring.scales(), S::warp_row(warp, slab));
        uint64_t right = ptx::describe_factor(ring.start + CodeTile<S>::bytes, Right::atom_bytes);
        unsigned distance = ring.slot * (Ring::slot_bytes / 16);
        GFXTUNE_UNROLL
        for (int first = 0; first < 4 * S::lines; first += stage_steps) {
            uint32_t weights[S::slabs][stage_steps][4];
            GFXTUNE_UNROLL
            for (int slab = 0; slab < S::slabs; slab++)
                slabs[slab].widen(weights[slab], first);
            ptx::begin_products();
            GFXTUNE_UNROLL
            for (int i = 0; i < stage_steps * S::slabs; i++) {
                int step = first + i / S::slabs;
                ptx::multiply_registers<GFXTUNE_DTYPE>(
                    sums[i % S::slabs], weights[i % S::slabs][i / S::slabs],
                    ptx::moved_on(right, distance + Right::advance(0, step)),
                    step > 0 || ring.consumed > 0);
            }
            ptx::close_products();
            ptx::await_products<1>();
            if (first == 0)
                ring.release_previous();
        }
    }
};

} // namespace gfxtune

#endif
