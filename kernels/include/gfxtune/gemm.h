// One product of a GEMM batch, turned so that its output is row-major: for a column-major output
// it is B^T * A^T. Both factors are then indexed by (row, k), where B's rows are output columns.
#ifndef GFXTUNE_GEMM_H
#define GFXTUNE_GEMM_H

#include <gfxtune/kernel.h>

#define GFXTUNE_LEFT_K_MAJOR (GFXTUNE_OUT_ROW_MAJOR ? GFXTUNE_A_ROW_MAJOR : !GFXTUNE_B_ROW_MAJOR)
#define GFXTUNE_RIGHT_K_MAJOR (GFXTUNE_OUT_ROW_MAJOR ? !GFXTUNE_B_ROW_MAJOR : GFXTUNE_A_ROW_MAJOR)

typedef struct {
    const gfxtune_in *data;
    int64_t rows, leading;
} gfxtune_factor;

typedef struct {
    gfxtune_factor left, right;
    const gfxtune_out *c;
    gfxtune_out *out;
    int64_t k, ldc;
    float alpha, beta;
} gfxtune_product;

GFXTUNE_INLINE gfxtune_product gfxtune_product_of(const gfxtune_gemm_args *p, int64_t batch) {
    gfxtune_factor a = {p->a + batch * p->stride_a, p->m, p->lda};
    gfxtune_factor b = {p->b + batch * p->stride_b, p->n, p->ldb};
    gfxtune_product product = {GFXTUNE_OUT_ROW_MAJOR ? a : b,
                               GFXTUNE_OUT_ROW_MAJOR ? b : a,
                               p->c + batch * p->stride_c,
                               p->out + batch * p->stride_c,
                               p->k,
                               p->ldc,
                               (float)p->alpha,
                               (float)p->beta};
    return product;
}

GFXTUNE_INLINE int64_t gfxtune_factor_offset(const gfxtune_factor *factor, bool k_major,
                                             int64_t row, int64_t k) {
    return k_major ? row * factor->leading + k : k * factor->leading + row;
}

// Turns one finished sum into its output element.
GFXTUNE_INLINE void gfxtune_finish(const gfxtune_product *product, int64_t row, int64_t column,
                                   float sum) {
    int64_t offset = row * product->ldc + column;
    float value = product->alpha * sum;
    if (product->beta != 0)
        value += product->beta * gfxtune_read_out(product->c, offset);
    gfxtune_write_out(product->out, offset, value);
}

#endif
