// The main loop. Shared memory holds a ring of slots, each with a tile of both factors over a
// stretch of k. A producer thread fills slots through TMA, while consumer warp groups multiply
// them.
//
// Each slot has two mbarriers. `filled` completes when its bytes have landed, and `freed` when
// every consumer warp is done with it. Producer and consumers go round the ring apart, each with
// its own copy of this struct, and tell one lap from the next by the barriers' parity.
//
// The workgroups of a cluster are peers. A tile that several need is loaded once and multicast, so
// a slot is free only when the consumers of all peers have released it.
//
// A step with scales adds a second producer, a warp that copies them into the same slots.
#ifndef GFXTUNE_HOPPER_PIPELINE_H
#define GFXTUNE_HOPPER_PIPELINE_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/hopper/steps.h>

namespace gfxtune {

// Shared memory holds the slots' tiles, RESERVED bytes for the caller, the slots' scales, and the
// barriers.
template <class S, int RESERVED> struct Pipeline {
    typedef LeftTileOf<S> Left;
    typedef RightTileOf<S> Right;
    typedef typename S::template Step<S> Step;
    typedef typename Step::Scales Scales;
    // Sums may be narrower than the tile, and are then those of its first columns.
    template <int COUNT> using Sums = gfxtune_sum[S::slabs][COUNT];

    static constexpr bool has_scales = Scales::bytes > 0;
    static constexpr int slot_bytes = Left::bytes + Right::bytes, barrier_bytes = 256;
    static constexpr int room =
        (S::shared_bytes - RESERVED - barrier_bytes) / (slot_bytes + Scales::bytes);
    static constexpr int slots = room < 16 ? room : 16, ring_bytes = slots * slot_bytes;
    static constexpr int producer_threads = S::gathers ? 128 : has_scales ? 64 : 32;
    static constexpr int copiers = S::copiers ? S::copiers : S::gathers ? 128 : 32 * has_scales;
    static constexpr int prefetched_slots = (S::prefetch_bytes + Left::bytes - 1) / Left::bytes;
    static constexpr bool prefetches = prefetched_slots > 0;
    // Zeros take less power to multiply, so a large tile keeps those that TMA has time for. Over a
    // line of k, an SM does 56 sums a nanosecond. A line takes TMA 1 ns, and 3 more if it is zeros.
    static constexpr int spare_ns = S::rows * S::columns / 56 - S::rows - S::columns;
    static constexpr int hidden_zero_lines = spare_ns > 0 ? spare_ns / 3 : 0;
    static_assert(slots >= 2, "the tiles do not fit");
    static_assert(!S::pingpong || slots < 16, "the turns need a slot's barriers");

    char *shared;
    uint32_t start; // the address of `shared`
    unsigned rank = blockIdx.x % S::cluster_size, slot = 0, lap = 0, previous = 0;
    int consumed = 0; // slots, for the present tile of the output

    static GFXTUNE_INLINE void prefetch_maps(const Launch &launch, int side) {
        ptx::prefetch_map(map_of(launch, side, false));
        if constexpr (trims)
            ptx::prefetch_map(map_of(launch, side, true));
    }

    // Only with all the cluster's barriers ready may anyone load.
    GFXTUNE_INLINE Pipeline(const Launch &launch, char *shared)
        : shared(shared), start(ptx::shared_address(shared)) {
        if (threadIdx.x == 0) {
            GFXTUNE_UNROLL
            for (int i = 0; i < slots; i++) {
                ptx::init_barrier(filled(i), 1 + copiers);
                ptx::init_barrier(freed(i), 4 * S::tile_groups * S::peers);
            }
            for (int group = 0; group < 2 * S::pingpong; group++)
                ptx::init_barrier(turn_of(group), 4);
            ptx::publish_barriers();
        } else if (threadIdx.x == 32) {
            prefetch_maps(launch, S::right_side);
        } else if (threadIdx.x == 64 && !S::gathers) {
            prefetch_maps(launch, S::left_side);
        } else if (threadIdx.x == 96 && S::buffers > 1 && !S::swapped) {
            ptx::prefetch_map(launch.out);
        }
        __syncthreads();
        if constexpr (S::peers > 1)
            ptx::meet_cluster();
    }

    GFXTUNE_INLINE uint32_t filled(unsigned which) const {
        return start + S::shared_bytes - barrier_bytes + which * 16;
    }
    GFXTUNE_INLINE uint32_t freed(unsigned which) const {
        return filled(which) + 8;
    }
    GFXTUNE_INLINE uint32_t turn_of(unsigned group) const {
        return filled(slots) + group * 8;
    }
    GFXTUNE_INLINE char *tiles() const {
        return shared + slot * slot_bytes;
    }
    GFXTUNE_INLINE char *scales() const {
        return shared + ring_bytes + RESERVED + slot * Scales::bytes;
    }
    GFXTUNE_INLINE unsigned peer_row() const {
        return rank % S::peers / S::cluster_columns;
    }
    GFXTUNE_INLINE unsigned peer_column() const {
        return rank % S::cluster_columns;
    }
    GFXTUNE_INLINE void next_slot() {
        slot = slot == slots - 1 ? 0 : slot + 1;
        lap ^= slot == 0;
    }

    GFXTUNE_INLINE void skip_slots(unsigned count) {
        lap ^= (slot + count) / slots % 2;
        slot = (slot + count) % slots;
    }

    // The producers.

    // For a warp that is no consumer.
    static GFXTUNE_INLINE bool loads_tiles(unsigned warp) {
        return S::gathers || (warp == S::consumer_warps && ptx::elect_one_lane());
    }

    static GFXTUNE_INLINE bool loads_scales(unsigned warp) {
        return has_scales && warp == S::consumer_warps + 1;
    }

    // The launch ahead may still be writing our inputs, so nothing may be loaded yet. But L2 is
    // coherent, and filling it keeps memory busy across the gap between the two launches.
    GFXTUNE_INLINE void prefetch(const Launch &launch, const Work &work, const Left &left,
                                 const Right &right) const {
        _Pragma("unroll 1") for (int i = 0; i < min(work.count, prefetched_slots); i++) {
            // Of the clusters that need a tile, only the first asks.
            if (work.column < S::columns * S::cluster_columns)
                left.prefetch(launch, (work.first + i) * S::depth);
            if (work.row < S::rows * S::cluster_rows)
                right.prefetch(launch, (work.first + i) * S::depth);
        }
    }

    // Consumers need not wait for the launch ahead: all that they do follows from our loads.
    GFXTUNE_INLINE void load_tiles(const Launch &launch, const Work &work, bool is_first) {
        constexpr int across = S::cluster_columns;
        constexpr int first_column = ((1 << S::peers) - 1) / ((1 << across) - 1); // a bit a row
        gfxtune_args product = S::product(launch);
        gfxtune_sizes sizes = S::sizes(launch);
        Left left(product, work, peer_column(),
                  sizes.columns <= S::columns * across && sizes.batch == 1);
        Right right(launch.p, work.column, work.batch, peer_row(),
                    sizes.rows <= S::rows * S::cluster_rows && sizes.batch == 1);
        uint16_t same_row = ((1 << across) - 1) << (rank - peer_column()),
                 same_column = first_column << (rank - peer_row() * across);
        int first_k = work.first * S::depth,
            depth = gfxtune_min(work.count * S::depth, sizes.depth - first_k);
        int bytes = S::gathers ? Right::bytes : slot_bytes;
        if constexpr (trims)
            bytes -= left.trim(sizes.rows, hidden_zero_lines, peer_column()) +
                     right.trim(sizes.columns, hidden_zero_lines, peer_row());
        if constexpr (prefetches)
            if (is_first)
                prefetch(launch, work, left, right);
        ptx::await_launch_ahead();
        if constexpr (!prefetches)
            ptx::admit_next_launch();
        _Pragma("unroll 1") for (int k = first_k; k < first_k + depth; k += S::depth, next_slot()) {
            uint32_t to = start + slot * slot_bytes;
            ptx::await(freed(slot), lap ^ 1);
            if (!S::gathers || threadIdx.x == 0) {
                ptx::arrive_expecting(filled(slot), bytes);
                right.load(launch, to + Left::bytes, k, filled(slot), same_column);
            }
            if constexpr (S::gathers)
                left.gather(tiles(), filled(slot));
            else
                left.load(launch, to, k, filled(slot), same_row);
        }
    }

    // A next launch that prefetches is best admitted now, when our last loads are under way.
    static GFXTUNE_INLINE void end_loading_tiles() {
        if constexpr (prefetches)
            ptx::admit_next_launch();
        if constexpr (S::gathers)
            await_own_copies();
    }

    GFXTUNE_INLINE void load_scales(const Launch &launch, const Work &work, bool is_first) {
        if constexpr (has_scales) {
            Scales source(launch, work);
            _Pragma("unroll 1") for (int i = 0; is_first && i < min(work.count, prefetched_slots);
                                     i++) source.prefetch(work.first + i);
            ptx::await_launch_ahead();
            _Pragma("unroll 1") for (int i = 0; i < work.count; i++, next_slot()) {
                ptx::await(freed(slot), lap ^ 1);
                source.copy(scales(), work.first + i);
                ptx::arrive_after_copies(filled(slot));
            }
        }
    }

    static GFXTUNE_INLINE void await_own_copies() {
        ptx::close_copy_group();
        ptx::await_copy_groups<0>();
    }

    // A workgroup may not end while its peers are still signalling its barriers.
    GFXTUNE_INLINE void await_last_releases() {
        _Pragma("unroll 1") for (int i = 0; S::peers > 1 && i < slots; i++, next_slot())
            ptx::await(freed(slot), lap ^ 1);
    }

    // The consumers.

    GFXTUNE_INLINE void release(unsigned which) const {
        unsigned lane = threadIdx.x % 32;
        if (lane < S::peers)
            ptx::arrive(ptx::in_peer(freed(which), rank / S::peers * S::peers + lane));
    }

    GFXTUNE_INLINE void release_previous() const {
        if (consumed > 0)
            release(previous);
    }

    // With `pingpong` a group must wait for this before it consumes: a barrier knows only the
    // parity of its lap, so one that ran ahead would take the other's tiles for its own.
    GFXTUNE_INLINE void await_turn(unsigned warp, unsigned round) const {
        ptx::await(turn_of(warp / 4), (round + 1 - warp / 4) % 2);
    }

    template <int COUNT> GFXTUNE_INLINE void begin_tile(Sums<COUNT> &sums) {
        consumed = 0;
        GFXTUNE_UNROLL
        for (int e = 0; !Step::runs_on && e < S::slabs * COUNT; e++)
            sums[e % S::slabs][e / S::slabs] = 0;
    }

    // Multiplies the next slot, and may return before that is done.
    template <class With = Step, int COUNT>
    GFXTUNE_INLINE void consume(Sums<COUNT> &sums, unsigned warp) {
        ptx::await(filled(slot), lap);
        if constexpr (S::gathers || S::gathers_right)
            ptx::publish_to_copy_engine();
        With::multiply(*this, sums, warp);
        previous = slot;
        consumed++;
        next_slot();
    }

    template <int COUNT>
    GFXTUNE_INLINE void consume_until(Sums<COUNT> &sums, unsigned warp, int count) {
        _Pragma("unroll 1") while (consumed < count) consume(sums, warp);
    }

    template <int COUNT> GFXTUNE_INLINE void end_tile(Sums<COUNT> &sums, unsigned warp) const {
        if (S::pingpong && threadIdx.x % 32 == 0)
            ptx::arrive(turn_of(1 - warp / 4));
        if constexpr (Step::runs_on) {
            finish_products(sums);
            release(previous);
            GFXTUNE_UNROLL
            for (int e = 0; Step::sum_factor != 1 && e < S::slabs * COUNT; e++)
                sums[e % S::slabs][e / S::slabs] *= Step::sum_factor;
        }
    }
};

} // namespace gfxtune

#endif
