// The part of product.h that GEMM and grouped GEMM share: factors are matrices, with `lda` and
// `ldb`.
#ifndef GFXTUNE_PRODUCT_MATRICES_H
#define GFXTUNE_PRODUCT_MATRICES_H

#include <gfxtune/product/strided.h>

GFXTUNE_INLINE int64_t gfxtune_leading(const gfxtune_args *p, int side) {
    return side == GFXTUNE_SIDE_A ? p->lda : p->ldb;
}

// Of a row of A or a column of B, as it lies in memory.
GFXTUNE_INLINE gfxtune_part gfxtune_stored_part(const gfxtune_args *p, int side, int64_t row) {
    gfxtune_part part = {GFXTUNE_K_MAJOR(side) ? row * gfxtune_leading(p, side) : row,
                         {(int32_t)row, 0, 0}};
    return part;
}

GFXTUNE_INLINE gfxtune_part gfxtune_k_part(const gfxtune_args *p, int side, int64_t k) {
    gfxtune_part part = {GFXTUNE_K_MAJOR(side) ? k : k * gfxtune_leading(p, side),
                         {(int32_t)k, 0, 0}};
    return part;
}

#endif
