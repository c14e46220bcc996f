// How far a correct result may land from the reference. docs/method.md gives the reasons.
#ifndef GFXTUNE_REFERENCE_TOLERANCE_H
#define GFXTUNE_REFERENCE_TOLERANCE_H

#include "bounded.h"
#include "check.h"

#include <gfxtune/kernel.h>

#if defined(__CUDA_ARCH__)
#define GFXTUNE_SQRT sqrt
#else
#define GFXTUNE_SQRT __builtin_sqrt
#endif

GFXTUNE_INLINE double read_exactly(const gfxtune_in *array, int64_t index) {
    return gfxtune_load_wide(array, index, GFXTUNE_DTYPE);
}

// The error of adding up `count` terms no larger than 1, rounding each time, in any order.
GFXTUNE_INLINE double rounding_error(int64_t count, double sum) {
    double root = GFXTUNE_SQRT((double)count);
    return ROUNDOFF * (16 + 4 * root) * (root + magnitude(sum));
}

GFXTUNE_INLINE bool has_whole_inputs(const gfxtune_reference_header *to) {
    return to->init == GFXTUNE_INIT_INTEGER || to->init == GFXTUNE_INIT_ONES;
}

// The error of adding up `depth` products, in any order that a kernel might.
GFXTUNE_INLINE double summing_error(const gfxtune_reference_header *to, int64_t depth, double sum) {
    if (GFXTUNE_DTYPE == GFXTUNE_I8)
        return 0;
    if (has_whole_inputs(to)) // the sums are exact, but parts of them may be scaled
        return rounding_error(depth, sum);
    double root = GFXTUNE_SQRT((double)depth),
           typical = to->tolerance * (root / 3 + magnitude(sum));
    if (sizeof(gfxtune_in) == 2) // matrix cores truncate
        return ROUNDOFF * (32 + (double)depth / 2) * typical;
    if (GFXTUNE_DTYPE == GFXTUNE_F8) // and keep fewer bits for f8
        return 12 * 0x1p-13 * typical;
    return ROUNDOFF * (16 + 4 * root) * typical;
}

GFXTUNE_INLINE void expect_exactly(const gfxtune_reference_header *to, int64_t index, int dtype,
                                   double value) {
    to->expected[index] = rounded_to(dtype, value);
    to->allowed[index] = 0;
}

// Adds the rounding to the output's type. An error without bound allows anything that is written.
GFXTUNE_INLINE void expect_near(const gfxtune_reference_header *to, int64_t index, Bounded result) {
    double value = saturates(GFXTUNE_OUT) ? saturated(GFXTUNE_OUT, result.value) : result.value;
    double error = result.error + unit_roundoff(GFXTUNE_OUT) * (magnitude(value) + result.error) +
                   absolute_roundoff(GFXTUNE_OUT);
    to->expected[index] = value;
    to->allowed[index] = (float)(gfxtune_is_nan(error) ? infinity() : error);
}

#endif
