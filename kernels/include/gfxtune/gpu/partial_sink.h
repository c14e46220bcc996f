// A sink (see sinks.h) for the sums over one slice of k, kept whole for a later reduction.
#ifndef GFXTUNE_PARTIAL_SINK_H
#define GFXTUNE_PARTIAL_SINK_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/kernel.h>

namespace gfxtune {

struct PartialSink {
    static constexpr int longest_run = widest_access / sizeof(gfxtune_sum);

    gfxtune_sum *partials;
    int64_t columns;

    template <int N> struct Place {
        gfxtune_sum *partial;
        int valid;
    };

    template <int N> GFXTUNE_INLINE Place<N> open(int64_t row, int64_t column, int valid) const {
        return {partials + row * columns + column, valid};
    }

    template <int N>
    GFXTUNE_INLINE void store(const Place<N> &place, Pack<gfxtune_sum, N> sums) const {
        store_pack(place.partial, sums, place.valid, is_whole_pack<N>(place.partial, place.valid));
    }
};

} // namespace gfxtune

#endif
