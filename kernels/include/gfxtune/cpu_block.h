// A blocked, threaded product on the CPU. The family sets MR, NR, MC, NC and KC and defines
// multiply_panels. Each thread keeps a whole block of sums, so the output is rounded only once.
#ifndef GFXTUNE_CPU_BLOCK_H
#define GFXTUNE_CPU_BLOCK_H

#include <gfxtune/product.h>

_Static_assert(MC % MR == 0 && NC % NR == 0, "a block is a whole number of panels");

// sums[i * NC + j] += left[k * MR + i] * right[k * NR + j], over k < depth.
static inline void multiply_panels(int64_t depth, const gfxtune_sum *left, const gfxtune_sum *right,
                                   gfxtune_sum *sums);

typedef struct {
    int64_t batch, row, column;
} Corner;

// Widens `width` rows of a factor into one k-slowest panel. Rows past the end repeat the last one;
// their sums are never stored.
GFXTUNE_INLINE void pack_panel(gfxtune_sum *restrict panel, int width, const gfxtune_args *p,
                               int side, int64_t batch, int64_t first_row, int64_t rows,
                               int64_t first_k, int64_t depth) {
    gfxtune_part parts[MR + NR];
    for (int i = 0; i < width; i++)
        parts[i] = gfxtune_row_part(p, side, gfxtune_min(first_row + i, rows - 1));
    for (int64_t k = 0; k < depth; k++) {
        gfxtune_part along = gfxtune_k_part(p, side, first_k + k);
        // Spelt out, a plain matrix's addresses let the compiler use vector loads.
        if (GFXTUNE_IS_PLAIN && first_row + width <= rows) {
            for (int i = 0; i < width; i++)
                panel[k * width + i] = gfxtune_element(
                    p, side, batch, gfxtune_row_part(p, side, first_row + i), along);
            continue;
        }
        for (int i = 0; i < width; i++)
            panel[k * width + i] = gfxtune_element(p, side, batch, parts[i], along);
    }
}

static void multiply_block(gfxtune_args arguments, Corner corner) {
    const gfxtune_args *p = &arguments; // a copy, which no store can alias
    _Alignas(64) gfxtune_sum sums[MC * NC], left[MC * KC], right[NR * KC];
    gfxtune_sizes sizes = gfxtune_sizes_of(p);
    int64_t rows = gfxtune_min(MC, sizes.rows - corner.row);
    int64_t columns = gfxtune_min(NC, sizes.columns - corner.column);
    __builtin_memset(sums, 0, sizeof sums[0] * NC * MR * (uint64_t)gfxtune_ceil_div(rows, MR));
    for (int64_t k = 0; k < sizes.depth; k += KC) {
        int64_t depth = gfxtune_min(KC, sizes.depth - k);
        for (int64_t i = 0; i < rows; i += MR)
            pack_panel(left + i * KC, MR, p, GFXTUNE_LEFT, corner.batch, corner.row + i, sizes.rows,
                       k, depth);
        for (int64_t j = 0; j < columns; j += NR) {
            pack_panel(right, NR, p, GFXTUNE_RIGHT, corner.batch, corner.column + j, sizes.columns,
                       k, depth);
            for (int64_t i = 0; i < rows; i += MR)
                multiply_panels(depth, left + i * KC, right, sums + i * NC + j);
        }
    }
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            gfxtune_finish(p, gfxtune_place_of(p, corner.batch, corner.row + i, corner.column + j),
                           sums[i * NC + j]);
}

static void multiply_all(const gfxtune_args *p) {
    gfxtune_sizes sizes = gfxtune_sizes_of(p);
    int64_t across = gfxtune_ceil_div(sizes.columns, NC);
    int64_t blocks = gfxtune_ceil_div(sizes.rows, MC) * across;
#pragma omp parallel for schedule(guided) if (blocks * sizes.batch > 1)
    for (int64_t block = 0; block < blocks * sizes.batch; block++)
        multiply_block(*p,
                       (Corner){block / blocks, block % blocks / across * MC, block % across * NC});
}

#endif
