// Asks L2 for what the epilogue will read, while the main loop is still running.
#ifndef GFXTUNE_HOPPER_OPERANDS_H
#define GFXTUNE_HOPPER_OPERANDS_H

#include <gfxtune/gpu/sinks.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

// For a warp's part of the tile. It clamps, since a branch between lanes can cost the main loop its
// uniform registers.
template <class S>
GFXTUNE_INLINE void prefetch_operands(const Launch &launch, const gfxtune_sizes &sizes,
                                      const Work &work, unsigned warp) {
    // A lane takes one line of the cache in each step. If swapped, a slab counts as one line.
    constexpr int line = 128 / sizeof(gfxtune_out), reach = S::swapped ? 128 : 2 * line;
    constexpr int steps = (S::columns + reach - 1) / reach;
    if (!OutputSink::has_operands && gfxtune_scaling_of(&launch.p).beta == 0)
        return;
    OutputSink sink{launch.p, work.batch};
    int lane = threadIdx.x % 32, last_row = min(work.row + S::rows, (int)sizes.rows) - 1,
        last_column = min(work.column + S::columns, (int)sizes.columns) - 1;
    GFXTUNE_UNROLL
    for (int i = 0; i < S::slabs * steps; i++) {
        int along = S::swapped ? warp % 4 * 32 + lane : lane % 2 * line;
        int row = min(work.row + S::warp_row(warp, i / steps) + lane / 2, last_row),
            column = min(work.column + i % steps * reach + along, last_column);
        sink.each_input(S::swapped ? column : row, S::swapped ? row : column,
                        [](const void *address) { ptx::prefetch_line(address); });
    }
}

} // namespace gfxtune

#endif
