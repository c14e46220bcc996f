// product.h for GEMM. A batch that shares B and is packed is folded into one tall product.
#ifndef GFXTUNE_PRODUCT_GEMM_H
#define GFXTUNE_PRODUCT_GEMM_H

typedef gfxtune_gemm_args gfxtune_args;

#define GFXTUNE_A_IS_K_MAJOR GFXTUNE_A_ROW_MAJOR
#define GFXTUNE_B_IS_K_MAJOR (!GFXTUNE_B_ROW_MAJOR)
#define GFXTUNE_HAS_RUNS 1

#include <gfxtune/product/matrices.h>

#if GFXTUNE_IS_QUANTIZED
GFXTUNE_INLINE int64_t gfxtune_a_start(const gfxtune_args *p, int64_t set) {
    return set * p->stride_a;
}

#define GFXTUNE_A_SCALE_SET(p, set) set, (p)->m

GFXTUNE_INLINE int64_t gfxtune_b_blocks(const gfxtune_args *p, int64_t width) {
    return gfxtune_ceil_div(p->n, width);
}

GFXTUNE_INLINE int64_t gfxtune_b_block(const gfxtune_args *p, int64_t width, int64_t column) {
    (void)p;
    return column / width;
}

#include <gfxtune/product/quantized.h>
#endif

GFXTUNE_INLINE gfxtune_sizes gfxtune_natural_sizes(const gfxtune_args *p) {
    gfxtune_sizes sizes = {p->folds ? 1 : p->batch, p->folds ? p->batch * p->m : p->m, p->n, p->k};
    return sizes;
}

GFXTUNE_INLINE const gfxtune_in *gfxtune_factor(const gfxtune_args *p, int side, int64_t batch) {
    // Strides count elements, which may be smaller than their storage.
    enum {
        A_SHARING = GFXTUNE_BITS(GFXTUNE_DTYPE) == 4 ? 2 : 1,
        B_SHARING = GFXTUNE_BITS(GFXTUNE_B_DTYPE) == 4 ? 2 : 1
    };
    return side == GFXTUNE_SIDE_A ? p->a + batch * p->stride_a / A_SHARING
                                  : (const gfxtune_in *)(p->b + batch * p->stride_b / B_SHARING);
}

GFXTUNE_INLINE gfxtune_part gfxtune_row_part(const gfxtune_args *p, int side, int64_t row) {
    return gfxtune_stored_part(p, side, row);
}

GFXTUNE_INLINE gfxtune_place gfxtune_natural_place(const gfxtune_args *p, int64_t batch, int64_t m,
                                                   int64_t n) {
    int64_t out = batch * p->stride_c + (GFXTUNE_OUT_ROW_MAJOR ? m * p->ldc + n : n * p->ldc + m);
    if (p->folds) {
        batch = m / p->m;
        m -= batch * p->m;
    }
    int64_t crosswise = batch * p->m * p->n + (GFXTUNE_OUT_ROW_MAJOR ? n * p->m + m : m * p->n + n);
    gfxtune_place place = {out, out, m, n, crosswise, GFXTUNE_OUT_ROW_MAJOR ? p->m : p->n};
    return place;
}

#endif
