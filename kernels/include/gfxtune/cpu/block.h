// A blocked, threaded product on the CPU. The family sets MR, NR, MC, NC and KC and defines
// multiply_panels. Each thread keeps a whole block of sums, so the output is rounded only once.
#ifndef GFXTUNE_CPU_BLOCK_H
#define GFXTUNE_CPU_BLOCK_H

#include <gfxtune/cpu/panels.h>

_Static_assert(MC % MR == 0 && NC % NR == 0 && KC % 4 == 0, "a block is a whole number of panels");

// The left panel is only ever broadcast, so it may keep the order that it has in memory.
enum {
    LEFT_BY_ROWS = GFXTUNE_IS_PLAIN && GFXTUNE_K_MAJOR(GFXTUNE_LEFT),
    LEFT_ROW = LEFT_BY_ROWS ? KC : 1,
    LEFT_K = LEFT_BY_ROWS ? 1 : MR,
};

// sums[i * NR + j] += left[i * LEFT_ROW + k * LEFT_K] * right[k * NR + j], over k < depth.
static inline void multiply_panels(int64_t depth, const gfxtune_sum *left, const gfxtune_sum *right,
                                   gfxtune_sum *sums);

typedef struct {
    int64_t batch, row, column, rows, columns;
} Block;

// The sums lie strip after strip of NR columns, in the order in which they are visited.
GFXTUNE_INLINE void finish_strip(const gfxtune_args *p, Block block, int64_t first,
                                 const gfxtune_sum *strip) {
    for (int64_t i = 0; i < block.rows; i++) {
        int64_t count = gfxtune_min(NR, block.columns - first);
#pragma omp simd
        for (int64_t j = 0; j < count; j += GFXTUNE_SUMS_PER_OUTPUT)
            gfxtune_finish_at(p, block.batch, block.row + i, block.column + first + j,
                              &strip[i * NR + j]);
    }
}

static void multiply_block(gfxtune_args arguments, Block block) {
    const gfxtune_args *p = &arguments; // a copy, which no store can alias
    _Alignas(64) gfxtune_sum sums[MC * NC], left[MC * KC], right[NR * KC];
    gfxtune_sizes sizes = gfxtune_sizes_of(p);
    int64_t height = gfxtune_ceil_div(block.rows, MR) * MR;
    for (int64_t k = 0; k < sizes.depth; k += KC) {
        int64_t depth = gfxtune_min(KC, sizes.depth - k);
        for (int64_t i = 0; i < height; i += MR) {
            Tile tile = {GFXTUNE_LEFT,           block.batch, block.row + i,
                         block.row + block.rows, k,           depth};
            if (LEFT_BY_ROWS)
                pack_by_rows(left + i * KC, MR, KC, p, tile);
            else
                pack_by_k(left + i * KC, MR, p, tile);
        }
        for (int64_t j = 0; j < block.columns; j += NR) {
            gfxtune_sum *strip = sums + j * height;
            Tile tile = {GFXTUNE_RIGHT, block.batch, block.column + j, sizes.columns, k, depth};
            pack_by_k(right, NR, p, tile);
            tile.first_row += NR;
            if (k == 0)
                __builtin_memset(strip, 0, sizeof sums[0] * NR * (uint64_t)height);
            for (int64_t i = 0; i < height; i += MR) {
                prefetch_share(NR, p, tile, (uint32_t)(i / MR), (uint32_t)(height / MR));
                multiply_panels(depth, left + i * KC, right, strip + i * NR);
            }
            if (k + depth == sizes.depth)
                finish_strip(p, block, j, strip);
        }
    }
}

// Each has multiply_all.
#ifdef GFXTUNE_OP_GROUPED_GEMM
#include <gfxtune/cpu/group_blocks.h>
#else
#include <gfxtune/cpu/equal_blocks.h>
#endif

#endif
