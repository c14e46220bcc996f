// The scales, zero points and packing of an operation that can be quantized. It includes this once
// it has defined `Arguments` and `Reference`, and goes on to define, for product.h:
//
//   block_of(p, side, batch, position): the block of rows or columns, within a set of scales
//   scale_offset(p, side, batch, position, k): by way of offset_in_scales
#ifndef GFXTUNE_REFERENCE_QUANTIZATION_H
#define GFXTUNE_REFERENCE_QUANTIZATION_H

#include "outcome.h"

#include <gfxtune/packing.h>

#define QUANTIZED 1
#define HAS_ZERO_POINTS GFXTUNE_ZERO_POINTS
#define FACTOR_DTYPE(side) BY_SIDE(side, GFXTUNE_DTYPE, GFXTUNE_B_DTYPE)
#define SCALE_DTYPE(side) BY_SIDE(side, GFXTUNE_A_SCALE_DTYPE, GFXTUNE_B_SCALE_DTYPE)
#define IS_SCALED(side) (BY_SIDE(side, GFXTUNE_A_BLOCK_K, GFXTUNE_B_BLOCK_K) > 0)
// 1 where there are no blocks, so that it can be divided by.
#define BLOCK_DEPTH(side) gfxtune_max(1, BY_SIDE(side, GFXTUNE_A_BLOCK_K, GFXTUNE_B_BLOCK_K))
#define BLOCK_WIDTH(side)                                                                          \
    gfxtune_max(1, BY_SIDE(side, GFXTUNE_A_BLOCK_ROWS, GFXTUNE_B_BLOCK_COLUMNS))

GFXTUNE_INLINE void *scales_of(const Arguments *p, int side) {
    return side == LEFT ? (void *)p->a_scale : (void *)p->b_scale;
}

GFXTUNE_INLINE int8_t *zero_points_of(const Arguments *p) {
    return (int8_t *)p->b_zero;
}

// Before packing. Each set has `blocks` blocks of rows or columns.
GFXTUNE_INLINE int64_t offset_in_scales(const Arguments *p, int side, int64_t set, int64_t blocks,
                                        int64_t block, int64_t k) {
    int64_t along = gfxtune_ceil_div(p->k, BLOCK_DEPTH(side)), step = k / BLOCK_DEPTH(side);
    bool k_fastest = BY_SIDE(side, GFXTUNE_A_SCALE_LAYOUT == GFXTUNE_MK, !GFXTUNE_B_ROW_MAJOR);
    return set * blocks * along + (k_fastest ? block * along + step : step * blocks + block);
}

GFXTUNE_INLINE void move_element(void *to, int64_t to_index, const void *from, int64_t from_index,
                                 int dtype) {
    int bytes = format_of(dtype).bits / 8;
    if (bytes == 0)
        gfxtune_store_nibble(to, to_index, gfxtune_load_nibble(from, from_index));
    for (int i = 0; i < bytes; i++)
        ((uint8_t *)to)[to_index * bytes + i] = ((const uint8_t *)from)[from_index * bytes + i];
}

GFXTUNE_INLINE void pack_scales(const Arguments *p, void *to, const void *from, int dtype,
                                int64_t sets, int64_t blocks) {
    int64_t along = gfxtune_ceil_div(p->k, BLOCK_DEPTH(RIGHT)),
            per_set = gfxtune_packed_scale_count(GFXTUNE_B_PACKING, dtype, blocks, along);
    GFXTUNE_EACH (i, sets * blocks * along) {
        int64_t place = gfxtune_packed_scale(GFXTUNE_B_PACKING, dtype, blocks, along,
                                             i / along % blocks, i % along);
        move_element(to, i / along / blocks * per_set + place, from, i, dtype);
    }
}

// For the operation's `pack`. The matrices of B are `stride` apart, and each has a set of scales.
GFXTUNE_INLINE void pack_weights(const Reference *r, int64_t sets, int64_t stride, int64_t ldb,
                                 int64_t blocks) {
    enum { RUN = 32 }; // of k: no packing mixes the halves of bytes beyond it
    const Arguments *p = &r->p;
    int64_t runs = gfxtune_ceil_div(p->k, RUN);
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, (stride ? sets : 1) * p->n * runs) {
            int64_t first = i / runs / p->n * stride, column = i / runs % p->n;
            for (int64_t k = i % runs * RUN; k < gfxtune_min((i % runs + 1) * RUN, p->k); k++) {
                int64_t place = gfxtune_packed_element(
                    GFXTUNE_B_PACKING, format_of(GFXTUNE_B_DTYPE).bits, ldb, p->k, column, k);
                move_element(r->header.packed[0], first + place, p->b, first + column * ldb + k,
                             GFXTUNE_B_DTYPE);
            }
        }
        if (IS_SCALED(RIGHT))
            pack_scales(p, r->header.packed[1], p->b_scale, SCALE_DTYPE(RIGHT), sets, blocks);
        if (HAS_ZERO_POINTS)
            pack_scales(p, r->header.packed[2], p->b_zero, GFXTUNE_I8, sets, blocks);
    }
}

#endif
