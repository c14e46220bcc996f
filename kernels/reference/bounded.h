// A value in f64, and how far from it correct arithmetic in the kernel's own precision may land.
// These give the epilogue's tree its meaning in the reference.
#ifndef GFXTUNE_REFERENCE_BOUNDED_H
#define GFXTUNE_REFERENCE_BOUNDED_H

#include "parallel.h"
#include "precision.h"

#include <gfxtune/activations.h>

// The type in which a kernel adds up, scales and applies the epilogue.
#define WORKING_DTYPE (GFXTUNE_DTYPE == GFXTUNE_F64 ? GFXTUNE_F64 : GFXTUNE_F32)
#define ROUNDOFF unit_roundoff(WORKING_DTYPE)

// The nodes of the tree. Where it is expanded, `activation_error` must be in scope.
#define BOUNDED(name) BOUNDED_##name
#define BOUNDED_number bounded_number
#define BOUNDED_negate bounded_negate
#define BOUNDED_add bounded_add
#define BOUNDED_subtract bounded_subtract
#define BOUNDED_multiply bounded_multiply
#define BOUNDED_divide bounded_divide
#define BOUNDED_max bounded_max
#define BOUNDED_min bounded_min
#define BOUNDED_relu bounded_relu
#define BOUNDED_gelu(x) bounded_gelu(x, activation_error)
#define BOUNDED_gelu_tanh(x) bounded_gelu_tanh(x, activation_error)
#define BOUNDED_silu(x) bounded_silu(x, activation_error)
#define BOUNDED_sigmoid(x) bounded_sigmoid(x, activation_error)
#define BOUNDED_tanh(x) bounded_tanh(x, activation_error)

typedef struct {
    double value, error;
    bool exact; // no step so far needs to round, so a kernel whose sums are exact has this value
} Bounded;

GFXTUNE_INLINE Bounded exactly(double value) {
    Bounded result = {value, 0, true};
    return result;
}

// Adds two roundings: the kernel's, and for f64 the reference's own. Near an overflow of the
// working type anything may happen. 0 times an error without bound is still without bound.
GFXTUNE_INLINE Bounded rounded(double value, double error) {
    Format format = format_of(WORKING_DTYPE);
    error += 2 * ROUNDOFF * (magnitude(value) + error) + format.smallest_normal;
    Bounded result = {value, magnitude(value) + error < format.largest ? error : infinity(), false};
    return result;
}

// The result of a step that rounds only if the working type cannot hold it.
GFXTUNE_INLINE Bounded computed(double value, double error, bool from_exact) {
    Bounded result = rounded(value, error);
    result.exact = from_exact && rounded_to(WORKING_DTYPE, value) == value;
    return result;
}

GFXTUNE_INLINE Bounded bounded_number(double value) {
    return computed(value, 0, true);
}

GFXTUNE_INLINE Bounded bounded_input(const void *array, int64_t index, int dtype) {
    double value = gfxtune_load_wide(array, index, dtype);
    return may_be_flushed(dtype, value) ? rounded(value, magnitude(value)) : bounded_number(value);
}

GFXTUNE_INLINE Bounded bounded_negate(Bounded x) {
    x.value = -x.value;
    return x;
}

GFXTUNE_INLINE Bounded bounded_add(Bounded x, Bounded y) {
    return computed(x.value + y.value, x.error + y.error, x.exact && y.exact);
}

GFXTUNE_INLINE Bounded bounded_subtract(Bounded x, Bounded y) {
    return bounded_add(x, bounded_negate(y));
}

GFXTUNE_INLINE Bounded bounded_multiply(Bounded x, Bounded y) {
    return computed(x.value * y.value,
                    magnitude(x.value) * y.error + (magnitude(y.value) + y.error) * x.error,
                    x.exact && y.exact);
}

// A divisor that may be 0 allows any result. A kernel may multiply by the reciprocal.
GFXTUNE_INLINE Bounded bounded_divide(Bounded x, Bounded y) {
    double least = magnitude(y.value) - y.error, quotient = x.value / y.value;
    return least > 0 ? computed(quotient, (x.error + magnitude(quotient) * y.error) / least,
                                x.exact && y.exact && is_power_of_two(y.value))
                     : rounded(0, infinity());
}

GFXTUNE_INLINE Bounded bounded_max(Bounded x, Bounded y) {
    Bounded larger = x.value > y.value ? x : y, smaller = x.value > y.value ? y : x;
    double reach = smaller.value + smaller.error - larger.value;
    larger.error = reach <= larger.error ? larger.error : reach;
    return larger;
}

GFXTUNE_INLINE Bounded bounded_min(Bounded x, Bounded y) {
    return bounded_negate(bounded_max(bounded_negate(x), bounded_negate(y)));
}

GFXTUNE_INLINE Bounded bounded_relu(Bounded x) {
    return bounded_max(x, bounded_number(0));
}

// An error passes through at the function's steepest slope. Each function is a factor between 0
// and 1, which may be off by `own_error`, times `scale`.
GFXTUNE_INLINE Bounded activated(double value, double slope, Bounded x, double own_error,
                                 double scale) {
    return rounded(value, slope * x.error + own_error * magnitude(scale));
}

GFXTUNE_INLINE Bounded bounded_gelu(Bounded x, double own_error) {
    return activated(gfxtune_gelu_double(x.value), 1.13, x, own_error, x.value);
}

GFXTUNE_INLINE Bounded bounded_gelu_tanh(Bounded x, double own_error) {
    return activated(gfxtune_gelu_tanh_double(x.value), 1.13, x, own_error, x.value);
}

GFXTUNE_INLINE Bounded bounded_silu(Bounded x, double own_error) {
    return activated(gfxtune_silu_double(x.value), 1.1, x, own_error, x.value);
}

GFXTUNE_INLINE Bounded bounded_sigmoid(Bounded x, double own_error) {
    return activated(gfxtune_sigmoid_double(x.value), 0.25, x, own_error, 1);
}

GFXTUNE_INLINE Bounded bounded_tanh(Bounded x, double own_error) {
    return activated(gfxtune_tanh_double(x.value), 1, x, own_error, 1);
}

#endif
