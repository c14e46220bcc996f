// Numbers the tiles of rows of a grouped GEMM, group after group with no gaps, so that an empty
// group has no workgroup. A wave finds a tile's group by itself, from one round of loads of `ends`
// for each few hundred groups.
#ifndef GFXTUNE_GROUP_SEARCH_H
#define GFXTUNE_GROUP_SEARCH_H

#include <gfxtune/gpu/lanes.h>
#include <gfxtune/product.h>

namespace gfxtune {

// The group that has the `wanted` tile of HEIGHT rows. The same in every lane.
template <unsigned HEIGHT> struct GroupOfTile {
    static constexpr int per_lane = 8;

    int all_tiles = 0; // the rest means nothing unless `wanted` is below this
    int group = 0, first_tile = 0, start = 0, end = 0;

    static GFXTUNE_INLINE int tiles_between(int start, int end) {
        return (end - start + HEIGHT - 1) / HEIGHT;
    }

    GFXTUNE_INLINE GroupOfTile(const gfxtune_args &p, int wanted) {
        _Pragma("unroll 1") for (int first = 0; first < (int)p.groups;
                                 first += per_lane * GFXTUNE_WAVE_SIZE)
            search(p, first + threadIdx.x % GFXTUNE_WAVE_SIZE * per_lane, wanted);
    }

    // Each lane takes the groups from its `own_first` on. Those past the last come out empty.
    GFXTUNE_INLINE void search(const gfxtune_args &p, int own_first, int wanted) {
        int bounds[per_lane + 1], last = (int)p.groups - 1, own_tiles = 0;
        GFXTUNE_UNROLL
        for (int i = 0; i <= per_lane; i++) {
            int before = own_first + i - 1;
            int bound = p.ends[(unsigned)(before < 0 ? 0 : before < last ? before : last)];
            bounds[i] = before < 0 ? 0 : bound;
        }
        GFXTUNE_UNROLL
        for (int i = 0; i < per_lane; i++)
            own_tiles += tiles_between(bounds[i], bounds[i + 1]);
        int past = all_tiles + running_sum(own_tiles);
        if (wanted >= all_tiles)
            choose(bounds, own_first, past, wanted);
        all_tiles = broadcast(past, GFXTUNE_WAVE_SIZE - 1);
    }

    // `past` is the tile after those of the lane's groups.
    GFXTUNE_INLINE void choose(const int *bounds, int own_first, int past, int wanted) {
        int owner = first_lane_above(past, wanted);
        int own_group = 0, own_tile = 0, own_start = 0, own_end = 0;
        GFXTUNE_UNROLL
        for (int i = per_lane - 1; i >= 0; i--) {
            bool reaches = past > wanted;
            past -= tiles_between(bounds[i], bounds[i + 1]);
            if (reaches) {
                own_group = own_first + i, own_tile = past;
                own_start = bounds[i], own_end = bounds[i + 1];
            }
        }
        group = broadcast(own_group, owner);
        first_tile = broadcast(own_tile, owner);
        start = broadcast(own_start, owner);
        end = broadcast(own_end, owner);
    }
};

} // namespace gfxtune

#endif
