// Copies a factor that TMA or wgmma cannot take into the workspace,
// with aligned lines: B at its start, and A after the room for B.
#ifndef GFXTUNE_HOPPER_REPACK_H
#define GFXTUNE_HOPPER_REPACK_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/hopper/tiles.h>

namespace gfxtune {

template <int SIDE> struct Repacked {
    int64_t length, lines, copies, leading;

    GFXTUNE_INLINE explicit Repacked(const gfxtune_args &p) {
        gfxtune_sizes sizes = gfxtune_natural_sizes(&p);
        int64_t rows = SIDE == GFXTUNE_SIDE_A ? sizes.rows : sizes.columns;
        length = arrives_k_major<SIDE> ? sizes.depth : rows;
        lines = arrives_k_major<SIDE> ? rows : sizes.depth;
        copies = (SIDE == GFXTUNE_SIDE_A ? p.stride_a : p.stride_b) ? sizes.batch : 1;
        leading = gfxtune_ceil_div(length, line_length) * line_length;
    }

    // A thread takes a run of one line, and its neighbours what lies beside that in the source.
    GFXTUNE_INLINE void fill(const gfxtune_args &p, gfxtune_in *to) const {
        constexpr bool turns = arrives_k_major<SIDE> != GFXTUNE_K_MAJOR(SIDE);
        constexpr int run = (turns ? 32 : 16) / sizeof(gfxtune_in);
        unsigned per_line = leading / run, index = blockIdx.x * 256 + threadIdx.x;
        if (index >= per_line * lines)
            return;
        int64_t line = turns ? index % (unsigned)lines : index / per_line,
                first = (turns ? index / (unsigned)lines : index % per_line) * run;
        int64_t step = turns ? gfxtune_leading(&p, SIDE) : 1;
        const gfxtune_in *from = gfxtune_factor(&p, SIDE, blockIdx.y) + first * step +
                                 line * (turns ? 1 : gfxtune_leading(&p, SIDE));
        int valid = at_most(length - first, run);
        Pack<gfxtune_in, run> values;
        GFXTUNE_UNROLL
        for (int i = 0; i < run; i++)
            values.at[i] = i < valid ? from[i * step] : 0;
        *(Pack<gfxtune_in, run> *)(to + (blockIdx.y * lines + line) * leading + first) = values;
    }
};

GFXTUNE_KERNEL __launch_bounds__(256) void repack_a(const __grid_constant__ Launch launch) {
    Repacked<GFXTUNE_SIDE_B> b(launch.p);
    Repacked<GFXTUNE_SIDE_A>(launch.p).fill(launch.p, (gfxtune_in *)launch.p.workspace +
                                                          b.copies * b.lines * b.leading);
}

GFXTUNE_KERNEL __launch_bounds__(256) void repack_b(const __grid_constant__ Launch launch) {
    Repacked<GFXTUNE_SIDE_B>(launch.p).fill(launch.p, (gfxtune_in *)launch.p.workspace);
}

} // namespace gfxtune

#endif
