// The reference GEMM.
#include "tolerance.h"

typedef gfxtune_gemm_args Arguments;

typedef struct {
    gfxtune_reference_header header;
    Arguments p;
} Reference;

#define LEFT_K_FASTEST GFXTUNE_A_ROW_MAJOR
#define RIGHT_K_FASTEST (!GFXTUNE_B_ROW_MAJOR)

GFXTUNE_INLINE Sizes sizes_of(const Arguments *p) {
    Sizes sizes = {p->batch, p->m, p->n, p->k};
    return sizes;
}

GFXTUNE_INLINE int64_t place(bool row_major, int64_t leading, int64_t row, int64_t column) {
    return row_major ? row * leading + column : row + column * leading;
}

GFXTUNE_INLINE double left_element(const Arguments *p, int64_t batch, int64_t row, int64_t k) {
    return gfxtune_read_in(p->a, batch * p->stride_a + place(GFXTUNE_A_ROW_MAJOR, p->lda, row, k));
}

GFXTUNE_INLINE double right_element(const Arguments *p, int64_t batch, int64_t column, int64_t k) {
    return gfxtune_read_in(p->b,
                           batch * p->stride_b + place(GFXTUNE_B_ROW_MAJOR, p->ldb, k, column));
}

GFXTUNE_INLINE void expect(const Reference *r, int64_t batch, int64_t row, int64_t column,
                           double sum) {
    const Arguments *p = &r->p;
    int64_t offset = batch * p->stride_c + place(GFXTUNE_OUT_ROW_MAJOR, p->ldc, row, column);
    double c = p->beta != 0 ? gfxtune_read_out(p->c, offset) : 0;
    expect_scaled(&r->header, (batch * p->m + row) * p->n + column, p->k, p->alpha, sum, p->beta,
                  c);
}

#include "product.h"
