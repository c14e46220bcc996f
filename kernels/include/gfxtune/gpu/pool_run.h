// Pooling of N neighbouring outputs in one GPU thread.
#ifndef GFXTUNE_POOL_RUN_H
#define GFXTUNE_POOL_RUN_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/pool.h>

namespace gfxtune {

template <int N> struct PoolRun {
    gfxtune_pooled at[N];

    GFXTUNE_INLINE void start(int32_t first) {
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++)
            at[i] = gfxtune_pool_start(first);
    }

    GFXTUNE_INLINE void add(const Pack<gfxtune_in, N> &values, int32_t place) {
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++)
            gfxtune_pool_add(&at[i], gfxtune_read_in(values.at, i), place);
    }

    // `divisor(i)` is what the i'th average divides by.
    template <class Divisor>
    GFXTUNE_INLINE void store(const gfxtune_pool_args &p, int64_t offset, Divisor divisor) const {
        Pack<gfxtune_out, N> values;
        Pack<int32_t, N> indices;
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++) {
            values.at[i] = gfxtune_pool_result(at[i], (gfxtune_real)divisor(i));
            indices.at[i] = at[i].index;
        }
        store_pack(p.out + offset, values, N, is_whole_pack<N>(p.out + offset, N));
        if (GFXTUNE_INDICES)
            store_pack(p.indices + offset, indices, N, is_whole_pack<N>(p.indices + offset, N));
    }
};

} // namespace gfxtune

#endif
