// The reference GEMM.
#include "outcome.h"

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

GFXTUNE_INLINE int64_t left_offset(const Arguments *p, int64_t batch, int64_t row, int64_t k) {
    return batch * p->stride_a + place(GFXTUNE_A_ROW_MAJOR, p->lda, row, k);
}

GFXTUNE_INLINE int64_t right_offset(const Arguments *p, int64_t batch, int64_t column, int64_t k) {
    return batch * p->stride_b + place(GFXTUNE_B_ROW_MAJOR, p->ldb, k, column);
}

GFXTUNE_INLINE int64_t left_line(const Arguments *p, int64_t batch, int64_t row) {
    return (p->stride_a ? batch * p->m : 0) + row;
}

GFXTUNE_INLINE int64_t right_line(const Arguments *p, int64_t batch, int64_t column) {
    return (p->stride_b ? batch * p->n : 0) + column;
}

GFXTUNE_INLINE bool may_transform(const Arguments *p) {
    (void)p;
    return false;
}

GFXTUNE_INLINE void expect(const Reference *r, int64_t batch, int64_t row, int64_t column,
                           Sum sum) {
    const Arguments *p = &r->p;
    int64_t offset = batch * p->stride_c + place(GFXTUNE_OUT_ROW_MAJOR, p->ldc, row, column);
    Bounded c = p->beta != 0 ? bounded_input(p->c, offset, GFXTUNE_OUT) : exactly(0);
    int64_t by_rows = (batch * p->m + row) * p->n + column,
            by_columns = (batch * p->n + column) * p->m + row;
    Element element = {by_rows,
                       p->alpha,
                       p->beta,
                       sum,
                       c,
                       row,
                       column,
                       GFXTUNE_OUT_ROW_MAJOR ? offset : by_rows,
                       GFXTUNE_OUT_ROW_MAJOR ? by_columns : offset};
    const void *operands[] = GFXTUNE_OPERAND_POINTERS(p);
    expect_outcome(&r->header, operands, element);
}

#if GFXTUNE_IS_QUANTIZED
#include "quantization.h"

GFXTUNE_INLINE int64_t block_of(const Arguments *p, int side, int64_t batch, int64_t position) {
    (void)p, (void)batch;
    return position / BLOCK_WIDTH(side);
}

GFXTUNE_INLINE int64_t scale_offset(const Arguments *p, int side, int64_t batch, int64_t position,
                                    int64_t k) {
    int64_t blocks = gfxtune_ceil_div(side == LEFT ? p->m : p->n, BLOCK_WIDTH(side));
    return offset_in_scales(p, side, batch, blocks, block_of(p, side, batch, position), k);
}

#if GFXTUNE_B_PACKING != GFXTUNE_NONE
GFXTUNE_KERNEL void pack(Reference r) {
    pack_weights(&r, r.p.batch, r.p.stride_b, r.p.ldb, gfxtune_ceil_div(r.p.n, BLOCK_WIDTH(RIGHT)));
}
#endif
#endif

#include "product.h"
