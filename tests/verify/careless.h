// Careless ways to read and write an element, for kernels with a planted fault. $FAULT names the
// fault when the kernel runs, so that one build serves them all.
#ifndef GFXTUNE_TESTS_CARELESS_H
#define GFXTUNE_TESTS_CARELESS_H

#ifndef __clang__
#pragma GCC optimize("O1") // these run for less time than they take to compile
#endif

#include <gfxtune/kernel.h>

#include <stdlib.h>
#include <string.h>

// Each use looks the name up once.
#define HAS(name)                                                                                  \
    __extension__({                                                                                \
        static int known = -1;                                                                     \
        known >= 0 ? known : (known = is_planted(name));                                           \
    })

static bool is_planted(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static inline float size_of(float value) {
    return value < 0 ? -value : value;
}

static inline float with_sign_of(float value, float size) {
    return gfxtune_bits_float(gfxtune_float_bits(size) | (gfxtune_float_bits(value) & 0x80000000));
}

static inline float through_f16(float value) {
    return gfxtune_f16_to_float(gfxtune_f16_from_float(value));
}

// An input as a faulty decoder, or a correct one that flushes, would give it.
static inline float misread(float value) {
    float size = size_of(value), normal = 0x1p-126F;
    normal = GFXTUNE_DTYPE == GFXTUNE_F16 ? 0x1p-14F : normal;
    normal = GFXTUNE_DTYPE == GFXTUNE_F8 ? 0x1p-6F : normal;
    // Shifting and rebiasing gives every code the hidden bit.
    if (size < normal && (size == 0 ? HAS("misreads_zero") : HAS("misreads_subnormals")))
        return with_sign_of(value, (normal + size) / 2);
    if (size < normal && HAS("flushes_subnormals"))
        return 0;
    if (size >= 256 && HAS("takes_top_exponent_for_infinity"))
        return value * __builtin_inff();
    if (HAS("reads_through_bf16"))
        return gfxtune_bf16_to_float(gfxtune_bf16_from_float(value));
    return HAS("reads_through_f16") ? through_f16(value) : value;
}

// Nudges a tie, so that rounding it to the output's type goes the faulty way.
static inline float misrounded(float value) {
    float nudge = size_of(value) * 0x1p-20F;
    if (HAS("rounds_ties_away"))
        return value + with_sign_of(value, nudge);
    return HAS("rounds_ties_up") ? value + nudge : value;
}

#endif
