// From a product's finished sums to its output, where each sum has an element of its own.
#ifndef GFXTUNE_PRODUCT_OUTPUT_H
#define GFXTUNE_PRODUCT_OUTPUT_H

#define GFXTUNE_SUMS_PER_OUTPUT 1

GFXTUNE_INLINE gfxtune_place gfxtune_place_of(const gfxtune_args *p, int64_t batch, int64_t row,
                                              int64_t column) {
    return gfxtune_natural_place(p, batch, GFXTUNE_OUT_ROW_MAJOR ? row : column,
                                 GFXTUNE_OUT_ROW_MAJOR ? column : row);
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

GFXTUNE_INLINE void gfxtune_finish_at(const gfxtune_args *p, int64_t batch, int64_t row,
                                      int64_t column, const gfxtune_sum *sums) {
    gfxtune_finish(p, gfxtune_place_of(p, batch, row, column), sums[0]);
}

#endif
