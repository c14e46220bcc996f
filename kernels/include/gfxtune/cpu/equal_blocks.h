// Shares out a batch of equal products among the threads, in blocks.
#ifndef GFXTUNE_CPU_EQUAL_BLOCKS_H
#define GFXTUNE_CPU_EQUAL_BLOCKS_H

int omp_get_max_threads(void);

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
