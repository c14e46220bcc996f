// Split-K within a cluster, for products that do not fill the chip. The workgroups of one tile take
// a slice of k each. Then they add up their sums, in a fixed order, straight from each other's
// shared memory.
#ifndef GFXTUNE_HOPPER_SPLIT_WORKGROUP_H
#define GFXTUNE_HOPPER_SPLIT_WORKGROUP_H

#include <gfxtune/hopper/operands.h>
#include <gfxtune/hopper/pipeline.h>

namespace gfxtune {

template <class S> struct SplitWorkgroup {
    typedef Pipeline<S, 0> Ring;

    static constexpr int threads = 128 * S::groups + Ring::producer_threads;
    // The sums are staged where the ring was, the way round that the output has them. The padding
    // spreads a warp's stores over the banks.
    static constexpr int height = S::swapped ? S::columns : S::rows;
    static constexpr int width = S::swapped ? S::rows : S::columns;
    static constexpr int staged_line = width + (S::swapped ? 4 : 8), run_length = 4;
    static_assert(height * staged_line * sizeof(gfxtune_sum) <= Ring::ring_bytes,
                  "the sums do not fit");

    static GFXTUNE_INLINE void stage(const typename S::Sums &sums, unsigned warp,
                                     gfxtune_sum *staged) {
        unsigned lane = threadIdx.x % 32;
        if (S::warp_row(warp, 0) >= S::rows)
            return;
        GFXTUNE_UNROLL
        for (int i = 0; i < S::slabs * S::columns / 4; i++) {
            int slab = i % S::slabs, pair = i / S::slabs;
            int row = S::warp_row(warp, slab) + pair % 2 * 8 + lane / 4;
            gfxtune_sum first = sums[slab][2 * pair], second = sums[slab][2 * pair + 1];
            if constexpr (S::swapped) {
                gfxtune_sum *to = staged + (pair / 2 * 8 + lane % 4 * 2) * staged_line + row;
                to[0] = first;
                to[staged_line] = second;
            } else {
                *(Pack<gfxtune_sum, 2> *)(staged + row * staged_line + pair / 2 * 8 +
                                          lane % 4 * 2) = {{first, second}};
            }
        }
    }

    static GFXTUNE_INLINE void reduce(const Launch &launch, const gfxtune_sizes &sizes,
                                      const Work &work, const Ring &ring) {
        constexpr int per_row = width / run_length;
        OutputSink sink{launch.p, work.batch};
        int top = S::swapped ? work.column : work.row, left = S::swapped ? work.row : work.column;
        int runs = at_most((S::swapped ? sizes.columns : sizes.rows) - top, height) * per_row,
            columns = at_most((S::swapped ? sizes.rows : sizes.columns) - left, width);
        // Fewer copies of the loop's body compile faster, and are enough for a small tile.
        constexpr int turns = (height * per_row - 1) / (S::slices * threads) + 1;
        constexpr int unrolled = S::swapped && turns < 4 ? 1 : 4;
        _Pragma("unroll unrolled") for (int index = ring.rank / S::peers * threads + threadIdx.x;
                                        index < runs; index += S::slices * threads) {
            int row = index / per_row, column = index % per_row * run_length,
                valid = min(columns - column, run_length);
            if (valid <= 0)
                continue;
            auto place = sink.open<run_length>(top + row, left + column, valid);
            Pack<gfxtune_sum, run_length> parts[S::slices];
            GFXTUNE_UNROLL
            for (int slice = 0; slice < S::slices; slice++)
                ptx::load_from_peer(
                    &parts[slice],
                    ptx::in_peer(ring.start + (row * staged_line + column) * sizeof(gfxtune_sum),
                                 slice * S::peers + ring.rank % S::peers));
            GFXTUNE_UNROLL
            for (int i = run_length; i < S::slices * run_length; i++)
                parts[0].at[i % run_length] += parts[i / run_length].at[i % run_length];
            sink.store(place, parts[0]);
        }
    }

    // Neighbours in the grid go down the output, and so share the factor that is larger.
    static GFXTUNE_INLINE Work work_of(const gfxtune_sizes &sizes, const Ring &ring) {
        unsigned index = blockIdx.x / S::cluster_size, slice = ring.rank / S::peers;
        unsigned down = S::swapped
                            ? gfxtune_ceil_div(sizes.columns, S::columns * S::cluster_columns)
                            : gfxtune_ceil_div(sizes.rows, S::rows * S::cluster_rows);
        unsigned row = S::swapped ? index / down : index % down,
                 column = S::swapped ? index % down : index / down;
        unsigned slots = gfxtune_ceil_div(sizes.depth, S::depth), first = slots * slice / S::slices,
                 end = slots * (slice + 1) / S::slices;
        return {(int)blockIdx.y, (int)(row * S::cluster_rows + ring.peer_row()) * S::rows,
                (int)(column * S::cluster_columns + ring.peer_column()) * S::columns, (int)first,
                (int)(end - first)};
    }

    static GFXTUNE_INLINE void run(const Launch &launch, char *shared) {
        gfxtune_sizes sizes = S::sizes(launch);
        Ring ring(launch, shared);
        Work work = work_of(sizes, ring);
        unsigned warp = S::warp_number();
        bool loads_tiles = warp >= S::consumer_warps && Ring::loads_tiles(warp);
        if (warp < S::consumer_warps) {
            typename S::Sums sums;
            ring.begin_tile(sums);
            prefetch_operands<S>(launch, sizes, work, warp);
            ring.consume_until(sums, warp, work.count);
            ring.end_tile(sums, warp);
            ptx::sync_threads(32 * S::consumer_warps);
            stage(sums, warp, (gfxtune_sum *)shared);
        } else if (loads_tiles) {
            ring.load_tiles(launch, work, true);
            Ring::end_loading_tiles();
        } else if (Ring::loads_scales(warp)) {
            ring.load_scales(launch, work, true);
            Ring::await_own_copies();
        }
        __syncwarp();
        if constexpr (S::slices > 1)
            ptx::sync_cluster();
        else
            __syncthreads();
        reduce(launch, sizes, work, ring);
        // Peers may still be reading our sums.
        if constexpr (S::slices > 1)
            ptx::meet_cluster();
        else if (loads_tiles)
            ring.await_last_releases();
    }
};

} // namespace gfxtune

#endif
