// How far a correct result may land from the reference. docs/method.md gives the reasons.
#ifndef GFXTUNE_REFERENCE_TOLERANCE_H
#define GFXTUNE_REFERENCE_TOLERANCE_H

#include "bounded.h"

#include <gfxtune/kernel.h>

#if defined(__CUDA_ARCH__)
#define GFXTUNE_SQRT sqrt
#else
#define GFXTUNE_SQRT __builtin_sqrt
#endif

GFXTUNE_INLINE double read_exactly(const gfxtune_in *array, int64_t index) {
    return gfxtune_load_wide(array, index, GFXTUNE_DTYPE);
}

GFXTUNE_INLINE bool has_whole_inputs(const gfxtune_reference_header *to) {
    return to->init == GFXTUNE_INIT_INTEGER || to->init == GFXTUNE_INIT_ONES;
}

// The relative error of adding up `count` terms in any order, rounding each time.
GFXTUNE_INLINE double random_walk_error(int64_t count) {
    return ROUNDOFF * (16 + 4 * GFXTUNE_SQRT((double)count));
}

// The error of an activation's factor between 0 and 1. Only decimals judge its precision, since on
// exact sums even a fast tanh that is good enough in practice would stand out.
GFXTUNE_INLINE double activation_error_of(const gfxtune_reference_header *to) {
    return to->tolerance * (to->init == GFXTUNE_INIT_DECIMAL ? 32 * ROUNDOFF : 0x1p-9);
}

// A plain sum of inputs, as in pooling. Start it zeroed.
typedef struct {
    int64_t count;
    double sum, sum_of_magnitudes, largest, flushable;
    bool has_fine_term; // one that is no multiple of GFXTUNE_EDGE_UNIT
} Terms;

GFXTUNE_INLINE void add_term(Terms *terms, double value) {
    double units = smaller_of(magnitude(value) / GFXTUNE_EDGE_UNIT, 0x1p30);
    terms->count++;
    terms->sum += value;
    terms->sum_of_magnitudes += magnitude(value);
    terms->largest = larger_of(terms->largest, magnitude(value));
    terms->flushable += may_be_flushed(GFXTUNE_DTYPE, value) ? magnitude(value) : 0;
    terms->has_fine_term |= units != (int32_t)units;
}

// The terms' sum over a divisor. It has no error if no order of adding them up needs to round.
GFXTUNE_INLINE Bounded mean_of(const gfxtune_reference_header *to, Terms terms, double divisor) {
    double unit = is_integer_type(GFXTUNE_DTYPE) ? 1 : GFXTUNE_EDGE_UNIT;
    if (!terms.has_fine_term && terms.sum_of_magnitudes < 0x1p24 * unit &&
        is_power_of_two(divisor) && to->tolerance == 1)
        return exactly(terms.sum / divisor);
    double typical = GFXTUNE_SQRT((double)terms.count) * terms.largest + magnitude(terms.sum);
    double error = to->tolerance * random_walk_error(terms.count) * typical;
    if (has_whole_inputs(to))
        error = smaller_of(error, 0.25);
    return rounded(terms.sum / divisor, (error + terms.flushable) / divisor);
}

GFXTUNE_INLINE void expect_exactly(const gfxtune_reference_header *to, int64_t index, int dtype,
                                   double value) {
    to->expected[index] = rounded_to(dtype, value);
    to->allowed[index] = 0;
}

GFXTUNE_INLINE void expect_anything(const gfxtune_reference_header *to, int64_t index) {
    to->expected[index] = 0;
    to->allowed[index] = (float)infinity();
}

GFXTUNE_INLINE void expect_zero_or_unwritten(const gfxtune_reference_header *to, int64_t index) {
    to->expected[index] = 0;
    to->allowed[index] = gfxtune_bits_float(GFXTUNE_MAY_BE_UNWRITTEN);
}

// As the output's type holds a value. The overflow threshold stands for infinity.
GFXTUNE_COLD double as_output(double value) {
    double limit = overflow_threshold(GFXTUNE_OUT);
    return larger_of(-limit, smaller_of(limit, rounded_to(GFXTUNE_OUT, value)));
}

// Passes only what the two ends of the result's range round to, and what lies between them. That
// is often a single value, so that ties and saturation are judged.
GFXTUNE_COLD void expect_rounded(const gfxtune_reference_header *to, int64_t index,
                                 Bounded result) {
    double low = as_output(result.value - result.error), expected = as_output(result.value),
           high = as_output(result.value + result.error);
    double allowed = larger_of(high - expected, expected - low);
    bool on_edge_values = to->init == GFXTUNE_INIT_EDGE;
    double least = smaller_of(magnitude(result.value), smaller_of(magnitude(low), magnitude(high)));
    bool flushes = on_edge_values && flushes_subnormals(GFXTUNE_OUT) &&
                   least < format_of(GFXTUNE_OUT).smallest_normal;
    if (flushes)
        allowed = larger_of(allowed, magnitude(expected));
    // Some libraries give the largest finite value in place of infinity.
    allowed = larger_of(allowed, magnitude(expected) - format_of(GFXTUNE_OUT).largest);
    bool is_tie = on_edge_values && result.exact && !flushes && low < high &&
                  result.value == (low + high) / 2 && (expected == low || expected == high);
    // An allowance is kept as a float, and must not shrink on the way.
    float kept = allowed > 0 ? (float)(allowed * (1 + 0x1p-20) + 0x1p-126) : 0;
    to->expected[index] = is_tie ? result.value : expected;
    to->allowed[index] = is_tie ? -kept : kept;
}

// Adds the rounding to the output's type. On decimals the reference stays unrounded, since the
// distance from it is stored as the instance's error.
GFXTUNE_INLINE void expect_near(const gfxtune_reference_header *to, int64_t index, Bounded result) {
    if (!(result.error < infinity())) {
        expect_anything(to, index);
    } else if (to->init != GFXTUNE_INIT_DECIMAL) {
        expect_rounded(to, index, result);
    } else {
        double value =
            format_of(GFXTUNE_OUT).saturates ? saturated(GFXTUNE_OUT, result.value) : result.value;
        to->expected[index] = value;
        to->allowed[index] =
            (float)(result.error + unit_roundoff(GFXTUNE_OUT) * (magnitude(value) + result.error) +
                    absolute_roundoff(GFXTUNE_OUT));
    }
}

#endif
