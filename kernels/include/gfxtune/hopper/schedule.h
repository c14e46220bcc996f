// Which tiles a persistent cluster takes. Cluster c of n has the indices c, c + n, c + 2n and so
// on, up to `end`.
#ifndef GFXTUNE_HOPPER_SCHEDULE_H
#define GFXTUNE_HOPPER_SCHEDULE_H

#include <gfxtune/gpu/tile_order.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

// An index is a whole tile.
template <class S> struct TileSchedule {
    static constexpr int cluster_height = S::rows * S::cluster_rows;

    unsigned down, across, end, count;

    GFXTUNE_INLINE explicit TileSchedule(const gfxtune_sizes &sizes)
        : down(gfxtune_ceil_div(sizes.rows, cluster_height)),
          across(gfxtune_ceil_div(sizes.columns, S::columns * S::cluster_columns)),
          end(down * across * sizes.batch), count(gfxtune_ceil_div(sizes.depth, S::depth)) {}

    // The same as at().count, without the divisions.
    GFXTUNE_INLINE int count_at(unsigned) const {
        return count;
    }

    template <class Ring> GFXTUNE_INLINE Work at(unsigned index, const Ring &ring) const {
        unsigned row, column;
        place_tile<S::band / cluster_height>(index % (down * across), down, across, row, column);
        return {(int)(index / (down * across)),
                (int)(row * S::cluster_rows + ring.peer_row()) * S::rows,
                (int)(column * S::cluster_columns + ring.peer_column()) * S::columns, 0,
                (int)count};
    }

    // Returns whether the sums are now the tile's, and are to be written.
    template <class Sums>
    GFXTUNE_INLINE bool complete(const Launch &, Sums &, unsigned, unsigned) const {
        return true;
    }
};

} // namespace gfxtune

#endif
