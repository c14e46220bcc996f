// GEMM, grouped GEMM, convolution and contraction are each a batch of matrix products, and differ
// only in where their elements lie. The operation's header says that, for A[m, k], B[n, k] and the
// output:
//
//   gfxtune_args; GFXTUNE_A_IS_K_MAJOR, GFXTUNE_B_IS_K_MAJOR: which way each is best read
//   GFXTUNE_HAS_RUNS: eight aligned neighbours along the output's faster side are contiguous
//   gfxtune_natural_sizes(p), gfxtune_natural_place(p, batch, m, n), gfxtune_scaling_of(p)
//   gfxtune_factor(p, side, batch): where that product's factor starts
//   gfxtune_row_part(p, side, row), gfxtune_k_part(p, side, k): what each adds to an address
//   gfxtune_k_run(p), unless it is plain: k has runs this long, evenly spaced and free of padding
//   gfxtune_join(p, side, row_part, k_part, &offset): false for a zero of the padding
//
// This header turns the product, if need be, so that its output is fastest along a row.
#ifndef GFXTUNE_PRODUCT_H
#define GFXTUNE_PRODUCT_H

#include <gfxtune/epilogue.h>

enum { GFXTUNE_SIDE_A, GFXTUNE_SIDE_B };
#define GFXTUNE_K_MAJOR(side) ((GFXTUNE_A_IS_K_MAJOR | GFXTUNE_B_IS_K_MAJOR << 1) >> (side) & 1)

typedef struct {
    int64_t batch, rows, columns, depth;
} gfxtune_sizes;

typedef struct {
    int64_t offset;
    int32_t at[3]; // a convolution's coordinates, or a GEMM's row or k
} gfxtune_part;

// One output element's offsets: in the output, in C, and in operands of shape m, of shape n and of
// the layout that the output does not have. The last moves by `crosswise_step` along a run.
typedef struct {
    int64_t out, c, m, n, crosswise, crosswise_step;
} gfxtune_place;

typedef struct {
    gfxtune_scale alpha, beta;
    const gfxtune_out *c;
} gfxtune_scaling;

#if defined(GFXTUNE_OP_CONV)
#include <gfxtune/product/conv.h>
#elif defined(GFXTUNE_OP_CONTRACTION)
#include <gfxtune/product/contraction.h>
#elif defined(GFXTUNE_OP_GROUPED_GEMM)
#include <gfxtune/product/grouped_gemm.h>
#else
#include <gfxtune/product/gemm.h>
#endif

// The factors are ordinary matrices, with gfxtune_leading(p, side).
#ifdef GFXTUNE_OP_GEMM
#define GFXTUNE_IS_PLAIN 1
#else
#define GFXTUNE_IS_PLAIN 0
#endif

#if GFXTUNE_OUT_ROW_MAJOR
enum { GFXTUNE_LEFT = GFXTUNE_SIDE_A, GFXTUNE_RIGHT = GFXTUNE_SIDE_B };
#else
enum { GFXTUNE_LEFT = GFXTUNE_SIDE_B, GFXTUNE_RIGHT = GFXTUNE_SIDE_A };
#endif

GFXTUNE_INLINE gfxtune_sizes gfxtune_sizes_of(const gfxtune_args *p) {
    gfxtune_sizes natural = gfxtune_natural_sizes(p);
    gfxtune_sizes turned = {natural.batch, GFXTUNE_OUT_ROW_MAJOR ? natural.rows : natural.columns,
                            GFXTUNE_OUT_ROW_MAJOR ? natural.columns : natural.rows, natural.depth};
    return turned;
}

GFXTUNE_INLINE gfxtune_sum gfxtune_element(const gfxtune_args *p, int side, int64_t batch,
                                           gfxtune_part row, gfxtune_part k) {
#if GFXTUNE_IS_QUANTIZED
    return gfxtune_dequantized(p, side, batch, row.at[0], k.at[0]);
#else
    int64_t offset = 0;
    return gfxtune_join(p, side, row, k, &offset)
               ? gfxtune_read_in(gfxtune_factor(p, side, batch), offset)
               : 0;
#endif
}

// Each has gfxtune_finish_at, which takes the GFXTUNE_SUMS_PER_OUTPUT sums from a column on.
#ifdef GFXTUNE_OP_GROUPED_GEMM
#include <gfxtune/product/grouped_output.h>
#else
#include <gfxtune/product/output.h>
#endif

#endif
