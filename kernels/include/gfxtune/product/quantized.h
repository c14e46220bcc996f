// The part of product.h for quantized factors: where a block's scale lies, and what one element
// stands for. `set` counts the products of a batch. The tuner defines GFXTUNE_B_DTYPE,
// GFXTUNE_A_BLOCK_ROWS and their kin, and a block's sizes are 0 where there are no scales. The
// operation says where a set's A is, with gfxtune_a_start and GFXTUNE_A_SCALE_SET, and how B's
// columns fall into blocks, with gfxtune_b_blocks and gfxtune_b_block.
#ifndef GFXTUNE_PRODUCT_QUANTIZED_H
#define GFXTUNE_PRODUCT_QUANTIZED_H

#include <gfxtune/packing.h>

#if GFXTUNE_A_BLOCK_K
// `rows` is the whole of A's.
GFXTUNE_INLINE float gfxtune_a_scale(const gfxtune_args *p, int64_t set, int64_t rows, int64_t row,
                                     int64_t k) {
    int64_t down = gfxtune_ceil_div(rows, GFXTUNE_A_BLOCK_ROWS),
            along = gfxtune_ceil_div(p->k, GFXTUNE_A_BLOCK_K);
    int64_t i = row / GFXTUNE_A_BLOCK_ROWS, j = k / GFXTUNE_A_BLOCK_K;
    int64_t index = GFXTUNE_A_SCALE_LAYOUT == GFXTUNE_KM ? j * down + i : i * along + j;
    return gfxtune_load(p->a_scale, set * down * along + index, GFXTUNE_A_SCALE_DTYPE);
}
#endif

#if GFXTUNE_B_BLOCK_K
// In b_scale, or with GFXTUNE_I8 in b_zero, of a set with `across` blocks of columns.
GFXTUNE_INLINE int64_t gfxtune_b_block_index(const gfxtune_args *p, int dtype, int64_t set,
                                             int64_t across, int64_t block, int64_t k) {
    int64_t along = gfxtune_ceil_div(p->k, GFXTUNE_B_BLOCK_K), j = k / GFXTUNE_B_BLOCK_K;
    int64_t first = set * gfxtune_packed_scale_count(GFXTUNE_B_PACKING, dtype, across, along);
    return first + (GFXTUNE_B_IS_K_MAJOR
                        ? gfxtune_packed_scale(GFXTUNE_B_PACKING, dtype, across, along, block, j)
                        : j * across + block);
}
#endif

GFXTUNE_INLINE gfxtune_sum gfxtune_dequantized(const gfxtune_args *p, int side, int64_t set,
                                               int64_t row, int64_t k) {
    if (side == GFXTUNE_SIDE_A) {
        int64_t index = GFXTUNE_A_IS_K_MAJOR ? row * p->lda + k : k * p->lda + row;
        float value = gfxtune_load(p->a, gfxtune_a_start(p, set) + index, GFXTUNE_DTYPE);
#if GFXTUNE_A_BLOCK_K
        value *= gfxtune_a_scale(p, GFXTUNE_A_SCALE_SET(p, set), row, k);
#endif
        return (gfxtune_sum)value;
    }
    int64_t index = GFXTUNE_B_IS_K_MAJOR
                        ? gfxtune_packed_element(GFXTUNE_B_PACKING, GFXTUNE_BITS(GFXTUNE_B_DTYPE),
                                                 p->ldb, p->k, row, k)
                        : k * p->ldb + row;
    float value = gfxtune_load(p->b, set * p->stride_b + index, GFXTUNE_B_DTYPE);
#if GFXTUNE_B_BLOCK_K
    int64_t across = gfxtune_b_blocks(p, GFXTUNE_B_BLOCK_COLUMNS),
            block = gfxtune_b_block(p, GFXTUNE_B_BLOCK_COLUMNS, row);
    if (GFXTUNE_ZERO_POINTS)
        value -= (float)p->b_zero[gfxtune_b_block_index(p, GFXTUNE_I8, set, across, block, k)];
    value *= gfxtune_load(p->b_scale,
                          gfxtune_b_block_index(p, GFXTUNE_B_SCALE_DTYPE, set, across, block, k),
                          GFXTUNE_B_SCALE_DTYPE);
#endif
    return (gfxtune_sum)value;
}

#endif
