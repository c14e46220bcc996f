// How far a correct product may land from the reference. docs/method.md gives the reasons.
#ifndef GFXTUNE_REFERENCE_TOLERANCE_H
#define GFXTUNE_REFERENCE_TOLERANCE_H

#include "check.h"
#include "parallel.h"
#include "precision.h"

#include <gfxtune/kernel.h>

#if defined(__CUDA_ARCH__)
#define GFXTUNE_SQRT sqrt
#else
#define GFXTUNE_SQRT __builtin_sqrt
#endif

typedef struct {
    int64_t batch, rows, columns, depth;
} Sizes;

// Small multiples of 1/16 scale small integers without rounding.
GFXTUNE_INLINE bool scales_exactly(double scale) {
    return magnitude(scale) <= 16 && (double)(int64_t)(scale * 16) == scale * 16;
}

// The error of adding up `depth` products in f32, in any order that a kernel might.
GFXTUNE_INLINE double summing_error(int64_t init, int64_t depth, double sum) {
    double root = GFXTUNE_SQRT((double)depth);
    double rounding = 0x1p-24 * (16 + 4 * root);
    if (init != GFXTUNE_INIT_DECIMAL) // the sums are exact, but parts of them may be scaled
        return rounding * (root + magnitude(sum));
    double truncating = 0x1p-24 * (32 + (double)depth / 2); // as matrix cores do
    return (GFXTUNE_DTYPE == GFXTUNE_F32 ? rounding : truncating) * (root / 3 + magnitude(sum));
}

// Records what output element `index` should be: alpha * sum + beta * c.
GFXTUNE_INLINE void expect_scaled(const gfxtune_reference_header *to, int64_t index, int64_t depth,
                                  double alpha, double sum, double beta, double c) {
    double value = alpha * sum + beta * c;
    if (to->init != GFXTUNE_INIT_DECIMAL && scales_exactly(alpha) && scales_exactly(beta) &&
        magnitude(value) < 0x1p15) {
        to->expected[index] = rounded_to(GFXTUNE_OUT, value);
        to->allowed[index] = 0;
        return;
    }
    double error = magnitude(alpha) * summing_error(to->init, depth, sum) +
                   4 * 0x1p-24 * (magnitude(alpha * sum) + magnitude(beta * c));
    to->expected[index] = value;
    to->allowed[index] = (float)(error + unit_roundoff(GFXTUNE_OUT) * (magnitude(value) + error) +
                                 underflow_error(GFXTUNE_OUT));
}

#endif
