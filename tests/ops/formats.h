// The narrow floating-point formats, from their definitions and with none of the kernels' code.
#ifndef GFXTUNE_TESTS_OPS_FORMATS_H
#define GFXTUNE_TESTS_OPS_FORMATS_H

#include <math.h>

typedef struct {
    int exponent_bits, fraction_bits, bias;
    int largest; // the code of the largest finite value
} Format;

static const Format f16_format = {5, 10, 15, 0x7bff}, bf16_format = {8, 7, 127, 0x7f7f},
                    ocp_format = {4, 3, 7, 0x7e}, fnuz_format = {4, 3, 8, 0x7f};

static inline int sign_bit(Format format) {
    return 1 << (format.exponent_bits + format.fraction_bits);
}

// Takes every code for a finite number.
static inline double decode(Format format, int code) {
    int exponent = (code & (sign_bit(format) - 1)) >> format.fraction_bits;
    double fraction = ldexp(code % (1 << format.fraction_bits), -format.fraction_bits);
    double size =
        exponent ? ldexp(1 + fraction, exponent - format.bias) : ldexp(fraction, 1 - format.bias);
    return code & sign_bit(format) ? -size : size;
}

#endif
