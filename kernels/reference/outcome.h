// What one element of a product should become: scaled, through its epilogue, and rounded.
#ifndef GFXTUNE_REFERENCE_OUTCOME_H
#define GFXTUNE_REFERENCE_OUTCOME_H

#include "tolerance.h"

#include <gfxtune/epilogue.h>

// An i32 output with no epilogue never passes through a float.
#if GFXTUNE_OUT == GFXTUNE_I32 && !defined(GFXTUNE_EPILOGUE)
#define SUMS_WRAP 1
#else
#define SUMS_WRAP 0
#endif

enum { LEFT, RIGHT }; // the sides of a product: A and B
#define BY_SIDE(side, a, b) (((side) == LEFT) * (a) + ((side) == RIGHT) * (b))

typedef struct {
    int64_t batch, rows, columns, depth;
} Sizes;

// A sum of products.
typedef struct {
    double value;
    double error; // how far off a correct kernel's may be, if anything in it rounds
    bool fits;    // every partial sum fits the working type
    bool must_be_exact;
    double start_error; // of a value from which a kernel starts the sum, relative to that value
} Sum;

typedef struct {
    int64_t index; // in the reference
    double alpha, beta;
    Sum sum;
    Bounded c;
    // Its offsets in operands of each shape.
    int64_t m, n, mn, nm, group;
} Element;

// Small multiples of 1/16 scale small integers without rounding.
GFXTUNE_INLINE bool scales_exactly(double scale) {
    return magnitude(scale) <= 16 && (double)(int64_t)(scale * 16) == scale * 16;
}

// True if alpha * sum + beta * c needs no rounding, even where a kernel scales parts of the sum or
// starts it from C.
GFXTUNE_INLINE bool needs_no_rounding(const gfxtune_reference_header *to, Element e, double value) {
    if (!e.sum.must_be_exact || !scales_exactly(e.alpha))
        return false;
    if (has_whole_inputs(to))
        return scales_exactly(e.beta) && magnitude(value) < 0x1p15;
    return is_power_of_two(e.alpha) && e.c.value == 0 && rounded_to(WORKING_DTYPE, value) == value;
}

GFXTUNE_INLINE Bounded scaled_sum(const gfxtune_reference_header *to, Element e) {
    double product = e.alpha * e.sum.value, addend = e.beta * e.c.value;
    if (needs_no_rounding(to, e, product + addend))
        return exactly(product + addend);
    double error = magnitude(e.alpha) * e.sum.error + magnitude(e.beta) * e.c.error +
                   e.sum.start_error * magnitude(addend) +
                   2 * ROUNDOFF * (magnitude(product) + magnitude(addend));
    // The error tells how large a partial sum may be, which a kernel may scale too.
    bool overflows = magnitude(e.alpha) * e.sum.error > ROUNDOFF * format_of(WORKING_DTYPE).largest;
    return computed(product + addend, overflows ? infinity() : error,
                    e.sum.fits && e.c.exact && scales_exactly(e.alpha) && scales_exactly(e.beta));
}

GFXTUNE_INLINE Bounded operand(const void *const *operands, int i, const Element *element) {
    int shape = GFXTUNE_OPERAND_SHAPE(i);
    int64_t offset =
        (shape == GFXTUNE_SHAPE_M) * element->m + (shape == GFXTUNE_SHAPE_N) * element->n +
        (shape == GFXTUNE_SHAPE_MN) * element->mn + (shape == GFXTUNE_SHAPE_NM) * element->nm +
        (shape == GFXTUNE_SHAPE_GROUP) * element->group;
    return bounded_input(operands[i], offset, GFXTUNE_OPERAND_DTYPE(i));
}

GFXTUNE_INLINE Bounded through_epilogue(const gfxtune_reference_header *to,
                                        const void *const *operands, const Element *e,
                                        Bounded acc) {
    double activation_error = activation_error_of(to);
    (void)operands, (void)e, (void)activation_error;
#ifdef GFXTUNE_EPILOGUE
    acc =
        GFXTUNE_EPILOGUE(BOUNDED, acc, operand(operands, 0, e), operand(operands, 1, e),
                         operand(operands, 2, e), operand(operands, 3, e), operand(operands, 4, e));
#endif
    return acc;
}

GFXTUNE_INLINE void expect_outcome(const gfxtune_reference_header *to, const void *const *operands,
                                   Element e) {
#if SUMS_WRAP
    (void)operands;
    uint64_t wrapped = (uint64_t)(int64_t)e.alpha * (uint64_t)(int64_t)e.sum.value +
                       (uint64_t)(int64_t)e.beta * (uint64_t)(int64_t)e.c.value;
    expect_exactly(to, e.index, GFXTUNE_OUT, (int32_t)wrapped);
#else
    expect_near(to, e.index, through_epilogue(to, operands, &e, scaled_sum(to, e)));
#endif
}

#endif
