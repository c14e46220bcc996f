// Where a workgroup's finished sums go, a run of one row at a time.
#ifndef GFXTUNE_SINKS_H
#define GFXTUNE_SINKS_H

#include <gfxtune/gemm.h>
#include <gfxtune/pack.h>

namespace gfxtune {

struct OutputSink {
    gfxtune_product product;

    template <int N> using Extra = Pack<gfxtune_out, N>;

    template <int N> GFXTUNE_INLINE Extra<N> fetch(int64_t row, int64_t column, int valid) const {
        const gfxtune_out *c = product.c + row * product.ldc + column;
        return product.beta != 0 ? load_pack<N>(c, valid, is_whole_pack<N>(c, valid)) : Extra<N>{};
    }

    template <int N>
    GFXTUNE_INLINE void store(int64_t row, int64_t column, int valid, Pack<float, N> sums,
                              const Extra<N> &c) const {
        Pack<gfxtune_out, N> values;
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++)
            gfxtune_write_out(values.at, i,
                              product.alpha * sums.at[i] +
                                  product.beta * gfxtune_read_out(c.at, i));
        gfxtune_out *out = product.out + row * product.ldc + column;
        store_pack(out, values, valid, is_whole_pack<N>(out, valid));
    }
};

// The sums over one slice of k, kept whole for a later reduction.
struct PartialSink {
    float *partials;
    int64_t columns;

    template <int N> struct Extra {};

    template <int N> GFXTUNE_INLINE Extra<N> fetch(int64_t, int64_t, int) const {
        return {};
    }

    template <int N>
    GFXTUNE_INLINE void store(int64_t row, int64_t column, int valid, Pack<float, N> sums,
                              const Extra<N> &) const {
        float *to = partials + row * columns + column;
        store_pack(to, sums, valid, is_whole_pack<N>(to, valid));
    }
};

} // namespace gfxtune

#endif
