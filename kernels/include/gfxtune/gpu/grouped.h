// A grouped GEMM on any of the main loops, in one launch that learns the routing on the device.
//
// Tiles are numbered by group, then by slice of k, and then down bands of rows, so that those which
// run together share their weights. The grid has room for any routing, and workgroups past the last
// tile end at once. A PERSISTENT grid is sized for a likely routing, and loops if there are more.
//
// With SPLIT, the workspace holds each slice's sums, which `reduce` adds in a fixed order.
#ifndef GFXTUNE_GROUPED_H
#define GFXTUNE_GROUPED_H

#include <gfxtune/gpu/group_search.h>
#include <gfxtune/gpu/routed_sink.h>
#include <gfxtune/gpu/scaled_tile.h>
#include <gfxtune/gpu/slices.h>
#include <gfxtune/gpu/tile_order.h>

namespace gfxtune {

GFXTUNE_INLINE auto sink_of_slice(const gfxtune_args &p, int64_t group, int64_t slice) {
    if constexpr (SPLIT == 1)
        return RoutedSink{p, group};
    else
        return PartialSink{(gfxtune_sum *)p.workspace + slice * gfxtune_sizes_of(&p).rows * p.n,
                           p.n};
}

// Gives each of the DIES 16 tiles in turn. Their count is not yet known, so they cannot be shared
// out in equal parts. The grid holds whole turns.
template <unsigned DIES> GFXTUNE_INLINE unsigned tile_of_workgroup(unsigned workgroup) {
    constexpr unsigned turn = 16 * DIES;
    return workgroup / turn * turn + number_by_die<DIES>(workgroup % turn, turn);
}

// Left and Right load the Block's tiles of BM and BN rows, DEPTH deep.
template <class Block, class Left, class Right, int DEPTH, unsigned DIES = 1>
GFXTUNE_INLINE void multiply_groups(const gfxtune_args &p, char *shared) {
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    sizes.depth /= elements_per_unit;
    unsigned per_row_tile = (unsigned)gfxtune_ceil_div(p.n, BN) * SPLIT, count = 0;
    unsigned number = tile_of_workgroup<DIES>(blockIdx.x);
    await_launch_ahead();
    do {
        GroupOfTile<BM> found(p, number / per_row_tile);
        count = found.all_tiles * per_row_tile;
        if (number >= count)
            return;
        TilePlace<BM, BN, DIES == 1 ? 8 : 4> tile(number - found.first_tile * per_row_tile,
                                                  found.end - found.start, p.n);
        int64_t row = found.start + tile.row;
        Slice slice(sizes, SPLIT == 1 ? 0 : tile.product, DEPTH);
        Left left(p, found.group, found.end, row, slice.first_k, slice.depth);
        Right right(p, found.group, p.n, tile.column, slice.first_k, slice.depth);
        Block block(shared);
        block.accumulate(left, right, slice.depth);
        Block::Store::store(block, sink_of_slice(p, found.group, tile.product), row, tile.column,
                            found.end, p.n);
    } while (PERSISTENT && (number += gridDim.x) < count);
}

#if SPLIT > 1
GFXTUNE_INLINE int group_of_row(const gfxtune_args &p, int row) {
    int group = 0;
    for (int past = (int)p.groups; past - group > 1;) {
        int middle = (group + past) / 2;
        (p.ends[middle - 1] > row ? past : group) = middle;
    }
    return group;
}

// A thread for each eight sums of a row, or for more where a run must be longer.
GFXTUNE_KERNEL __launch_bounds__(256) void reduce(gfxtune_args p) {
    constexpr int run = RoutedSink::shortest_run > 8 ? RoutedSink::shortest_run : 8;
    unsigned per_row = gfxtune_ceil_div(p.n, run), index = blockIdx.x * 256 + threadIdx.x;
    int row = index / per_row, column = index % per_row * run, valid = at_most(p.n - column, run);
    await_launch_ahead();
    if (row >= p.ends[p.groups - 1])
        return;
    // Only the epilogue's operands need the group; without them the compiler drops the search.
    RoutedSink sink{p, group_of_row(p, row)};
    auto place = sink.open<run>(row, column, valid);
    sink.store(place, sum_of_slices<run>(p, gfxtune_sizes_of(&p), 0, row, column, valid));
}
#endif

} // namespace gfxtune

#endif
