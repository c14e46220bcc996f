// Takes a Lowering's sums to their places in the result, or among its slice's partial sums.
#ifndef GFXTUNE_CONV_SINK_H
#define GFXTUNE_CONV_SINK_H

#include <gfxtune/conv/lowering.h>

namespace gfxtune {

// A sink, as in gpu/sinks.h, and turned as the result is.
template <class L, bool PARTIAL> struct LoweredSink {
    static constexpr int per_access =
        widest_access / (PARTIAL ? sizeof(gfxtune_sum) : sizeof(gfxtune_out));
    static constexpr int widest_run = per_access < 8 ? per_access : 8;
    static constexpr int longest_run =
        GFXTUNE_OUT_ROW_MAJOR && !GFXTUNE_FOR_WEIGHT ? widest_run : 1;
    static constexpr bool turns_filter = !GFXTUNE_FILTER_CHANNELS_LAST && !PARTIAL;

    const L &l;
    unsigned batch;

    // An element of the problem's own product, and how many channels from there on are the tile's
    // to store.
    struct Spot {
        unsigned m, n;
        int room;
        int64_t offset;
    };

    template <int N> struct Place {
        int64_t offset;
        int valid;
        OutputSink::Extra<N> extra;
    };

    // The longest runs that are always aligned, and either whole or absent.
    GFXTUNE_INLINE int whole_run() const {
        unsigned lengths = widest_run;
        if (GFXTUNE_FOR_WEIGHT)
            lengths |= turns_filter && gfxtune_volume(l.p.filter, GFXTUNE_AXES) > 1 ? 1 : l.group_c;
        else if (GFXTUNE_OUT_ROW_MAJOR)
            lengths |= l.kept() | (GFXTUNE_FOR_DATA ? l.p.c : l.p.k);
        else
            lengths |= l.phases() > 1 ? 1 : result_pixels(l.p);
        return lengths & (0 - lengths);
    }

    GFXTUNE_INLINE Spot spot_at(unsigned m, unsigned n, int room) const {
        return {m, n, room, gfxtune_natural_place(&l.p, 0, m, n).out};
    }

    // With channels first, the same pixel in a later channel of the bundle.
    GFXTUNE_INLINE Spot moved(Spot spot, int channels) const {
        return {spot.m, spot.n + channels, spot.room - channels,
                spot.offset + channels * result_pixels(l.p)};
    }

    GFXTUNE_INLINE Spot in_filter(unsigned row, unsigned column) const {
        unsigned tap = gfxtune_quotient(column, l.span()), m = batch * l.k + row;
        unsigned channel = column - tap * l.span() - gfxtune_quotient(row, l.group_k) * l.group_c;
        unsigned n = tap * l.group_c + channel, channels = gfxtune_group_c(&l.p);
        bool is_inside = row < l.k && m < l.p.k && tap < l.taps() && channel < (unsigned)l.group_c;
        if (turns_filter) {
            tap = gfxtune_quotient(n, channels);
            n = (n - tap * channels) * gfxtune_volume(l.p.filter, GFXTUNE_AXES) + tap;
        }
        return spot_at(m, n, is_inside ? l.group_c - (int)channel : 0);
    }

    // Says whether there is such a pixel.
    GFXTUNE_INLINE bool find_pixel(unsigned row, unsigned &pixel) const {
        bool is_inside = row < (unsigned)l.sizes().rows;
        pixel = row;
        if constexpr (L::Options::planar) {
            unsigned image = gfxtune_quotient(row, l.windows()), within = row - image * l.windows();
            pixel = image * result_pixels(l.p) + within;
            is_inside &= within < result_pixels(l.p);
        } else if constexpr (GFXTUNE_FOR_DATA) {
            int at[GFXTUNE_AXES];
            Phase phase = l.phase(batch);
            pixel = gfxtune_split(row, l.grid, GFXTUNE_AXES, at);
            GFXTUNE_UNROLL
            for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
                int place = at[axis] * (int)l.stride[axis] + phase.place[axis];
                is_inside &= place < (int)l.size[axis];
                pixel = pixel * (unsigned)l.size[axis] + place;
            }
        }
        return is_inside;
    }

    GFXTUNE_INLINE Spot in_images(unsigned row, unsigned column) const {
        unsigned bundle = gfxtune_quotient(column, l.span()), within = column - bundle * l.span();
        unsigned m, n = bundle * l.kept() + within;
        int room = least(l.kept() - within, (unsigned)(GFXTUNE_FOR_DATA ? l.p.c : l.p.k) - n);
        bool is_inside = find_pixel(row, m) & (room > 0);
        return spot_at(m, n, is_inside ? room : 0);
    }

    template <int N> GFXTUNE_INLINE Place<N> open(int64_t row, int64_t column, int valid) const {
        return open_at<N>(GFXTUNE_FOR_WEIGHT      ? in_filter(row, column)
                          : GFXTUNE_OUT_ROW_MAJOR ? in_images(row, column)
                                                  : in_images(column, row),
                          valid);
    }

    template <int N> GFXTUNE_INLINE Place<N> open_at(Spot spot, int valid) const {
        int room = GFXTUNE_OUT_ROW_MAJOR ? spot.room : spot.room > 0 ? N : 0;
        Place<N> place = {spot.offset, least(valid, room), {}};
        if (!PARTIAL && OutputSink::has_operands && place.valid)
            place.extra = OutputSink{l.p, 0}.fetch_at<N>(
                gfxtune_natural_place(&l.p, 0, spot.m, spot.n), place.valid);
        return place;
    }

    GFXTUNE_INLINE gfxtune_sum *slice() const {
        return l.partials() + blockIdx.y * slice_pitch(l.p);
    }

    template <int N>
    GFXTUNE_INLINE void store(const Place<N> &place, Pack<gfxtune_sum, N> sums) const {
        if (!place.valid)
            return;
        if constexpr (PARTIAL)
            PartialSink{}.store<N>({slice() + place.offset, place.valid}, sums);
        else
            OutputSink{l.p, 0}.store<N>({l.p.out + place.offset, place.valid, place.extra}, sums);
    }

    // For N up to `whole_run`. Given a choice, the compiler may store even these by the element.
    template <int N>
    GFXTUNE_INLINE void store_whole(const Place<N> &place, Pack<gfxtune_sum, N> sums) const {
        if (!place.valid)
            return;
        if constexpr (PARTIAL)
            *(Pack<gfxtune_sum, N> *)(slice() + place.offset) = sums;
        else
            *(Pack<gfxtune_out, N> *)(l.p.out + place.offset) =
                OutputSink{l.p, 0}.results(sums, place.extra);
    }
};

} // namespace gfxtune

#endif
