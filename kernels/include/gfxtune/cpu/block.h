// A blocked, threaded product on the CPU. The family sets MR, NR, MC, NC and KC and defines
// multiply_panels. Each thread keeps a whole block of sums, so the output is rounded only once.
#ifndef GFXTUNE_CPU_BLOCK_H
#define GFXTUNE_CPU_BLOCK_H

#include <gfxtune/cpu/panels.h>

_Static_assert(MC % MR == 0 && NC % NR == 0 && KC % 4 == 0, "a block is a whole number of panels");

int omp_get_max_threads(void);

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
        for (int64_t j = 0; j < count; j++)
            gfxtune_finish(
                p, gfxtune_place_of(p, block.batch, block.row + i, block.column + first + j),
                strip[i * NR + j]);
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
            Tile tile = {GFXTUNE_LEFT, block.batch, block.row + i, sizes.rows, k, depth};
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

// Where the `part`th of `parts` equal shares of `size` starts, in whole panels.
GFXTUNE_INLINE int64_t share_start(int64_t size, int64_t panel, int64_t part, int64_t parts) {
    return gfxtune_min(size, gfxtune_ceil_div(size, panel) * part / parts * panel);
}

typedef struct {
    int64_t down, across;
} Grid;

// Of the largest block, for one position of k. Packing an element takes about 16 multiply-adds.
GFXTUNE_INLINE int64_t block_cost(gfxtune_sizes sizes, Grid grid) {
    int64_t height = gfxtune_ceil_div(sizes.rows, MR * grid.down) * MR,
            width = gfxtune_ceil_div(sizes.columns, NR * grid.across) * NR;
    return height * width + 16 * (height + width);
}

// Where the largest blocks would be few, finds smaller ones that keep the threads evenly busy with
// the least packing.
static Grid cut_output(gfxtune_sizes sizes, int64_t threads) {
    enum { AMPLE_ROUNDS = 8, THIN_ROWS = 96, ROUNDS_TRIED = 4, COST_OF_WAKING = 1 << 20 };
    Grid coarsest = {gfxtune_ceil_div(sizes.rows, MC), gfxtune_ceil_div(sizes.columns, NC)},
         best = coarsest;
    int64_t count = coarsest.down * coarsest.across * sizes.batch, least = 0;
    if (threads == 1 || count >= AMPLE_ROUNDS * threads ||
        (count == 1 && block_cost(sizes, coarsest) * sizes.depth < COST_OF_WAKING))
        return coarsest;
    // Twice the rounds, so that a thread which wakes late holds nobody up. A thin product streams
    // its other factor better in wide blocks.
    int64_t first = gfxtune_min((sizes.rows > THIN_ROWS ? 2 : 1) * gfxtune_ceil_div(count, threads),
                                AMPLE_ROUNDS);
    for (int64_t rounds = first; rounds < first + ROUNDS_TRIED; rounds++) {
        int64_t blocks = rounds * threads / sizes.batch,
                most_down = gfxtune_min(gfxtune_ceil_div(sizes.rows, MR), blocks / coarsest.across);
        for (int64_t down = coarsest.down; down <= most_down; down++) {
            Grid grid = {down, gfxtune_min(gfxtune_ceil_div(sizes.columns, NR), blocks / down)};
            int64_t cost = rounds * block_cost(sizes, grid);
            if (!least || cost < least)
                least = cost, best = grid;
        }
    }
    return best;
}

static void multiply_all(const gfxtune_args *p) {
    gfxtune_sizes sizes = gfxtune_sizes_of(p);
    int64_t threads = omp_get_max_threads();
    Grid grid = cut_output(sizes, threads);
    int64_t down = grid.down, across = grid.across;
    int64_t count = down * across * sizes.batch;
#pragma omp parallel for schedule(dynamic, gfxtune_ceil_div(count, 64 * threads)) if (count > 1)
    for (int64_t number = 0; number < count; number++) {
        int64_t i = number % down, j = number / down % across;
        int64_t row = share_start(sizes.rows, MR, i, down),
                column = share_start(sizes.columns, NR, j, across);
        multiply_block(*p, (Block){number / down / across, row, column,
                                   share_start(sizes.rows, MR, i + 1, down) - row,
                                   share_start(sizes.columns, NR, j + 1, across) - column});
    }
}

#endif
