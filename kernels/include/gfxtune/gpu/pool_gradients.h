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

template <int N>
GFXTUNE_INLINE void store_gradients(gfxtune_out *to, const gfxtune_real *sums, int valid) {
    Pack<gfxtune_out, N> values;
    GFXTUNE_UNROLL
    for (int i = 0; i < N; i++)
        gfxtune_write_out(values.at, i, sums[i]);
    store_pack(to, values, valid, is_whole_pack<N>(to, valid));
}

} // namespace gfxtune

#endif
