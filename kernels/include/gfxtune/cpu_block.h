// A blocked, threaded product on the CPU. The family sets MR, NR, MC, NC and KC and defines
// multiply_panels. Each thread keeps a whole block of sums, so the output is rounded only once.
#ifndef GFXTUNE_CPU_BLOCK_H
#define GFXTUNE_CPU_BLOCK_H

#include <gfxtune/gemm.h>

_Static_assert(MC % MR == 0 && NC % NR == 0, "a block is a whole number of panels");

// sums[i * NC + j] += left[k * MR + i] * right[k * NR + j], over k < depth.
static inline void multiply_panels(int64_t depth, const float *left, const float *right,
                                   float *sums);

// Widens `width` rows of a factor into one k-slowest panel, padded with zeros.
GFXTUNE_INLINE void pack_panel(float *restrict panel, int width, const gfxtune_factor *factor,
                               bool k_major, int64_t first_row, int64_t first_k, int64_t depth) {
    const gfxtune_in *from =
        factor->data + gfxtune_factor_offset(factor, k_major, first_row, first_k);
    int64_t rows = factor->rows - first_row;
    for (int64_t k = 0; k < depth; k++) {
        if (rows >= width) {
            for (int i = 0; i < width; i++)
                panel[k * width + i] =
                    gfxtune_read_in(from, gfxtune_factor_offset(factor, k_major, i, k));
            continue;
        }
        for (int i = 0; i < width; i++)
            panel[k * width + i] =
                i < rows ? gfxtune_read_in(from, gfxtune_factor_offset(factor, k_major, i, k)) : 0;
    }
}

static void multiply_block(const gfxtune_product *product, int64_t first_row,
                           int64_t first_column) {
    _Alignas(64) float sums[MC * NC], left[MC * KC], right[NR * KC];
    int64_t rows = gfxtune_min(MC, product->left.rows - first_row);
    int64_t columns = gfxtune_min(NC, product->right.rows - first_column);
    __builtin_memset(sums, 0, sizeof(float) * NC * MR * (uint64_t)gfxtune_ceil_div(rows, MR));
    for (int64_t k = 0; k < product->k; k += KC) {
        int64_t depth = gfxtune_min(KC, product->k - k);
        for (int64_t i = 0; i < rows; i += MR)
            pack_panel(left + i * KC, MR, &product->left, GFXTUNE_LEFT_K_MAJOR, first_row + i, k,
                       depth);
        for (int64_t j = 0; j < columns; j += NR) {
            pack_panel(right, NR, &product->right, GFXTUNE_RIGHT_K_MAJOR, first_column + j, k,
                       depth);
            for (int64_t i = 0; i < rows; i += MR)
                multiply_panels(depth, left + i * KC, right, sums + i * NC + j);
        }
    }
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            gfxtune_finish(product, first_row + i, first_column + j, sums[i * NC + j]);
}

static void multiply_all(const gfxtune_gemm_args *p) {
    gfxtune_product shape = gfxtune_product_of(p, 0);
    int64_t across = gfxtune_ceil_div(shape.right.rows, NC);
    int64_t blocks = gfxtune_ceil_div(shape.left.rows, MC) * across;
#pragma omp parallel for schedule(guided) if (blocks * p->batch > 1)
    for (int64_t block = 0; block < blocks * p->batch; block++) {
        gfxtune_product product = gfxtune_product_of(p, block / blocks);
        multiply_block(&product, block % blocks / across * MC, block % across * NC);
    }
}

#endif
