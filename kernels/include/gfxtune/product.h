// GEMM, convolution and contraction are each a batch of matrix products, and differ only in where
// their elements lie. The operation's header says that, for A[m, k], B[n, k] and the output:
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

GFXTUNE_INLINE gfxtune_place gfxtune_place_of(const gfxtune_args *p, int64_t batch, int64_t row,
                                              int64_t column) {
    return gfxtune_natural_place(p, batch, GFXTUNE_OUT_ROW_MAJOR ? row : column,
                                 GFXTUNE_OUT_ROW_MAJOR ? column : row);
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

GFXTUNE_INLINE int64_t gfxtune_operand_offset(int shape, const gfxtune_place *place) {
    if (shape == GFXTUNE_SHAPE_MN || shape == GFXTUNE_SHAPE_NM)
        return shape == GFXTUNE_OUT_SHAPE ? place->out : place->crosswise;
    if (shape == GFXTUNE_SHAPE_SCALAR)
        return 0;
    return shape == GFXTUNE_SHAPE_M ? place->m : place->n;
}

// Turns one finished sum into its output element.
GFXTUNE_INLINE void gfxtune_finish(const gfxtune_args *p, gfxtune_place place, gfxtune_sum sum) {
    const void *pointers[] = GFXTUNE_OPERAND_POINTERS(p);
    gfxtune_real operands[GFXTUNE_OPERAND_COUNT] = {0};
    GFXTUNE_UNROLL
    for (int i = 0; i < GFXTUNE_OPERAND_COUNT; i++)
        if (GFXTUNE_OPERAND_SHAPE(i))
            operands[i] = gfxtune_load_real(
                pointers[i], gfxtune_operand_offset(GFXTUNE_OPERAND_SHAPE(i), &place),
                GFXTUNE_OPERAND_DTYPE(i));
    gfxtune_scaling scaling = gfxtune_scaling_of(p);
    gfxtune_out c = scaling.beta != 0 ? scaling.c[place.c] : (gfxtune_out)0;
    p->out[place.out] = gfxtune_result(scaling.alpha, sum, scaling.beta, c, operands);
}

#endif
