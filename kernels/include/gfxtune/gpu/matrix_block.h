// One workgroup's tile of a product on the matrix cores: the pipelined main loop, and the way out.
#ifndef GFXTUNE_MATRIX_BLOCK_H
#define GFXTUNE_MATRIX_BLOCK_H

#include <gfxtune/gpu/matrix_core.h>
#include <gfxtune/gpu/scaled_tile.h>
#include <gfxtune/gpu/staged_store.h>
#include <gfxtune/gpu/tile_copy.h>

#ifndef __CUDA_ARCH__
#include <gfxtune/gpu/amd_isa.h>
#include <gfxtune/gpu/feed.h>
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

    GFXTUNE_INLINE void add_products(Sums (&to)[down][across]) {
        GFXTUNE_UNROLL
        for (int i = 0; i < down * across; i++)
            multiply(to[i / across][i % across], operands.left[i / across],
                     operands.right[i % across]);
    }

#if GFXTUNE_A_BLOCK_K
    Sums unscaled[down][across];
    float left_scales[down][sums_per_lane], right_scales[across][sums_per_lane];

    // A block's scales are read at its start: by its end, the slot may have been given up.
    GFXTUNE_INLINE void start_block(int step) {
        const char *left = shared + reading, *right = left + LeftTile::bytes;
        GFXTUNE_UNROLL
        for (int n = 0; n < down * across * sums_per_lane; n++) {
            int i = n / sums_per_lane / across, j = n / sums_per_lane % across,
                e = n % sums_per_lane;
            left_scales[i][e] = *(const float *)LeftTile::scale(
                left, step * fragment_k, (wave_row() * down + i) * 16 + sum_row(lane(), e));
            right_scales[j][e] = *(const float *)RightTile::scale(
                right, step * fragment_k,
                (wave_column() * across + j) * 16 + sum_column(lane(), e));
            unscaled[i][j].at[e] = 0;
        }
    }

    GFXTUNE_INLINE void multiply_operands(int step) {
        constexpr int block_steps = scaled_depth / fragment_k;
        if (step % block_steps == 0)
            start_block(step);
        add_products(unscaled);
        if (step % block_steps != block_steps - 1)
            return;
        GFXTUNE_UNROLL
        for (int n = 0; n < down * across * sums_per_lane; n++) {
            int i = n / sums_per_lane / across, j = n / sums_per_lane % across,
                e = n % sums_per_lane;
            sums[i][j].at[e] += unscaled[i][j].at[e] * (left_scales[i][e] * right_scales[j][e]);
        }
    }
#else
    GFXTUNE_INLINE void multiply_operands(int) {
        add_products(sums);
    }
#endif

    template <class Left, class Right> GFXTUNE_INLINE void land(Left &left, Right &right) {
        left.land(shared + writing);
        right.land(shared + writing + LeftTile::bytes);
        close_copy_group();
        advance(writing);
    }

    // Multiplies one pair of tiles while fetching a later pair into the slot that the last barrier
    // freed.
#ifdef __CUDA_ARCH__
    // Operands are read a step ahead, so the last step's arithmetic covers the barrier.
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
            multiply_operands(step);
            operands = next;
        }
    }
#else
    // Copies wait in registers, which leaves none for reading operands ahead.
    GFXTUNE_INLINE void multiply_steps() {
        GFXTUNE_UNROLL
        for (int step = 0; step < steps; step++) {
            isa::keep_order(); // or the fetches sink, and the reads pile up
            load_operands(operands, step);
            multiply_operands(step);
        }
        isa::keep_order();
        advance(reading);
    }

    template <bool EDGE, class Left, class Right>
    GFXTUNE_INLINE void multiply_tile(Left &left, Right &right) {
        left.template fetch<EDGE>(shared + writing);
        right.template fetch<EDGE>(shared + writing + LeftTile::bytes);
        multiply_steps();
        land(left, right);
        await_copy_groups<SLOTS - 2>();
    }

    template <class Both, class Loader> GFXTUNE_INLINE void refill(Loader &loader, char *tile) {
        GFXTUNE_UNROLL
        for (int piece = 0; piece < Both::template pieces<Loader>; piece++) {
            Both::refill(loader, tile, piece);
            isa::keep_order();
        }
    }

    // For loaders that work in pieces (see feed.h). Each load is issued again as soon as it has
    // landed, so a whole tile stays in flight, across the barrier too.
    template <class Both, class Left, class Right>
    GFXTUNE_INLINE void stream(Left &left, Right &right, int depth) {
        static_assert(SLOTS == 2, "one slot is read while the other is written");
        auto refill_slot = [&] {
            refill<Both>(left, shared + writing);
            refill<Both>(right, shared + writing + LeftTile::bytes);
            advance(writing);
            isa::barrier();
        };
        Both::fetch_first(left, shared);
        Both::fetch_first(right, shared + LeftTile::bytes);
        refill_slot();
        _Pragma("unroll 1") for (; depth > 0; depth -= LeftTile::depth) {
            multiply_steps();
            refill_slot();
        }
    }
#endif

    // Adds up `depth` positions of k. Loaders give zeros past the end.
    template <class Left, class Right>
    GFXTUNE_INLINE void accumulate(Left &left, Right &right, int64_t depth) {
#ifndef __CUDA_ARCH__
        typedef Feed<Left, Right, LeftTile::depth> Both;
        if constexpr (Both::in_pieces)
            stream<Both>(left, right, depth);
        else
#endif
            pipeline(left, right, depth);
    }

    template <class Left, class Right>
    GFXTUNE_INLINE void pipeline(Left &left, Right &right, int64_t depth) {
        _Pragma("unroll 1") for (int slot = 0; slot < SLOTS - 1; slot++) {
            left.template fetch<true>(shared + writing);
            right.template fetch<true>(shared + writing + LeftTile::bytes);
            land(left, right);
        }
        await_copy_groups<SLOTS - 2>();
        load_operands(operands, 0);
        if (left.is_regular() && right.is_regular()) {
            _Pragma("unroll 1") for (; depth >= SLOTS * LeftTile::depth; depth -= LeftTile::depth)
                multiply_tile<false>(left, right);
        }
        _Pragma("unroll 1") for (; depth > 0; depth -= LeftTile::depth)
            multiply_tile<true>(left, right);
        await_copy_groups<0>();
    }

    typedef StagedStore<threads, WAVES_DOWN, down, RightTile::rows> Store;

    GFXTUNE_INLINE void stage(int pass) const {
        gfxtune_sum *staged =
            (gfxtune_sum *)shared + wave_row() * 16 * Store::pitch + wave_column() * across * 16;
        GFXTUNE_UNROLL
        for (int i = 0; i < down; i++) {
            if (i != pass) // not sums[pass]: registers cannot be indexed
                continue;
            GFXTUNE_UNROLL
            for (int j = 0; j < across; j++) {
                GFXTUNE_UNROLL
                for (int e = 0; e < sums_per_lane; e++)
                    staged[tile_row<LeftTile>(sum_row(lane(), e)) * Store::pitch + j * 16 +
                           tile_row<RightTile>(sum_column(lane(), e))] = finished(sums[i][j].at[e]);
            }
        }
    }

    static GFXTUNE_INLINE int64_t staged_row(int64_t first_row, int pass, int line) {
        return first_row + (line / 16 * down + pass) * 16 + line % 16;
    }

    template <class Sink>
    GFXTUNE_INLINE void store(const Sink &sink, int64_t first_row, int64_t first_column,
                              int64_t rows, int64_t columns) const {
        Store::store(*this, sink, first_row, first_column, rows, columns);
    }
};

} // namespace gfxtune

#endif
