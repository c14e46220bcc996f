// A product in SPLIT slices of k. Each leaves its sums in the workspace, and the kernel `reduce`
// adds them in a fixed order, so the result is the same every time.
#ifndef GFXTUNE_SPLIT_K_H
#define GFXTUNE_SPLIT_K_H

#include <gfxtune/gpu/sinks.h>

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

GFXTUNE_INLINE auto sink_of_slice(const gfxtune_args &p, int64_t number) {
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    if constexpr (SPLIT == 1)
        return OutputSink{p, number};
    else
        return PartialSink{(gfxtune_sum *)p.workspace + number * sizes.rows * sizes.columns,
                           sizes.columns};
}

#if SPLIT > 1
// A thread for each four elements of a row, and a row of workgroups for each product.
GFXTUNE_KERNEL __launch_bounds__(256) void reduce(gfxtune_args p) {
    constexpr int width = 4, run = GFXTUNE_HAS_RUNS ? width : 1;
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    unsigned per_row = gfxtune_ceil_div(sizes.columns, width),
             index = blockIdx.x * 256 + threadIdx.x;
    int64_t row = index / per_row, first = index % per_row * width, batch = blockIdx.y;
    OutputSink sink{p, batch};
    await_launch_ahead();
    for (int64_t column = first; column < first + width; column += run) {
        int valid = at_most(sizes.columns - column, run);
        if (row >= sizes.rows || !valid)
            return;
        auto place = sink.open<run>(row, column, valid);
        Pack<gfxtune_sum, run> sums = {};
        _Pragma("unroll 8") for (int slice = 0; slice < SPLIT; slice++) {
            const gfxtune_sum *from = (const gfxtune_sum *)p.workspace +
                                      ((batch * SPLIT + slice) * sizes.rows + row) * sizes.columns +
                                      column;
            Pack<gfxtune_sum, run> partial = load_pack<run>(from, valid, sizes.columns % run == 0);
            GFXTUNE_UNROLL
            for (int i = 0; i < run; i++)
                sums.at[i] += partial.at[i];
        }
        sink.store(place, sums);
    }
}
#endif

} // namespace gfxtune

#endif
