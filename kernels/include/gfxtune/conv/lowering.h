// Lowers any convolution to the one kind that fast loaders read: channels last, in whole runs of
// 16 bytes, and with enough of them to fill a tile. Tensors that are not so already are first
// copied to the workspace (copies.h).
//
// - Small groups are bundled. A bundle is one convolution, whose filter is block-diagonal.
// - With few channels, as in a first layer, the taps of the last axis are unrolled into channels.
// - bwd_data is one convolution without a stride for each phase, or place within the stride. A
//   phase has only the taps that reach it, so no zeros are multiplied.
//
//                  batch     rows                  columns             depth
//   fwd, bwd_data  phase     pixel of the phase    bundle, channel     tap, channel
//   bwd_weight     bundle    output channel        tap, channel        output pixel
//
// The depth is counted in slots of O::width. A slot never straddles two taps. The options O also
// have
//
//   granule: a bundle's columns, or for bwd_weight a tap's, are padded to a multiple of it
//   planar: a 1x1 convolution reads NCHW in place, with each image padded to whole slots
//   reserved_bytes: of the workspace, before the copies
//
// kernels/common/conv_lowering.yaml has the same sums.
#ifndef GFXTUNE_CONV_LOWERING_H
#define GFXTUNE_CONV_LOWERING_H

#include <gfxtune/conv/slices.h>

namespace gfxtune {

constexpr int last_axis = GFXTUNE_AXES - 1, channel_run = widest_access / sizeof(gfxtune_in);

// A tensor with its channels last, as the main loop reads it.
struct LoweredTensor {
    const gfxtune_in *data;
    int pitch;     // channels, with their padding
    int64_t bytes; // of the workspace, which are 0 unless it is a copy
};

// Along each axis, the phase's pixel q is the result's q * stride + place. Its j'th tap is the
// filter's first_tap + j * stride, and reads the gradient at q + origin - j * dilation.
// Going forward there is one phase, whose j'th tap reads q * stride + origin + j * dilation.
struct Phase {
    int place[GFXTUNE_AXES], taps[GFXTUNE_AXES], first_tap[GFXTUNE_AXES], origin[GFXTUNE_AXES];
    int tap_count;
};

template <class O> struct Lowering {
    typedef O Options;

    const gfxtune_args &p;
    bool unrolls;
    int group_c, group_k, bundle, bundles; // `bundle` counts groups. The last may have fewer
    int c, k;                              // of a bundle
    int64_t size[GFXTUNE_AXES], filter[GFXTUNE_AXES], stride[GFXTUNE_AXES], pad[GFXTUNE_AXES];
    int64_t grid[GFXTUNE_AXES]; // the windows in an image

    GFXTUNE_INLINE explicit Lowering(const gfxtune_args &p)
        : p(p), unrolls(!GFXTUNE_FOR_DATA && !O::planar && p.groups == 1 &&
                        p.filter[last_axis] > 1 && p.c <= 2 * channel_run),
          group_c(gfxtune_group_c(&p) * (unrolls ? p.filter[last_axis] : 1)),
          group_k(gfxtune_group_k(&p)), bundle(p.groups == 1 ? 1 : groups_in_bundle()),
          bundles(parts_in(p.groups, bundle)), c(bundle * group_c), k(bundle * group_k) {
        GFXTUNE_UNROLL
        for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
            bool is_unrolled = unrolls && axis == last_axis;
            size[axis] = (int)(is_unrolled ? p.out_size[axis] : p.size[axis]);
            filter[axis] = is_unrolled ? 1 : (int)p.filter[axis];
            stride[axis] = is_unrolled ? 1 : (int)p.stride[axis];
            pad[axis] = is_unrolled ? 0 : (int)p.pad[axis];
            grid[axis] = GFXTUNE_FOR_DATA ? parts_in(size[axis], stride[axis]) : p.out_size[axis];
        }
    }

    // As many as fit a slot, but so that every bundle starts on a whole run.
    GFXTUNE_INLINE int groups_in_bundle() const {
        unsigned all = group_c | group_k | channel_run, step = channel_run / (all & (0 - all));
        unsigned fit = gfxtune_quotient(O::width, gfxtune_max(group_c, group_k)) & (0 - step);
        return least(fit ? fit : step, p.groups);
    }

    GFXTUNE_INLINE unsigned taps() const {
        return gfxtune_volume(filter, GFXTUNE_AXES);
    }
    // Of an image.
    GFXTUNE_INLINE unsigned windows() const {
        return rounded_up(gfxtune_volume(grid, GFXTUNE_AXES), O::planar ? O::width : 1);
    }
    GFXTUNE_INLINE unsigned phases() const {
        return GFXTUNE_FOR_DATA ? gfxtune_volume(stride, GFXTUNE_AXES) : 1;
    }
    // A bundle's channels: those that fwd or bwd_data adds up, and those that are columns.
    GFXTUNE_INLINE int summed() const {
        return GFXTUNE_FOR_DATA ? k : c;
    }
    GFXTUNE_INLINE int kept() const {
        return GFXTUNE_DIRECTION == GFXTUNE_FWD ? k : c;
    }
    GFXTUNE_INLINE unsigned span() const {
        return rounded_up(kept(), O::granule);
    }
    GFXTUNE_INLINE unsigned slots_per_tap() const {
        return rounded_up(summed(), O::width) / O::width;
    }

    // The depth is that of a phase with every tap.
    GFXTUNE_INLINE gfxtune_sizes sizes() const {
        unsigned pixels = (unsigned)p.n * windows();
        if (GFXTUNE_FOR_WEIGHT)
            return {bundles, k, taps() * span(), pixels};
        return {phases(), pixels, bundles * span(), taps() * slots_per_tap() * O::width};
    }

    GFXTUNE_INLINE Phase phase(unsigned number) const {
        Phase phase = {{}, {}, {}, {}, 1};
        if (GFXTUNE_FOR_DATA)
            gfxtune_split_whole(number, stride, GFXTUNE_AXES, phase.place);
        GFXTUNE_UNROLL
        for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
            phase.origin[axis] = -pad[axis];
            phase.taps[axis] = filter[axis];
            if (GFXTUNE_FOR_DATA) {
                int start = phase.place[axis] + pad[axis];
                phase.origin[axis] = gfxtune_quotient(start, stride[axis]);
                phase.first_tap[axis] = start - phase.origin[axis] * (int)stride[axis];
                phase.taps[axis] = parts_in(filter[axis] - phase.first_tap[axis], stride[axis]);
            }
            phase.tap_count *= phase.taps[axis];
        }
        return phase;
    }

    GFXTUNE_INLINE unsigned slots(unsigned batch) const {
        if (GFXTUNE_FOR_WEIGHT)
            return rounded_up(sizes().depth, O::width) / O::width;
        return phase(batch).tap_count * slots_per_tap();
    }

    // The tensors. A copy of `a` comes first in the workspace, then one of `b`, then partial sums.

    GFXTUNE_INLINE LoweredTensor placed(const gfxtune_in *own, bool is_copied, int64_t lines,
                                        int channels, int64_t offset) const {
        int pitch = rounded_up(channels, channel_run);
        if (!is_copied)
            return {own, pitch, 0};
        return {(const gfxtune_in *)((char *)p.workspace + O::reserved_bytes + offset), pitch,
                (lines * pitch * (int64_t)sizeof(gfxtune_in) + 255) & ~255};
    }

    GFXTUNE_INLINE LoweredTensor images(bool is_input, const gfxtune_in *own,
                                        int64_t offset) const {
        unsigned pixels = gfxtune_volume(is_input ? size : p.out_size, GFXTUNE_AXES);
        int channels = !is_input ? p.k : unrolls ? c : p.c;
        bool is_last = is_input ? GFXTUNE_CHANNELS_LAST : GFXTUNE_OUTPUT_CHANNELS_LAST;
        bool is_copied =
            (is_input && unrolls) || channels % channel_run || (!is_last && pixels > 1);
        return placed(own, is_copied && !O::planar, p.n * pixels, channels, offset);
    }

    // Of a bundle's filter. bwd_data adds along them, and must not run on into the next bundle.
    GFXTUNE_INLINE int filter_rows() const {
        return GFXTUNE_FOR_DATA && bundles > 1 ? rounded_up(k, O::width) : k;
    }

    GFXTUNE_INLINE bool reshapes_filter() const {
        return unrolls || bundle > 1 || filter_rows() != k;
    }

    GFXTUNE_INLINE LoweredTensor a() const {
        return images(GFXTUNE_DIRECTION == GFXTUNE_FWD, p.a, 0);
    }

    GFXTUNE_INLINE LoweredTensor b() const {
        if (GFXTUNE_FOR_WEIGHT)
            return images(true, p.b, a().bytes);
        bool is_copied =
            reshapes_filter() || c % channel_run || (!GFXTUNE_FILTER_CHANNELS_LAST && taps() > 1);
        return placed(p.b, is_copied, (int64_t)bundles * filter_rows() * taps(), c, a().bytes);
    }

    GFXTUNE_INLINE gfxtune_sum *partials() const {
        return (gfxtune_sum *)((char *)p.workspace + O::reserved_bytes + a().bytes + b().bytes);
    }
};

// Walks through the slots of a phase, for fwd and bwd_data.
template <class L> struct TapCursor {
    const L &l;
    Phase phase;
    int channel = 0, tap[GFXTUNE_AXES] = {};

    GFXTUNE_INLINE TapCursor(const L &l, unsigned batch, unsigned slot)
        : l(l), phase(l.phase(batch)) {
        if (slot == 0)
            return;
        unsigned number = gfxtune_quotient(slot, l.slots_per_tap());
        channel = (slot - number * l.slots_per_tap()) * L::Options::width;
        int64_t extents[GFXTUNE_AXES];
        GFXTUNE_UNROLL
        for (int axis = 0; axis < GFXTUNE_AXES; axis++)
            extents[axis] = phase.taps[axis];
        gfxtune_split_whole(number, extents, GFXTUNE_AXES, tap);
    }

    GFXTUNE_INLINE void advance() {
        channel += L::Options::width;
        bool carries = channel >= l.summed();
        channel = carries ? 0 : channel;
        GFXTUNE_UNROLL
        for (int axis = last_axis; axis >= 0; axis--) {
            tap[axis] += carries;
            carries = axis > 0 && tap[axis] == phase.taps[axis];
            tap[axis] = carries ? 0 : tap[axis];
        }
    }

    // From a window's own place to the pixel that the tap reads.
    GFXTUNE_INLINE int distance(int axis) const {
        int dilation = l.p.dilation[axis];
        return phase.origin[axis] + tap[axis] * (GFXTUNE_FOR_DATA ? -dilation : dilation);
    }

    GFXTUNE_INLINE int filter_tap() const {
        int number = 0;
        GFXTUNE_UNROLL
        for (int axis = 0; axis < GFXTUNE_AXES; axis++)
            number = number * (int)l.filter[axis] + phase.first_tap[axis] +
                     tap[axis] * (GFXTUNE_FOR_DATA ? (int)l.stride[axis] : 1);
        return number;
    }
};

} // namespace gfxtune

#endif
