// One tile for each SPLIT workgroups, which take a slice of k each and add up their sums, in a
// fixed order, straight from each other's shared memory. For products that do not fill the chip.
#ifndef GFXTUNE_HOPPER_SPLIT_H
#define GFXTUNE_HOPPER_SPLIT_H

#include <gfxtune/hopper/pipeline.h>

namespace gfxtune {

constexpr int threads = 128 * groups + (GATHER ? 128 : 32);
constexpr int run = 4, staged_line = BN + 8;

typedef Pipeline<0> Ring;
static_assert(BM * staged_line * sizeof(gfxtune_sum) <= Ring::ring_bytes, "the sums do not fit");

GFXTUNE_INLINE void stage(const Sums &sums, unsigned warp, gfxtune_sum *staged) {
    unsigned lane = threadIdx.x % 32;
    if (warp_row(warp, 0) >= BM)
        return;
    GFXTUNE_UNROLL
    for (int i = 0; i < slabs * BN / 4; i++) {
        int slab = i % slabs, pair = i / slabs,
            row = warp_row(warp, slab) + pair % 2 * 8 + lane / 4;
        *(Pack<gfxtune_sum, 2> *)(staged + row * staged_line + pair / 2 * 8 + lane % 4 * 2) = {
            {sums[slab][2 * pair], sums[slab][2 * pair + 1]}};
    }
}

GFXTUNE_INLINE void reduce(const Launch &launch, const gfxtune_sizes &sizes, const Work &work,
                           const Ring &ring) {
    OutputSink sink{launch.p, work.batch};
    int runs = at_most(sizes.rows - work.row, BM) * (BN / run),
        columns = at_most(sizes.columns - work.column, BN);
    _Pragma("unroll 4") for (int index = ring.rank / peers * threads + threadIdx.x; index < runs;
                             index += SPLIT * threads) {
        int row = index / (BN / run), column = index % (BN / run) * run,
            valid = min(columns - column, run);
        if (valid <= 0)
            continue;
        auto place = sink.open<run>(work.row + row, work.column + column, valid);
        Pack<gfxtune_sum, run> parts[SPLIT];
        GFXTUNE_UNROLL
        for (int slice = 0; slice < SPLIT; slice++)
            ptx::load_from_peer(
                &parts[slice],
                ptx::in_peer(ring.ring + (row * staged_line + column) * sizeof(gfxtune_sum),
                             slice * peers + ring.rank % peers));
        GFXTUNE_UNROLL
        for (int i = run; i < SPLIT * run; i++)
            parts[0].at[i % run] += parts[i / run].at[i % run];
        sink.store(place, parts[0]);
    }
}

GFXTUNE_INLINE void run_workgroup(const Launch &launch, char *shared) {
    gfxtune_sizes sizes = launch.sizes();
    Ring ring(launch, shared);
    unsigned down = gfxtune_ceil_div(sizes.rows, BM * CM), index = blockIdx.x / cluster_size,
             slice = ring.rank / peers;
    unsigned tiles = gfxtune_ceil_div(sizes.depth, tile_depth), first = tiles * slice / SPLIT,
             end = tiles * (slice + 1) / SPLIT;
    Work work = {(int)blockIdx.y, (int)(index % down * CM + ring.peer_row()) * BM,
                 (int)(index / down * CN + ring.peer_column()) * BN, (int)first,
                 (int)(end - first)};
    unsigned warp = warp_number();
    bool is_producer = warp >= consumer_warps && produces(warp);
    if (warp < consumer_warps) {
        Sums sums;
        ring.begin_tile(sums);
        prefetch_operands(launch, sizes, work, warp);
        ring.consume_until(sums, warp, work.count);
        ring.end_tile(sums, warp);
        ptx::sync_threads(32 * consumer_warps);
        stage(sums, warp, (gfxtune_sum *)shared);
    } else if (is_producer) {
        ring.produce(launch, work);
        ring.end_producing();
    }
    __syncwarp();
    if constexpr (SPLIT > 1)
        ptx::sync_cluster();
    else
        __syncthreads();
    reduce(launch, sizes, work, ring);
    // Peers may still be reading our sums.
    if constexpr (SPLIT > 1)
        ptx::meet_cluster();
    else if (is_producer)
        ring.await_last_releases();
}

} // namespace gfxtune

#endif
