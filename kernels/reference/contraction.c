// The reference contraction.
#include "outcome.h"

typedef gfxtune_contraction_args Arguments;

typedef struct {
    gfxtune_reference_header header;
    Arguments p;
} Reference;

#define LEFT_K_FASTEST GFXTUNE_A_K_MAJOR
#define RIGHT_K_FASTEST GFXTUNE_B_K_MAJOR

GFXTUNE_INLINE int64_t count_of(const int64_t *extents) {
    return extents[0] * gfxtune_max(extents[1], 1) * gfxtune_max(extents[2], 1) *
           gfxtune_max(extents[3], 1);
}

GFXTUNE_INLINE Sizes sizes_of(const Arguments *p) {
    Sizes sizes = {1, count_of(p->m), count_of(p->n), count_of(p->k)};
    return sizes;
}

GFXTUNE_INLINE int64_t walk(int64_t index, int axes, const int64_t *extents,
                            const int64_t *strides) {
    int64_t offset = 0;
    uint32_t left = (uint32_t)index;
    GFXTUNE_UNROLL
    for (int i = 1; i <= axes; i++) {
        offset += left % (uint32_t)extents[axes - i] * strides[axes - i];
        left /= (uint32_t)extents[axes - i];
    }
    return offset;
}

GFXTUNE_INLINE int64_t left_offset(const Arguments *p, int64_t batch, int64_t row, int64_t k) {
    (void)batch;
    return walk(row, GFXTUNE_M_AXES, p->m, p->a_strides) +
           walk(k, GFXTUNE_K_AXES, p->k, p->a_strides + GFXTUNE_M_AXES);
}

GFXTUNE_INLINE int64_t right_offset(const Arguments *p, int64_t batch, int64_t column, int64_t k) {
    (void)batch;
    return walk(column, GFXTUNE_N_AXES, p->n, p->b_strides) +
           walk(k, GFXTUNE_K_AXES, p->k, p->b_strides + GFXTUNE_N_AXES);
}

GFXTUNE_INLINE int64_t place(const Arguments *p, const int64_t *strides, int64_t row,
                             int64_t column) {
    return walk(row, GFXTUNE_M_AXES, p->m, strides) +
           walk(column, GFXTUNE_N_AXES, p->n, strides + GFXTUNE_M_AXES);
}

GFXTUNE_INLINE int64_t left_line(const Arguments *p, int64_t batch, int64_t row) {
    (void)p, (void)batch;
    return row;
}

GFXTUNE_INLINE int64_t right_line(const Arguments *p, int64_t batch, int64_t column) {
    (void)p, (void)batch;
    return column;
}

GFXTUNE_INLINE bool may_transform(const Arguments *p) {
    (void)p;
    return false;
}

GFXTUNE_INLINE void expect(const Reference *r, int64_t batch, int64_t row, int64_t column,
                           Sum sum) {
    (void)batch;
    const Arguments *p = &r->p;
    Sizes sizes = sizes_of(p);
    Bounded c = p->beta != 0 ? bounded_input(p->c, place(p, p->c_strides, row, column), GFXTUNE_OUT)
                             : exactly(0);
    Element element = {row * sizes.columns + column,
                       p->alpha,
                       p->beta,
                       sum,
                       c,
                       row,
                       column,
                       place(p, p->out_strides, row, column),
                       column * sizes.rows + row};
    const void *operands[] = GFXTUNE_OPERAND_POINTERS(p);
    expect_outcome(&r->header, operands, element);
}

#include "product.h"
