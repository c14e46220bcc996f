// What one element of a product should become: scaled, through its epilogue, and rounded.
#ifndef GFXTUNE_REFERENCE_OUTCOME_H
#define GFXTUNE_REFERENCE_OUTCOME_H

#include "tolerance.h"

#include <gfxtune/epilogue.h>

typedef struct {
    int64_t batch, rows, columns, depth;
} Sizes;

typedef struct {
    int64_t index; // in the reference
    int64_t depth;
    double alpha, sum, beta, c;
    // Its offsets in operands of each shape.
    int64_t m, n, mn, nm;
} Element;

// Small multiples of 1/16 scale small integers without rounding.
GFXTUNE_INLINE bool scales_exactly(double scale) {
    return magnitude(scale) <= 16 && (double)(int64_t)(scale * 16) == scale * 16;
}

GFXTUNE_INLINE Bounded operand(const void *const *operands, int i, const Element *element) {
    int shape = GFXTUNE_OPERAND_SHAPE(i);
    int64_t offset =
        (shape == GFXTUNE_SHAPE_M) * element->m + (shape == GFXTUNE_SHAPE_N) * element->n +
        (shape == GFXTUNE_SHAPE_MN) * element->mn + (shape == GFXTUNE_SHAPE_NM) * element->nm;
    return bounded_number(gfxtune_load_wide(operands[i], offset, GFXTUNE_OPERAND_DTYPE(i)));
}

GFXTUNE_INLINE void expect_outcome(const gfxtune_reference_header *to, const void *const *operands,
                                   Element e) {
    double value = e.alpha * e.sum + e.beta * e.c;
    bool exact = has_whole_inputs(to) && scales_exactly(e.alpha) && scales_exactly(e.beta) &&
                 magnitude(value) < 0x1p15;
    Bounded acc = {value, exact ? 0
                                : magnitude(e.alpha) * summing_error(to, e.depth, e.sum) +
                                      4 * ROUNDOFF *
                                          (magnitude(e.alpha * e.sum) + magnitude(e.beta * e.c))};
#ifdef GFXTUNE_EPILOGUE
    expect_near(to, e.index,
                GFXTUNE_EPILOGUE(BOUNDED, acc, operand(operands, 0, &e), operand(operands, 1, &e),
                                 operand(operands, 2, &e), operand(operands, 3, &e),
                                 operand(operands, 4, &e)));
#else
    (void)operands;
    if (GFXTUNE_OUT == GFXTUNE_I32) {
        uint64_t wrapped = (uint64_t)(int64_t)e.alpha * (uint64_t)(int64_t)e.sum +
                           (uint64_t)(int64_t)e.beta * (uint64_t)(int64_t)e.c;
        expect_exactly(to, e.index, GFXTUNE_OUT, (int32_t)wrapped);
    } else if (exact) {
        expect_exactly(to, e.index, GFXTUNE_OUT, value);
    } else {
        expect_near(to, e.index, acc);
    }
#endif
}

#endif
