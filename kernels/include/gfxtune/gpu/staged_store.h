// Sums leave a workgroup through shared memory, to be regrouped into runs along the output's rows.
// In each pass, each row of waves puts 16 lines there. A block has
//
//   shared; stage(pass): writes that pass's lines, `pitch` apart
//   staged_row(first_row, pass, line): the row of the output that a line is
#ifndef GFXTUNE_STAGED_STORE_H
#define GFXTUNE_STAGED_STORE_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/kernel.h>

namespace gfxtune {

template <int THREADS, int WAVES_DOWN, int PASSES, int COLUMNS> struct StagedStore {
    static constexpr int lines = WAVES_DOWN * 16;
    static constexpr int pitch = COLUMNS + 8; // keeps the lanes on separate banks

    // The reads for `together` runs are in flight at once.
    template <class Block, class Sink>
    static GFXTUNE_INLINE void store(const Block &block, const Sink &sink, int64_t first_row,
                                     int64_t first_column, int64_t rows, int64_t columns) {
        constexpr int run = Sink::longest_run, per_line = COLUMNS / run, runs = lines * per_line;
        constexpr int each = (runs + THREADS - 1) / THREADS, most = run == 2 ? 8 : 4;
        constexpr int together = each < most ? each : most;
        _Pragma("unroll 1") for (int pass = 0; pass < PASSES; pass++) {
            _Pragma("unroll 1") for (int first = 0; first < runs; first += together * THREADS) {
                auto number = [&](int i) { return first + i * THREADS + threadIdx.x; };
                auto line = [&](int i) { return (int)(number(i) / per_line); };
                auto position = [&](int i) { return (int)(number(i) % per_line * run); };
                auto row = [&](int i) { return Block::staged_row(first_row, pass, line(i)); };
                auto valid = [&](int i) {
                    return line(i) < lines && row(i) < rows
                               ? at_most(columns - first_column - position(i), run)
                               : 0;
                };
                // Clamped, not skipped, so that the runs share the sums for their column.
                typename Sink::template Place<run> places[together];
                GFXTUNE_UNROLL
                for (int i = 0; i < together; i++)
                    places[i] = sink.template open<run>(
                        gfxtune_min(row(i), rows - 1),
                        gfxtune_min(first_column + position(i), columns - 1), valid(i));
                if (first == 0) {
                    block.stage(pass);
                    __syncthreads();
                }
                GFXTUNE_UNROLL
                for (int i = 0; i < together; i++)
                    if (valid(i))
                        sink.store(places[i],
                                   *(const Pack<gfxtune_sum, run> *)((gfxtune_sum *)block.shared +
                                                                     line(i) * pitch +
                                                                     position(i)));
            }
            __syncthreads();
        }
    }
};

} // namespace gfxtune

#endif
