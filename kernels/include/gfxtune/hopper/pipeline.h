// A ring of tiles in shared memory, which one producer thread fills through the copy engine while
// groups of four consumer warps multiply. A cluster of CM x CN workgroups loads each tile once for
// all who need it. Two groups share a tile of the output, or with PINGPONG take tiles in turn.
// With GATHER the left factor is no plain matrix, and four producer warps copy it piece by piece;
// if it is 2, from where fold.h has put it.
#ifndef GFXTUNE_HOPPER_PIPELINE_H
#define GFXTUNE_HOPPER_PIPELINE_H

#include <gfxtune/gpu/loaders.h>
#include <gfxtune/gpu/sinks.h>
#include <gfxtune/hopper/tiles.h>
#include <gfxtune/hopper/wgmma.h>

namespace gfxtune {

constexpr int groups = BM > 64 || PINGPONG ? 2 : 1, consumer_warps = 4 * groups;
constexpr int tile_groups = PINGPONG ? 1 : groups, slabs = BM > 64 * tile_groups ? 2 : 1;
constexpr bool is_f8 = GFXTUNE_DTYPE == GFXTUNE_F8;
constexpr int peers = CM * CN, cluster_size = peers * SPLIT;

// One workgroup's share of the output, and of k in tiles.
struct Work {
    int batch, row, column, first, count;
};

typedef gfxtune_sum Sums[slabs][BN / 2];

// The place of a consumer's group among those that share its tile.
GFXTUNE_INLINE unsigned group_in_tile(unsigned warp) {
    return PINGPONG ? 0 : warp / 4;
}

// Consumers are numbered first. Those who gather are the first threads, as their loader expects.
// The shuffle lets the compiler see that the number is the same for the whole warp.
GFXTUNE_INLINE unsigned warp_number() {
    unsigned warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
    return !GATHER ? warp : warp < 4 ? consumer_warps + warp : warp - 4;
}

// For a warp that is no consumer.
GFXTUNE_INLINE bool produces(unsigned warp) {
    return GATHER || (warp == consumer_warps && ptx::elect_one_lane());
}

// Shared memory holds the ring, RESERVED bytes for the caller, and the barriers.
template <int RESERVED> struct Pipeline {
    static constexpr int slot_bytes = LeftTile::bytes + RightTile::bytes, barrier_bytes = 256;
    static constexpr int room = (KIB * 1024 - RESERVED - barrier_bytes) / slot_bytes;
    static constexpr int slots = room < 16 ? room : 16, ring_bytes = slots * slot_bytes;
    static_assert(slots >= 2, "the tiles do not fit");
    static_assert(!PINGPONG || slots < 16, "the turns need a slot's barriers");

    char *shared;
    uint32_t ring;
    unsigned rank = blockIdx.x % cluster_size, slot = 0, lap = 0, previous = 0;
    int consumed = 0; // slots, for the present tile of the output

    // Only with all the cluster's barriers ready may anyone load.
    GFXTUNE_INLINE Pipeline(const Launch &launch, char *shared)
        : shared(shared), ring(ptx::shared_address(shared)) {
        if (threadIdx.x == 0) {
            GFXTUNE_UNROLL
            for (int i = 0; i < slots; i++) {
                ptx::init_barrier(filled(i), GATHER ? 129 : 1);
                ptx::init_barrier(freed(i), 4 * tile_groups * peers);
            }
            for (int group = 0; group < 2 * PINGPONG; group++)
                ptx::init_barrier(turn_of(group), 4);
            ptx::publish_barriers();
        } else if (threadIdx.x == 32) {
            ptx::prefetch_map(launch.factors[GFXTUNE_RIGHT]);
        } else if (threadIdx.x == 64 && !GATHER) {
            ptx::prefetch_map(launch.factors[GFXTUNE_LEFT]);
        } else if (threadIdx.x == 96 && BUFFERS > 1) {
            ptx::prefetch_map(launch.out);
        }
        __syncthreads();
        if constexpr (peers > 1)
            ptx::meet_cluster();
    }

    GFXTUNE_INLINE uint32_t filled(unsigned which) const {
        return ring + KIB * 1024 - barrier_bytes + which * 16;
    }
    GFXTUNE_INLINE uint32_t freed(unsigned which) const {
        return filled(which) + 8;
    }
    GFXTUNE_INLINE uint32_t turn_of(unsigned group) const {
        return filled(slots) + group * 8;
    }
    GFXTUNE_INLINE unsigned peer_row() const {
        return rank % peers / CN;
    }
    GFXTUNE_INLINE unsigned peer_column() const {
        return rank % CN;
    }
    GFXTUNE_INLINE void next_slot() {
        slot = slot == slots - 1 ? 0 : slot + 1;
        lap ^= slot == 0;
    }

    GFXTUNE_INLINE void skip_slots(unsigned count) {
        lap ^= (slot + count) / slots % 2;
        slot = (slot + count) % slots;
    }

    // Consumers need not wait for the launch ahead: all that they do follows from our loads.
    GFXTUNE_INLINE void produce(const Launch &launch, const Work &work) {
        gfxtune_args product = launch.product();
        gfxtune_sizes sizes = launch.sizes();
        LeftTile left(launch.p, work.row, work.batch, peer_column(),
                      sizes.columns <= BN * CN && sizes.batch == 1);
        RightTile right(launch.p, work.column, work.batch, peer_row(),
                        sizes.rows <= BM * CM && sizes.batch == 1);
        uint16_t same_row = ((1 << CN) - 1) << (rank - peer_column()),
                 same_column = (1 | 1 << CN) << (rank - peer_row() * CN);
        int first_k = work.first * tile_depth,
            depth = gfxtune_min(work.count * tile_depth, sizes.depth - first_k);
        Loader<SharedTile<BM, line_length, true>, 128, line_length / 8, GFXTUNE_LEFT> gatherer(
            product, work.batch, sizes.rows, work.row, first_k, depth);
        ptx::await_launch_ahead();
        ptx::admit_next_launch();
        _Pragma("unroll 1") for (int k = first_k; k < first_k + depth;
                                 k += tile_depth, next_slot()) {
            uint32_t tiles = ring + slot * slot_bytes;
            ptx::await(freed(slot), lap ^ 1);
            if (!GATHER || threadIdx.x == 0) {
                ptx::arrive_expecting(filled(slot), GATHER ? RightTile::bytes : slot_bytes);
                right.load(launch, tiles + LeftTile::bytes, k, filled(slot), same_column);
            }
            if constexpr (GATHER) {
                GFXTUNE_UNROLL
                for (int atom = 0; atom < KS; atom++)
                    gatherer.template fetch<true>(shared + slot * slot_bytes +
                                                  atom * LeftTile::atom_bytes);
                ptx::arrive_after_copies(filled(slot));
            } else {
                left.load(launch, tiles, k, filled(slot), same_row);
            }
        }
    }

    GFXTUNE_INLINE void end_producing() const {
        if constexpr (GATHER) {
            ptx::close_copy_group();
            ptx::await_copy_groups<0>();
        }
    }

    // For a producer, whose workgroup may not end while peers are still signalling its barriers.
    GFXTUNE_INLINE void await_last_releases() {
        _Pragma("unroll 1") for (int i = 0; peers > 1 && i < slots; i++, next_slot())
            ptx::await(freed(slot), lap ^ 1);
    }

    GFXTUNE_INLINE void release(unsigned which) const {
        unsigned lane = threadIdx.x % 32;
        if (lane < peers)
            ptx::arrive(ptx::in_peer(freed(which), rank / peers * peers + lane));
    }

    // Starts on `lines` of the slot's KS, from the `first`.
    GFXTUNE_INLINE void multiply_lines(Sums &sums, unsigned warp, int first, int lines,
                                       bool keeps) const {
        uint64_t left = ptx::describe_factor(
            ring + 16 * LeftTile::advance(group_in_tile(warp) * slabs, 0), LeftTile::atom_bytes);
        uint64_t right = ptx::describe_factor(ring + LeftTile::bytes, RightTile::atom_bytes);
        unsigned distance = slot * (slot_bytes / 16);
        ptx::begin_products();
        GFXTUNE_UNROLL
        for (int i = 0; i < 4 * lines * slabs; i++) {
            int step = 4 * first + i / slabs;
            ptx::multiply<GFXTUNE_DTYPE, LeftTile::k_major, RightTile::k_major>(
                sums[i % slabs], ptx::moved_on(left, distance + LeftTile::advance(i % slabs, step)),
                ptx::moved_on(right, distance + RightTile::advance(0, step)), keeps || i >= slabs);
        }
        ptx::close_products();
    }

    // The instruction keeps only about 14 bits of an f8 sum, so we add up short stretches of k.
    GFXTUNE_INLINE void add_up_lines(Sums &sums, unsigned warp) const {
        constexpr int stretch = KS < 2 ? KS : 2;
        GFXTUNE_UNROLL
        for (int first = 0; first < KS; first += stretch) {
            Sums part;
            multiply_lines(part, warp, first, stretch, false);
            finish_products(part);
            if (first + stretch == KS)
                release(slot);
            GFXTUNE_UNROLL
            for (int e = 0; e < slabs * BN / 2; e++)
                sums[e % slabs][e / slabs] += part[e % slabs][e / slabs];
        }
    }

    static GFXTUNE_INLINE void finish_products(Sums &sums) {
        ptx::await_products<0>();
        GFXTUNE_UNROLL
        for (int slab = 0; slab < slabs; slab++)
            ptx::settle(sums[slab]);
    }

    // With PINGPONG a group must wait for this before it consumes: a barrier knows only the parity
    // of its lap, so one that ran ahead would take the other's tiles for its own.
    GFXTUNE_INLINE void await_turn(unsigned warp, unsigned round) const {
        ptx::await(turn_of(warp / 4), (round + 1 - warp / 4) % 2);
    }

    GFXTUNE_INLINE void begin_tile(Sums &sums) {
        consumed = 0;
        GFXTUNE_UNROLL
        for (int e = 0; is_f8 && e < slabs * BN / 2; e++)
            sums[e % slabs][e / slabs] = 0;
    }

    // Multiplies the next slot, and may return before that is done.
    GFXTUNE_INLINE void consume(Sums &sums, unsigned warp) {
        ptx::await(filled(slot), lap);
        if constexpr (GATHER)
            ptx::publish_to_copy_engine();
        if constexpr (is_f8) {
            add_up_lines(sums, warp);
        } else {
            multiply_lines(sums, warp, 0, KS, consumed > 0);
            ptx::await_products<1>();
            if (consumed > 0)
                release(previous);
            previous = slot;
        }
        consumed++;
        next_slot();
    }

    GFXTUNE_INLINE void consume_until(Sums &sums, unsigned warp, int count) {
        _Pragma("unroll 1") while (consumed < count) consume(sums, warp);
    }

    GFXTUNE_INLINE void end_tile(Sums &sums, unsigned warp) const {
        if (PINGPONG && threadIdx.x % 32 == 0)
            ptx::arrive(turn_of(1 - warp / 4));
        if constexpr (!is_f8) {
            finish_products(sums);
            release(previous);
        }
    }
};

// The first of the 16 rows that a warp has in a slab. A lane holds sums[4 * j + 2 * half + e] for
// row 8 * half + lane / 4 of those, and column 8 * j + lane % 4 * 2 + e.
GFXTUNE_INLINE int warp_row(unsigned warp, int slab) {
    return (group_in_tile(warp) * slabs + slab) * 64 + warp % 4 * 16;
}

// Asks L2 for what the epilogue will read for a warp's rows. It clamps, since a branch between
// lanes can cost the main loop its uniform registers.
GFXTUNE_INLINE void prefetch_operands(const Launch &launch, const gfxtune_sizes &sizes,
                                      const Work &work, unsigned warp) {
    constexpr int line = 128 / sizeof(gfxtune_out), steps = (BN + 2 * line - 1) / (2 * line);
    if (!OutputSink::has_operands && gfxtune_scaling_of(&launch.p).beta == 0)
        return;
    OutputSink sink{launch.p, work.batch};
    int lane = threadIdx.x % 32, last_row = min(work.row + BM, (int)sizes.rows) - 1,
        last_column = min(work.column + BN, (int)sizes.columns) - 1;
    GFXTUNE_UNROLL
    for (int i = 0; i < slabs * steps; i++)
        sink.each_input(min(work.row + warp_row(warp, i / steps) + lane / 2, last_row),
                        min(work.column + (i % steps * 2 + lane % 2) * line, last_column),
                        [](const void *address) { ptx::prefetch_line(address); });
}

} // namespace gfxtune

#endif
