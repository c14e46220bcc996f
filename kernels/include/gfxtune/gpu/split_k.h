// A product in SPLIT slices of k. Each leaves its sums in the workspace, and the kernel `reduce`
// adds them in a fixed order, so the result is the same every time.
#ifndef GFXTUNE_SPLIT_K_H
#define GFXTUNE_SPLIT_K_H

#include <gfxtune/gpu/sinks.h>
#include <gfxtune/gpu/slices.h>

namespace gfxtune {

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
        sink.store(place, sum_of_slices<run>(p, sizes, batch, row, column, valid));
    }
}
#endif

} // namespace gfxtune

#endif
