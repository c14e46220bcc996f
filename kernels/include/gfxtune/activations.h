// The exponential and what is made of it, in float and in double. Bare clang has no maths library
// for AMD GPUs, so every target uses these.
#ifndef GFXTUNE_ACTIVATIONS_H
#define GFXTUNE_ACTIVATIONS_H

#include <gfxtune/convert.h>

GFXTUNE_INLINE float gfxtune_exp_float(float x) {
#ifdef __CUDA_ARCH__
    return ptx::exp2(x * 1.44269504F);
#else
    return __builtin_exp2f(x * 1.44269504F);
#endif
}

GFXTUNE_INLINE double gfxtune_exp_double(double x) {
    if (!(x > -708 && x < 709))
        return x < 0 ? 0 : x * 0x1p1023;
    double twos = x * 1.4426950408889634 + 0x1.8p52 - 0x1.8p52;
    // ln 2 in two parts, so that the first product is exact.
    double rest = x - twos * 0x1.62e42feep-1 - twos * 0x1.a39ef35793c76p-33, series = 1;
    GFXTUNE_UNROLL
    for (int term = 13; term > 0; term--)
        series = 1 + series * rest * (1.0 / term);
    union {
        uint64_t bits;
        double value;
    } scale = {(uint64_t)((int64_t)twos + 1023) << 52};
    return series * scale.value;
}

// Good to the last place but one, and a tenth of the work of a division.
GFXTUNE_INLINE float gfxtune_reciprocal_float(float x) {
#ifdef __CUDA_ARCH__
    return ptx::reciprocal(x);
#else
    return 1 / x;
#endif
}

GFXTUNE_INLINE double gfxtune_reciprocal_double(double x) {
    return 1 / x;
}

// The share of a standard normal distribution below x. Abramowitz and Stegun, formula 7.1.26.
GFXTUNE_INLINE float gfxtune_normal_float(float x) {
    float t = gfxtune_reciprocal_float(1 + 0.3275911F * 0.70710678F * (x < 0 ? -x : x));
    float series = 0.254829592F + t * (-0.284496736F +
                                       t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F)));
    float tail = 0.5F * t * series * gfxtune_exp_float(-0.5F * x * x);
    return x < 0 ? tail : 1 - tail;
}

// The same by x + x^3 / 3 + x^5 / (3 * 5) + ..., whose terms never cancel.
GFXTUNE_INLINE double gfxtune_normal_double(double x) {
    if (x * x > 72)
        return x < 0 ? 0 : 1;
    double term = x, series = x;
    for (int odd = 3; term * term > 0x1p-112 * series * series; odd += 2) {
        term *= x * x / odd;
        series += term;
    }
    return 0.5 + 0.3989422804014327 * series * gfxtune_exp_double(-0.5 * x * x);
}

// gfxtune_sigmoid_float, gfxtune_sigmoid_double, and so on. Near 0, tanh takes its Taylor series.
#define GFXTUNE_DEFINE_ACTIVATIONS(T, near_zero)                                                   \
    GFXTUNE_INLINE T gfxtune_sigmoid_##T(T x) {                                                    \
        return gfxtune_reciprocal_##T(1 + gfxtune_exp_##T(-x));                                    \
    }                                                                                              \
    GFXTUNE_INLINE T gfxtune_silu_##T(T x) {                                                       \
        return x * gfxtune_sigmoid_##T(x);                                                         \
    }                                                                                              \
    GFXTUNE_INLINE T gfxtune_gelu_##T(T x) {                                                       \
        return x * gfxtune_normal_##T(x);                                                          \
    }                                                                                              \
    GFXTUNE_INLINE T gfxtune_gelu_tanh_##T(T x) {                                                  \
        return x * gfxtune_sigmoid_##T((T)1.5957691216057308 * x * (1 + (T)0.044715 * x * x));     \
    }                                                                                              \
    GFXTUNE_INLINE T gfxtune_tanh_##T(T x) {                                                       \
        T s = x * x;                                                                               \
        T series = 1 - s * ((T)(1. / 3) -                                                          \
                            s * ((T)(2. / 15) - s * ((T)(17. / 315) - s * (T)(62. / 2835))));      \
        return s < (near_zero) * (near_zero) ? x * series : 2 * gfxtune_sigmoid_##T(2 * x) - 1;    \
    }

GFXTUNE_DEFINE_ACTIVATIONS(float, 0.25F)
GFXTUNE_DEFINE_ACTIVATIONS(double, 0.03125)

#endif
