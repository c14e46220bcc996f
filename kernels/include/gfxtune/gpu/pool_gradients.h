// The gradients of N neighbouring channels, on their way in and out of one GPU thread.
#ifndef GFXTUNE_POOL_GRADIENTS_H
#define GFXTUNE_POOL_GRADIENTS_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/pool_backward.h>

namespace gfxtune {

// One window's. A window that does not exist gives nothing to any pixel.
template <int N> struct WindowGradients {
    Arriving<gfxtune_in, N> values = {};
    Pack<int32_t, N> indices = {};

    GFXTUNE_INLINE void load(const gfxtune_args &p, int64_t offset) {
        values.load(p.a + offset, N, true);
        if (GFXTUNE_IS_MAX)
            indices = load_pack<N>(p.indices + offset, N, true);
    }

    GFXTUNE_INLINE void give(gfxtune_real *sums, uint32_t pixel, gfxtune_real share) const {
        Pack<gfxtune_in, N> arrived = values.arrived();
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++) {
            gfxtune_real gradient = gfxtune_read_in(arrived.at, i);
            sums[i] += GFXTUNE_IS_MAX ? gfxtune_portion(gradient, indices.at[i], pixel, 0)
                                      : gradient * share;
        }
    }
};

// A caller may know that the run is WHOLE and aligned.
template <int N, bool WHOLE = false>
GFXTUNE_INLINE void store_gradients(gfxtune_out *to, const gfxtune_real *sums, int valid) {
    Pack<gfxtune_out, N> values;
    GFXTUNE_UNROLL
    for (int i = 0; i < N; i++)
        gfxtune_write_out(values.at, i, sums[i]);
    store_pack(to, values, valid, WHOLE || is_whole_pack<N>(to, valid));
}

// A thread's part of an input with two axes, where workgroups have 256 threads.
struct Patch {
    int64_t image; // in NCHW it counts planes
    int pitch;     // from one pixel to the next
    int top, left, channel;
    bool exists;

    GFXTUNE_INLINE Patch(const gfxtune_args &p, int rows, int columns, int channels)
        : pitch(GFXTUNE_CHANNELS_LAST ? p.c : 1) {
        int64_t extents[] = {((int)p.size[0] + rows - 1) / rows,
                             ((int)p.size[1] + columns - 1) / columns, pitch / channels};
        int32_t at[3] = {};
        image = gfxtune_split(blockIdx.x * 256 + threadIdx.x, extents,
                              GFXTUNE_CHANNELS_LAST ? 3 : 2, at);
        top = at[0] * rows, left = at[1] * columns, channel = at[2] * channels;
        exists = image < p.n * (GFXTUNE_CHANNELS_LAST ? 1 : p.c);
    }
};

// One over the taps that a window's average counts along an axis, or 1 if it does not exist.
template <int SIZE, int STRIDE, int PADDING>
GFXTUNE_INLINE gfxtune_real axis_share(const gfxtune_args &p, int axis, int window) {
    int start = window * STRIDE - PADDING,
        end = p.size[axis] + (GFXTUNE_COUNT_PAD ? p.pad_end[axis] : 0);
    int taps =
        (start + SIZE < end ? SIZE : end - start) + (GFXTUNE_COUNT_PAD || start > 0 ? 0 : start);
    return GFXTUNE_ACTIVATION(reciprocal)((gfxtune_real)(taps > 0 ? taps : 1));
}

} // namespace gfxtune

#endif
