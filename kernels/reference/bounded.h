// A value in f64, and how far from it correct arithmetic in the kernel's own precision may land.
// These give the epilogue's tree its meaning in the reference.
#ifndef GFXTUNE_REFERENCE_BOUNDED_H
#define GFXTUNE_REFERENCE_BOUNDED_H

#include "parallel.h"
#include "precision.h"

#include <gfxtune/activations.h>

#define ROUNDOFF (GFXTUNE_DTYPE == GFXTUNE_F64 ? 0x1p-53 : 0x1p-24)
#define BOUNDED(name) bounded_##name

typedef struct {
    double value, error;
} Bounded;

// Two roundings: the kernel's, and for f64 the reference's own. 0 times an error without bound is
// still without bound.
GFXTUNE_INLINE Bounded rounded(double value, double error) {
    error += 2 * ROUNDOFF * (magnitude(value) + error);
    Bounded result = {value, gfxtune_is_nan(error) ? infinity() : error};
    return result;
}

GFXTUNE_INLINE Bounded bounded_number(double value) {
    return rounded(value, 0);
}

GFXTUNE_INLINE Bounded bounded_negate(Bounded x) {
    x.value = -x.value;
    return x;
}

GFXTUNE_INLINE Bounded bounded_add(Bounded x, Bounded y) {
    return rounded(x.value + y.value, x.error + y.error);
}

GFXTUNE_INLINE Bounded bounded_subtract(Bounded x, Bounded y) {
    return bounded_add(x, bounded_negate(y));
}

GFXTUNE_INLINE Bounded bounded_multiply(Bounded x, Bounded y) {
    return rounded(x.value * y.value,
                   magnitude(x.value) * y.error + (magnitude(y.value) + y.error) * x.error);
}

// A divisor that may be 0 allows any result.
GFXTUNE_INLINE Bounded bounded_divide(Bounded x, Bounded y) {
    double least = magnitude(y.value) - y.error, quotient = x.value / y.value;
    return least > 0 ? rounded(quotient, (x.error + magnitude(quotient) * y.error) / least)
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

// An error passes through at the function's steepest slope. Each is made of a factor between 0 and
// 1 whose own error is absolute, times `scale`.
GFXTUNE_INLINE Bounded activated(double value, double slope, double error, double scale) {
    return rounded(value, slope * error + 32 * ROUNDOFF * magnitude(scale));
}

GFXTUNE_INLINE Bounded bounded_gelu(Bounded x) {
    return activated(gfxtune_gelu_double(x.value), 1.13, x.error, x.value);
}

GFXTUNE_INLINE Bounded bounded_gelu_tanh(Bounded x) {
    return activated(gfxtune_gelu_tanh_double(x.value), 1.13, x.error, x.value);
}

GFXTUNE_INLINE Bounded bounded_silu(Bounded x) {
    return activated(gfxtune_silu_double(x.value), 1.1, x.error, x.value);
}

GFXTUNE_INLINE Bounded bounded_sigmoid(Bounded x) {
    return activated(gfxtune_sigmoid_double(x.value), 0.25, x.error, 1);
}

GFXTUNE_INLINE Bounded bounded_tanh(Bounded x) {
    return activated(gfxtune_tanh_double(x.value), 1, x.error, 1);
}

#endif
