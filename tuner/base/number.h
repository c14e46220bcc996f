// Decimal numbers in and out, and small integer arithmetic.
#ifndef GFXTUNE_BASE_NUMBER_H
#define GFXTUNE_BASE_NUMBER_H

#include "base/text.h"

#include <stdint.h>

// Decimal only, so 010 is ten. 4096.0 is whole and is taken.
bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, Error *error);
// Decimal and finite.
bool parse_real(const char *text, double *value, Error *error);
// The shortest text that reads back as the same double.
void text_add_real(Text *text, double value);

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return larger(least, smaller(value, most));
}

static inline int64_t ceil_div(int64_t value, int64_t divisor) {
    return value / divisor + (value % divisor > 0);
}

static inline int64_t round_up(int64_t value, int64_t multiple) {
    return ceil_div(value, multiple) * multiple;
}

#endif
