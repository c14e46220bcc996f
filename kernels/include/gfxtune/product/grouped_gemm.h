// product.h for a grouped GEMM. The batch is the groups, and they share one numbering of rows: a
// group has those from gfxtune_group_start to its entry in `ends`. With a gate, columns 2j and
// 2j + 1 are g and u of output column j, wherever B keeps them.
#ifndef GFXTUNE_PRODUCT_GROUPED_GEMM_H
#define GFXTUNE_PRODUCT_GROUPED_GEMM_H

#include <gfxtune/arguments/grouped_gemm.h>

typedef gfxtune_grouped_gemm_args gfxtune_args;

#define GFXTUNE_A_IS_K_MAJOR 1
#define GFXTUNE_B_IS_K_MAJOR (!GFXTUNE_B_ROW_MAJOR)
#define GFXTUNE_HAS_RUNS 1
#define GFXTUNE_SUMS_PER_OUTPUT (1 + GFXTUNE_IS_GATED)
#define GFXTUNE_HAS_HALVES (GFXTUNE_IS_GATED && GFXTUNE_GATE_LAYOUT == GFXTUNE_HALVES)

#include <gfxtune/product/matrices.h>

// A kernel that loads GFXTUNE_LOAD_RUN neighbours of a row-major B at once cannot take the halves'
// columns one by one. Its own columns are then a run of g, a run of u, and so on.
#if defined(GFXTUNE_LOAD_RUN) && GFXTUNE_HAS_HALVES && GFXTUNE_B_ROW_MAJOR
#define GFXTUNE_GATE_RUN ((int)GFXTUNE_LOAD_RUN)
#else
#define GFXTUNE_GATE_RUN 1
#endif

GFXTUNE_INLINE int32_t gfxtune_group_start(const gfxtune_args *p, int64_t group) {
    return group ? p->ends[group - 1] : 0;
}

GFXTUNE_INLINE int32_t gfxtune_a_row(const gfxtune_args *p, int64_t row) {
    if (GFXTUNE_A_ROWS == GFXTUNE_SORTED)
        return (int32_t)row;
    return GFXTUNE_A_ROWS == GFXTUNE_PAIR ? p->pairs[row] : p->pairs[row] / (int32_t)p->top_k;
}

GFXTUNE_INLINE int64_t gfxtune_b_column(const gfxtune_args *p, int64_t column) {
    return GFXTUNE_HAS_HALVES ? (column >> 1) + (column & 1) * p->ldc : column;
}

#if GFXTUNE_IS_QUANTIZED
GFXTUNE_INLINE int64_t gfxtune_a_start(const gfxtune_args *p, int64_t set) {
    (void)p, (void)set;
    return 0;
}

#define GFXTUNE_A_SCALE_SET(p, set) 0, (p)->a_row_count

// Blocks of scales count from each half.
GFXTUNE_INLINE int64_t gfxtune_b_blocks(const gfxtune_args *p, int64_t width) {
    return GFXTUNE_HAS_HALVES ? 2 * gfxtune_ceil_div(p->ldc, width) : gfxtune_ceil_div(p->n, width);
}

GFXTUNE_INLINE int64_t gfxtune_b_block(const gfxtune_args *p, int64_t width, int64_t b_column) {
    return GFXTUNE_HAS_HALVES && b_column >= p->ldc
               ? gfxtune_ceil_div(p->ldc, width) + (b_column - p->ldc) / width
               : b_column / width;
}

#include <gfxtune/product/quantized.h>
#endif

// The rows are the most that any routing has.
GFXTUNE_INLINE gfxtune_sizes gfxtune_natural_sizes(const gfxtune_args *p) {
    gfxtune_sizes sizes = {p->groups, p->m * gfxtune_min(p->top_k, p->groups), p->n, p->k};
    return sizes;
}

GFXTUNE_INLINE const gfxtune_in *gfxtune_factor(const gfxtune_args *p, int side, int64_t group) {
    enum { B_SHARING = GFXTUNE_BITS(GFXTUNE_B_DTYPE) == 4 ? 2 : 1 }; // elements in one of storage
    return side == GFXTUNE_SIDE_A ? p->a
                                  : (const gfxtune_in *)(p->b + group * p->stride_b / B_SHARING);
}

GFXTUNE_INLINE gfxtune_part gfxtune_row_part(const gfxtune_args *p, int side, int64_t row) {
    uint32_t run = GFXTUNE_GATE_RUN, own = (uint32_t)row;
    int64_t column = own / (2 * run) * 2 * run + own % run * 2 + own / run % 2;
    int64_t stored = side == GFXTUNE_SIDE_A ? gfxtune_a_row(p, row)
                                            : gfxtune_b_column(p, run > 1 ? column : row);
    return gfxtune_stored_part(p, side, stored);
}

// All of k is one run, so no tile of any depth holds the end of one and the start of the next.
GFXTUNE_INLINE int64_t gfxtune_k_run(const gfxtune_args *p) {
    (void)p;
    return 0;
}

#endif
