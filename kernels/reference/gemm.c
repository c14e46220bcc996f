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

GFXTUNE_INLINE double left_element(const Arguments *p, int64_t batch, int64_t row, int64_t k) {
    return read_exactly(p->a, batch * p->stride_a + place(GFXTUNE_A_ROW_MAJOR, p->lda, row, k));
}

GFXTUNE_INLINE double right_element(const Arguments *p, int64_t batch, int64_t column, int64_t k) {
    return read_exactly(p->b, batch * p->stride_b + place(GFXTUNE_B_ROW_MAJOR, p->ldb, k, column));
}

// Random signs keep a sum of i8 within the 24 bits of a float, and real data does not. So the first
// few rows of A and columns of B become large and positive, for as long as an i32 holds their sums.
GFXTUNE_KERNEL void prepare(Reference r) {
#if GFXTUNE_OUT == GFXTUNE_I32 && !defined(GFXTUNE_EPILOGUE)
    enum { LINES = 4, LARGE = 120, LONGEST = 1 << 16 };
    const Arguments *p = &r.p;
    gfxtune_in *a = (gfxtune_in *)p->a, *b = (gfxtune_in *)p->b;
    int64_t depth = r.header.init == GFXTUNE_INIT_DECIMAL ? gfxtune_min(p->k, LONGEST) : 0;
    GFXTUNE_PARALLEL{GFXTUNE_EACH (i, depth * LINES){
        int64_t in_a = place(GFXTUNE_A_ROW_MAJOR, p->lda, i % LINES, i / LINES),
        in_b = place(GFXTUNE_B_ROW_MAJOR, p->ldb, i / LINES, i % LINES);
    if (i % LINES < p->m)
        a[in_a] = (gfxtune_in)(LARGE + (a[in_a] & 7));
    if (i % LINES < p->n)
        b[in_b] = (gfxtune_in)(LARGE + (b[in_b] & 7));
}
}
#else
    (void)r;
#endif
}

GFXTUNE_INLINE void expect(const Reference *r, int64_t batch, int64_t row, int64_t column,
                           double sum) {
    const Arguments *p = &r->p;
    int64_t offset = batch * p->stride_c + place(GFXTUNE_OUT_ROW_MAJOR, p->ldc, row, column);
    double c = p->beta != 0 ? gfxtune_load_wide(p->c, offset, GFXTUNE_OUT) : 0;
    int64_t by_rows = (batch * p->m + row) * p->n + column,
            by_columns = (batch * p->n + column) * p->m + row;
    Element element = {by_rows,
                       p->k,
                       p->alpha,
                       sum,
                       p->beta,
                       c,
                       row,
                       column,
                       GFXTUNE_OUT_ROW_MAJOR ? offset : by_rows,
                       GFXTUNE_OUT_ROW_MAJOR ? by_columns : offset};
    const void *operands[] = GFXTUNE_OPERAND_POINTERS(p);
    expect_outcome(&r->header, operands, element);
}

#include "product.h"
