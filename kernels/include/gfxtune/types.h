// The element types. The tuner and the kernels read this one table, so a new type is a number, a
// row, and its conversions in <gfxtune/convert.h>.
#ifndef GFXTUNE_TYPES_H
#define GFXTUNE_TYPES_H

// Exported tables carry these numbers, so none may change.
#define GFXTUNE_F64 1
#define GFXTUNE_F32 2
#define GFXTUNE_F16 3
#define GFXTUNE_BF16 4
#define GFXTUNE_F8 5
#define GFXTUNE_I8 6
#define GFXTUNE_I32 7
#define GFXTUNE_F4 8
#define GFXTUNE_BF8 9
#define GFXTUNE_I4 10
#define GFXTUNE_E8M0 11

// `precision` counts the bits of a significand, and is 0 for an integer. `least` is the least
// normal value, and `most` the largest finite one; gfx942's f8 and bf8 go an octave lower, and its
// f8 stops at 240. `poison` marks unwritten output: a signalling NaN if there is one, so that even
// `x += 0` leaves a trace.
// clang-format off
#define GFXTUNE_TYPES(ROW) \
    /*  number        name  storage   bits precision least      most                    saturates poison */ \
    ROW(GFXTUNE_F64,  f64,  double,   64,  53,       0x1p-1022, 0x1.fffffffffffffp1023, 0,        0x7ff5a5a5a5a5a5a5) \
    ROW(GFXTUNE_F32,  f32,  float,    32,  24,       0x1p-126,  0x1.fffffep127,         0,        0x7fa5a5a5) \
    ROW(GFXTUNE_F16,  f16,  uint16_t, 16,  11,       0x1p-14,   65504,                  0,        0x7da5) \
    ROW(GFXTUNE_BF16, bf16, uint16_t, 16,  8,        0x1p-126,  0x1.fep127,             0,        0x7fa5) \
    ROW(GFXTUNE_F8,   f8,   uint8_t,  8,   4,        0x1p-6,    448,                    1,        0xff) \
    ROW(GFXTUNE_I8,   i8,   int8_t,   8,   0,        1,         127,                    1,        0x5a) \
    ROW(GFXTUNE_I32,  i32,  int32_t,  32,  0,        1,         2147483647,             1,        0x7fa5a5a5) \
    ROW(GFXTUNE_F4,   f4,   uint8_t,  4,   2,        1,         6,                      1,        0x77) \
    ROW(GFXTUNE_BF8,  bf8,  uint8_t,  8,   3,        0x1p-14,   57344,                  1,        0xff) \
    ROW(GFXTUNE_I4,   i4,   uint8_t,  4,   0,        1,         7,                      1,        0x77) \
    ROW(GFXTUNE_E8M0, e8m0, uint8_t,  8,   1,        0x1p-127,  0x1p127,                1,        0xff)
// clang-format on

// A type's size as a constant that `#if` can test too. The table is folded into one number, with
// a hexadecimal digit for each type.
#define GFXTUNE_BITS_DIGIT(number, name, storage, bits, ...) | ((bits) / 4 - 1ULL) << 4 * (number)
#define GFXTUNE_BITS(dtype) (4 * (((0 GFXTUNE_TYPES(GFXTUNE_BITS_DIGIT)) >> 4 * (dtype) & 15) + 1))

#endif
