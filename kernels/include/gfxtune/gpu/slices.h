// The SPLIT slices of k, and their sums in the workspace.
#ifndef GFXTUNE_SLICES_H
#define GFXTUNE_SLICES_H

#include <gfxtune/gpu/partial_sink.h>
#include <gfxtune/product.h>

namespace gfxtune {

// From Hopper on, a launch is set up while the one ahead of it ends, or if EARLY, while it runs.
// That can crowd its workgroups onto the idle SMs, so it is left to the tuner.
GFXTUNE_INLINE void await_launch_ahead() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    ptx::await_launch_ahead();
#if defined(EARLY) && EARLY
    ptx::admit_next_launch();
#endif
#endif
}

struct Slice {
    int64_t batch, first_k, depth;

    // Slices are numbered through the whole batch, and start on multiples of `granule`.
    GFXTUNE_INLINE Slice(const gfxtune_sizes &sizes, int64_t number, int granule)
        : batch(number / SPLIT) {
        int64_t longest = gfxtune_ceil_div(sizes.depth, SPLIT * granule) * granule;
        first_k = number % SPLIT * longest;
        depth = gfxtune_min(longest, sizes.depth - first_k);
    }
};

// Adds up a run of every slice, always in the same order.
template <int N>
GFXTUNE_INLINE Pack<gfxtune_sum, N> sum_of_slices(const gfxtune_args &p, const gfxtune_sizes &sizes,
                                                  int64_t batch, int64_t row, int64_t column,
                                                  int valid) {
    Pack<gfxtune_sum, N> sums = {};
    _Pragma("unroll 8") for (int slice = 0; slice < SPLIT; slice++) {
        const gfxtune_sum *from = (const gfxtune_sum *)p.workspace +
                                  ((batch * SPLIT + slice) * sizes.rows + row) * sizes.columns +
                                  column;
        Pack<gfxtune_sum, N> partial = load_pack<N>(from, valid, sizes.columns % N == 0);
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++)
            sums.at[i] += partial.at[i];
    }
    return sums;
}

} // namespace gfxtune

#endif
