// From the finished sums of a grouped GEMM to its output: the epilogue, the pair's weight and the
// gate. With a gate, the tuner defines GFXTUNE_GATE.
#ifndef GFXTUNE_PRODUCT_GROUPED_OUTPUT_H
#define GFXTUNE_PRODUCT_GROUPED_OUTPUT_H

// What the routing says of one row.
typedef struct {
    int32_t a_row, out_row;
    float weight;
} gfxtune_route;

GFXTUNE_INLINE gfxtune_route gfxtune_route_of(const gfxtune_args *p, int64_t row) {
    gfxtune_route route = {gfxtune_a_row(p, row),
                           GFXTUNE_OUT_ROWS == GFXTUNE_PAIR ? p->pairs[row] : (int32_t)row,
                           GFXTUNE_WEIGHT == GFXTUNE_NONE ? 1 : p->weights[p->pairs[row]]};
    return route;
}

GFXTUNE_INLINE gfxtune_real gfxtune_grouped_operand(const gfxtune_args *p, int i, int64_t group,
                                                    gfxtune_route route, int64_t b_column) {
    const void *pointers[] = GFXTUNE_OPERAND_POINTERS(p);
    int shape = GFXTUNE_OPERAND_SHAPE(i);
    int64_t offset = shape == GFXTUNE_SHAPE_N       ? group * p->n + b_column
                     : shape == GFXTUNE_SHAPE_GROUP ? group
                     : shape == GFXTUNE_SHAPE_M     ? route.a_row
                                                    : 0;
    return shape ? gfxtune_load_real(pointers[i], offset, GFXTUNE_OPERAND_DTYPE(i)) : 0;
}

GFXTUNE_INLINE gfxtune_real gfxtune_before_gate(const gfxtune_args *p, int64_t group,
                                                gfxtune_route route, int64_t column,
                                                gfxtune_sum sum) {
    gfxtune_real value = (gfxtune_real)sum, operands[GFXTUNE_OPERAND_COUNT];
    GFXTUNE_UNROLL
    for (int i = 0; i < GFXTUNE_OPERAND_COUNT; i++)
        operands[i] = gfxtune_grouped_operand(p, i, group, route, gfxtune_b_column(p, column));
#ifdef GFXTUNE_EPILOGUE
    value = GFXTUNE_EPILOGUE(GFXTUNE_STEP, value, operands[0], operands[1], operands[2],
                             operands[3], operands[4]);
#endif
    (void)operands;
    return GFXTUNE_WEIGHT == GFXTUNE_BEFORE_GATE ? value * route.weight : value;
}

// Of output column `out_column`, from its GFXTUNE_SUMS_PER_OUTPUT sums.
GFXTUNE_INLINE gfxtune_out gfxtune_grouped_result(const gfxtune_args *p, int64_t group,
                                                  gfxtune_route route, int64_t out_column,
                                                  const gfxtune_sum *sums) {
#if GFXTUNE_OUT == GFXTUNE_I32 && !defined(GFXTUNE_EPILOGUE)
    (void)p, (void)group, (void)route, (void)out_column;
    return sums[0];
#else
    int64_t column = out_column * GFXTUNE_SUMS_PER_OUTPUT;
    gfxtune_real value = gfxtune_before_gate(p, group, route, column, sums[0]);
#if GFXTUNE_IS_GATED
    gfxtune_real u = gfxtune_before_gate(p, group, route, column + 1, sums[1]);
    value = GFXTUNE_GATE(GFXTUNE_STEP, value, u);
#endif
    gfxtune_out result = 0;
    gfxtune_write_out(&result, 0, GFXTUNE_WEIGHT == GFXTUNE_LAST ? value * route.weight : value);
    return result;
#endif
}

GFXTUNE_INLINE void gfxtune_finish_at(const gfxtune_args *p, int64_t group, int64_t row,
                                      int64_t column, const gfxtune_sum *sums) {
    gfxtune_route route = gfxtune_route_of(p, row);
    int64_t out_column = column / GFXTUNE_SUMS_PER_OUTPUT;
    p->out[route.out_row * p->ldc + out_column] =
        gfxtune_grouped_result(p, group, route, out_column, sums);
}

#endif
