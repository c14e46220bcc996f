// The order of a lowered convolution's tiles. These are schedules as in schedule.h.
#ifndef GFXTUNE_HOPPER_CONV_SCHEDULE_H
#define GFXTUNE_HOPPER_CONV_SCHEDULE_H

#include <gfxtune/conv/lowering.h>
#include <gfxtune/hopper/schedule.h>

namespace gfxtune {

// For fwd and bwd_data. It goes across the channels first, which takes a single division: a shallow
// tile is over in less time than TileSchedule needs to place it.
template <class S> struct RowSchedule : TileSchedule<S> {
    using TileSchedule<S>::TileSchedule;

    template <class Ring> GFXTUNE_INLINE Work at(unsigned index, const Ring &ring) const {
        unsigned row = gfxtune_quotient(index, this->across), column = index - row * this->across;
        return {0, (int)(row * S::cluster_rows + ring.peer_row()) * S::rows,
                (int)column * S::columns, 0, (int)this->count};
    }
};

template <class S>
using WholeSchedule = Either<GFXTUNE_FOR_WEIGHT, TileSchedule<S>, RowSchedule<S>>;

// Tiles whose depths differ, by their phase or their slice.
template <class S, class L> struct PhaseSchedule {
    const L &l;
    WholeSchedule<S> tiles;
    unsigned end;

    GFXTUNE_INLINE explicit PhaseSchedule(const L &l) : l(l), tiles(l.sizes()), end(tiles.end) {}

    // A tile's phases run together, since they read the same pixels and write neighbouring ones.
    // They move round by one in each wave, or some clusters would get all the long ones.
    GFXTUNE_INLINE unsigned phase_at(unsigned index) const {
        unsigned first = gfxtune_quotient(index, l.phases()) * l.phases();
        unsigned turn = index + gfxtune_quotient(first, gridDim.x / S::peers);
        return turn - gfxtune_quotient(turn, l.phases()) * l.phases();
    }

    GFXTUNE_INLINE Work depth_at(unsigned index) const {
        int batch = GFXTUNE_FOR_DATA ? phase_at(index) : 0, first = 0, count = l.slots(batch);
        if constexpr (S::sliced) {
            DepthSlice slice(count);
            first = slice.first;
            count = slice.count;
        }
        return {batch, 0, 0, count ? first : -1, max(count, 1)};
    }

    GFXTUNE_INLINE int count_at(unsigned index) const {
        return depth_at(index).count;
    }

    template <class Ring> GFXTUNE_INLINE Work at(unsigned index, const Ring &ring) const {
        Work tile = tiles.at(GFXTUNE_FOR_DATA ? gfxtune_quotient(index, l.phases()) : index, ring);
        Work depth = depth_at(index);
        return {tile.batch + depth.batch, tile.row, tile.column, depth.first, depth.count};
    }

    GFXTUNE_INLINE bool complete(const Launch &, typename S::Sums &, unsigned, unsigned) const {
        return true;
    }
};

} // namespace gfxtune

#endif
