// How TMA fills a slot with a lowered convolution's tiles (conv/lowering.h). An object serves one
// tile of the result: it loads a slot's left and right tiles, and then advances to the next.
#ifndef GFXTUNE_HOPPER_CONV_LOADS_H
#define GFXTUNE_HOPPER_CONV_LOADS_H

#include <gfxtune/conv/lowering.h>
#include <gfxtune/hopper/tiles.h>

namespace gfxtune {

// TMA gives zeros for channels past the last, and reads nothing.
constexpr int no_channel = 1 << 30;

// A lone axis has one that does nothing in front of it.
constexpr int idle_axes = GFXTUNE_AXES == 1;
typedef ptx::Tap<idle_axes + GFXTUNE_AXES> WindowTap;

template <class S>
using ConvLeftTile =
    BulkTile<GFXTUNE_SIDE_A, S::rows, S::depth, 1, GFXTUNE_FOR_WEIGHT == S::planar>;

template <class S>
constexpr bool right_is_k_major = GFXTUNE_FOR_WEIGHT ? S::planar : !GFXTUNE_FOR_DATA;

// Where its lines run across k it has whole atoms, though the last may be multiplied only in part.
template <class S>
using ConvRightTile =
    BulkTile<GFXTUNE_SIDE_B, right_is_k_major<S> ? S::columns : (S::columns + 63) / 64 * 64,
             S::depth, S::cluster_rows, right_is_k_major<S>>;

// Where the map's first window starts. No tap of any phase lies before it.
template <class L> GFXTUNE_INLINE int first_corner(const L &l, int axis) {
    if (!GFXTUNE_FOR_DATA)
        return -(int)l.pad[axis];
    return gfxtune_quotient(l.pad[axis], l.stride[axis]) -
           gfxtune_quotient(l.filter[axis] - 1, l.stride[axis]) * (int)l.p.dilation[axis];
}

template <class L> GFXTUNE_INLINE WindowTap window_of(const L &l, unsigned pixel) {
    WindowTap window = {};
    int *at = window.pixel + idle_axes;
    window.image = gfxtune_split(pixel, l.grid, GFXTUNE_AXES, at);
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_AXES; axis++)
        at[axis] = at[axis] * (GFXTUNE_FOR_DATA ? 1 : (int)l.stride[axis]) + first_corner(l, axis);
    return window;
}

// For fwd and bwd_data. The filter's map has its input channels, its output channels and its taps.
// Work that starts before slot 0 has no taps, and gets one slot of zeros.
template <class S, class L> struct ImageLoads {
    typedef BulkTile<GFXTUNE_SIDE_A, 64, S::depth, 1, false> Plane;

    const L &l;
    TapCursor<L> cursor;
    ConvRightTile<S> filter;
    WindowTap window;
    int first_channel, first_filter_row;

    GFXTUNE_INLINE ImageLoads(const L &l, const Work &work, unsigned peer)
        : l(l), cursor(l, work.batch, max(work.first, 0)), filter(l.p, 0, 0, peer, false),
          window(window_of(l, work.row)) {
        int bundle = gfxtune_quotient(work.column, l.span());
        first_channel = bundle * l.summed();
        first_filter_row = bundle * l.filter_rows();
        filter.row = work.column - bundle * l.span() + (GFXTUNE_FOR_DATA ? 0 : first_filter_row);
        cursor.channel = work.first < 0 ? no_channel : cursor.channel;
        if constexpr (S::planar) {
            window.image = gfxtune_quotient(work.row, l.windows());
            window.pixel[0] = work.row - window.image * l.windows();
        }
    }

    // A tail starts early; see conv_pipeline.h.
    GFXTUNE_INLINE int channel() const {
        bool is_tail = S::tail > 0 && cursor.channel + S::depth > l.summed();
        return cursor.channel - (is_tail ? S::depth - S::tail * S::depth / 4 : 0);
    }

    // Each 64 rows lie within an image.
    GFXTUNE_INLINE void load_planes(const Launch &launch, uint32_t to, uint32_t barrier) const {
        Plane plane(l.p, window.pixel[0], 0, 0, false);
        plane.batch = window.image;
        GFXTUNE_UNROLL
        for (int slab = 0; slab < S::rows / 64; slab++) {
            plane.load(launch, to + slab * Plane::bytes, channel(), barrier, 0);
            plane.row = plane.row + 64 == l.windows() ? 0 : plane.row + 64;
            plane.batch += plane.row == 0;
        }
    }

    GFXTUNE_INLINE void load_left(const Launch &launch, uint32_t to, uint32_t barrier) {
        if constexpr (S::planar) {
            load_planes(launch, to, barrier);
        } else {
            window.channel = first_channel + channel();
            GFXTUNE_UNROLL
            for (int axis = 0; axis < GFXTUNE_AXES; axis++)
                window.offset[idle_axes + axis] = cursor.distance(axis) - first_corner(l, axis);
            ptx::load_windows(to, launch.factors[GFXTUNE_SIDE_A], window, barrier);
        }
    }

    GFXTUNE_INLINE void load_right(const Launch &launch, uint32_t to, uint32_t barrier) {
        filter.batch = cursor.filter_tap();
        filter.load(launch, to, channel() + (GFXTUNE_FOR_DATA ? first_filter_row : 0), barrier,
                    (1 << S::peers) - 1);
    }

    GFXTUNE_INLINE void advance() {
        cursor.advance();
    }
};

// For bwd_weight. Each atom of the right tile is one tap of 64 windows, and peers take turns at
// them.
template <class S, class L> struct WeightLoads {
    typedef ConvRightTile<S> Right;
    static constexpr int atoms = Right::atoms / S::peers;

    const L &l;
    ConvLeftTile<S> gradient;
    unsigned pixel, peer;
    WindowTap window, leap; // `leap` is the window that lies a slot after the first
    int channels[atoms], offsets[atoms][GFXTUNE_AXES];

    GFXTUNE_INLINE WeightLoads(const L &l, const Work &work, unsigned peer)
        : l(l), gradient(l.p, work.batch * l.k + work.row, 0, 0, false),
          pixel(work.first * S::depth), peer(peer), window(window_of(l, pixel)),
          leap(window_of(l, S::depth)) {
        GFXTUNE_UNROLL
        for (int i = 0; i < atoms; i++) {
            unsigned column = work.column + (i * S::peers + peer) * 64,
                     tap = gfxtune_quotient(column, l.span());
            channels[i] = tap < l.taps() ? work.batch * l.c + column - tap * l.span() : no_channel;
            gfxtune_split_whole(tap < l.taps() ? tap : 0, l.filter, GFXTUNE_AXES, offsets[i]);
            GFXTUNE_UNROLL
            for (int axis = 0; axis < GFXTUNE_AXES; axis++)
                offsets[i][axis] *= (int)l.p.dilation[axis];
        }
    }

    // By additions with carries, since divisions would take longer than a slot's products.
    GFXTUNE_INLINE void advance() {
        bool carries = false;
        GFXTUNE_UNROLL
        for (int axis = last_axis; axis >= 0; axis--) {
            int &at = window.pixel[idle_axes + axis];
            int stride = l.stride[axis], length = (int)l.grid[axis] * stride, pad = l.pad[axis];
            at += leap.pixel[idle_axes + axis] + pad + (carries ? stride : 0);
            carries = at >= length - pad;
            at -= carries ? length : 0;
        }
        window.image += leap.image + carries;
        pixel += S::depth;
    }

    GFXTUNE_INLINE void load_left(const Launch &launch, uint32_t to, uint32_t barrier) const {
        gradient.load(launch, to, pixel, barrier, 0);
    }

    GFXTUNE_INLINE void load_right(const Launch &launch, uint32_t to, uint32_t barrier) {
        to += peer * Right::atom_bytes;
        GFXTUNE_UNROLL
        for (int i = 0; i < atoms; i++) {
            window.channel = channels[i];
            GFXTUNE_UNROLL
            for (int axis = 0; axis < GFXTUNE_AXES; axis++)
                window.offset[idle_axes + axis] = offsets[i][axis];
            ptx::load_windows<(S::peers > 1)>(to + i * S::peers * Right::atom_bytes,
                                              launch.factors[GFXTUNE_SIDE_B], window, barrier,
                                              (1 << S::peers) - 1);
        }
    }
};

// For a planar bwd_weight, whose maps both have pixels, channels and images.
template <class S, class L> struct PlanarWeightLoads {
    ConvLeftTile<S> gradient;
    ConvRightTile<S> input;
    int pixel, windows;

    GFXTUNE_INLINE PlanarWeightLoads(const L &l, const Work &work, unsigned peer)
        : gradient(l.p, work.row, 0, 0, false), input(l.p, work.column, 0, peer, false),
          windows(l.windows()) {
        gradient.batch = gfxtune_quotient(work.first * S::depth, windows);
        pixel = work.first * S::depth - gradient.batch * windows;
    }

    GFXTUNE_INLINE void load_left(const Launch &launch, uint32_t to, uint32_t barrier) const {
        gradient.load(launch, to, pixel, barrier, 0);
    }

    GFXTUNE_INLINE void load_right(const Launch &launch, uint32_t to, uint32_t barrier) {
        input.batch = gradient.batch;
        input.load(launch, to, pixel, barrier, (1 << S::peers) - 1);
    }

    GFXTUNE_INLINE void advance() {
        pixel = pixel + S::depth == windows ? 0 : pixel + S::depth;
        gradient.batch += pixel == 0;
    }
};

template <class S, class L>
using ConvLoads = Either<!GFXTUNE_FOR_WEIGHT, ImageLoads<S, L>,
                         Either<S::planar, PlanarWeightLoads<S, L>, WeightLoads<S, L>>>;

} // namespace gfxtune

#endif
