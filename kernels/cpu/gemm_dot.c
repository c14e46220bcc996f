// A thin GEMM whose factors both run along k, as MR x NR dot products at a time. It packs nothing,
// so B is read just once, straight from memory.
#include <gfxtune/product.h>

typedef gfxtune_sum Lanes __attribute__((vector_size(32)));

enum { LANES = sizeof(Lanes) / sizeof(gfxtune_sum), MOST_ROWS = 96, COLUMNS = 64, DEPTH = 1024 };

GFXTUNE_INLINE Lanes load_lanes(const gfxtune_in *from) {
    Lanes lanes;
    GFXTUNE_UNROLL
    for (int i = 0; i < LANES; i++)
        lanes[i] = gfxtune_read_in(from, i);
    return lanes;
}

// Rows past the end repeat the last one; their sums are never stored.
GFXTUNE_INLINE const gfxtune_in *row_of(const gfxtune_args *p, int side, int64_t batch, int64_t row,
                                        int64_t rows) {
    return gfxtune_factor(p, side, batch) + gfxtune_min(row, rows - 1) * gfxtune_leading(p, side);
}

GFXTUNE_INLINE void add_dots(const gfxtune_in *const *left, const gfxtune_in *const *right,
                             int64_t first_k, int64_t end_k, gfxtune_sum *sums) {
    Lanes tile[MR * NR] = {{0}};
    int64_t k = first_k;
    for (; k + LANES <= end_k; k += LANES) {
        GFXTUNE_UNROLL
        for (int e = 0; e < MR * NR; e++)
            tile[e] += load_lanes(left[e % MR] + k) * load_lanes(right[e / MR] + k);
    }
    GFXTUNE_UNROLL
    for (int e = 0; e < MR * NR; e++) {
        gfxtune_sum sum = 0;
        GFXTUNE_UNROLL
        for (int i = 0; i < LANES / 2; i++)
            sum += tile[e][i] + tile[e][i + LANES / 2];
        sums[e % MR * COLUMNS + e / MR] += sum;
    }
    for (; k < end_k; k++)
        for (int e = 0; e < MR * NR; e++)
            sums[e % MR * COLUMNS + e / MR] +=
                gfxtune_read_in(left[e % MR], k) * gfxtune_read_in(right[e / MR], k);
}

static void multiply_columns(const gfxtune_args *p, int64_t batch, int64_t column) {
    gfxtune_sizes sizes = gfxtune_sizes_of(p);
    int64_t columns = gfxtune_min(COLUMNS, sizes.columns - column);
    gfxtune_sum sums[MOST_ROWS * COLUMNS];
    __builtin_memset(sums, 0,
                     sizeof sums[0] * COLUMNS * MR * (uint64_t)gfxtune_ceil_div(sizes.rows, MR));
    const gfxtune_in *left[MOST_ROWS], *right[COLUMNS];
    for (int i = 0; i < MOST_ROWS; i++)
        left[i] = row_of(p, GFXTUNE_LEFT, batch, i, sizes.rows);
    for (int j = 0; j < COLUMNS; j++)
        right[j] = row_of(p, GFXTUNE_RIGHT, batch, column + j, sizes.columns);
    int64_t step = sizes.rows > MR ? DEPTH : sizes.depth;
    for (int64_t k = 0; k < sizes.depth; k += step)
        for (int64_t j = 0; j < columns; j += NR)
            for (int64_t i = 0; i < sizes.rows; i += MR)
                add_dots(left + i, right + j, k, gfxtune_min(k + step, sizes.depth),
                         sums + i * COLUMNS + j);
    for (int64_t i = 0; i < sizes.rows; i++)
        for (int64_t j = 0; j < columns; j++)
            gfxtune_finish(p, gfxtune_place_of(p, batch, i, column + j), sums[i * COLUMNS + j]);
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    int64_t across = gfxtune_ceil_div(sizes.columns, COLUMNS);
#pragma omp parallel for schedule(static) if (across * sizes.batch > 1)
    for (int64_t number = 0; number < across * sizes.batch; number++)
        multiply_columns(&p, number / across, number % across * COLUMNS);
}
