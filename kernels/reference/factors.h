// The two factors of a product, as product.h's operations define one: where their elements are, and
// what they stand for once zero points and scales are applied.
#ifndef GFXTUNE_REFERENCE_FACTORS_H
#define GFXTUNE_REFERENCE_FACTORS_H

#include "outcome.h"

// An operation that can be quantized defines all this by including quantization.h.
#ifndef QUANTIZED
#define QUANTIZED 0
#define HAS_ZERO_POINTS 0
#define FACTOR_DTYPE(side) BY_SIDE(side, GFXTUNE_DTYPE, GFXTUNE_DTYPE)
#define SCALE_DTYPE(side) BY_SIDE(side, GFXTUNE_F32, GFXTUNE_F32)
#define IS_SCALED(side) BY_SIDE(side, 0, 0)
#endif

GFXTUNE_INLINE int64_t factor_offset(const Arguments *p, int side, int64_t batch, int64_t position,
                                     int64_t k) {
    return side == LEFT ? left_offset(p, batch, position, k) : right_offset(p, batch, position, k);
}

GFXTUNE_INLINE void *factor_data(const Arguments *p, int side) {
    return side == LEFT ? (void *)p->a : (void *)p->b;
}

GFXTUNE_INLINE int64_t position_count(Sizes sizes, int side) {
    return side == LEFT ? sizes.rows : sizes.columns;
}

// A kernel may multiply such a factor by its scales, and round it once to the type of A.
GFXTUNE_INLINE bool may_be_widened(int side) {
    int bits = format_of(GFXTUNE_DTYPE).bits;
    return IS_SCALED(side) && !is_integer_type(GFXTUNE_DTYPE) &&
           (bits == 16 || format_of(FACTOR_DTYPE(side)).bits < bits);
}

#if QUANTIZED
typedef double Fetched;

GFXTUNE_INLINE Fetched fetch_element(const Arguments *p, int side, int64_t batch, int64_t position,
                                     int64_t k) {
    int64_t offset = factor_offset(p, side, batch, position, k);
    if (offset < 0)
        return 0;
    double value = gfxtune_load_wide(factor_data(p, side), offset, FACTOR_DTYPE(side));
    if (!IS_SCALED(side))
        return value;
    int64_t place = scale_offset(p, side, batch, position, k);
    if (side == RIGHT && HAS_ZERO_POINTS)
        value -= zero_points_of(p)[place];
    return value * gfxtune_load_wide(scales_of(p, side), place, SCALE_DTYPE(side));
}

GFXTUNE_INLINE double value_of(Fetched element) {
    return element;
}
#else
// Still in its own type, in which all zero bits are 0, so that a GPU need not wait for the load.
typedef gfxtune_in Fetched;

GFXTUNE_INLINE Fetched fetch_element(const Arguments *p, int side, int64_t batch, int64_t position,
                                     int64_t k) {
    int64_t offset = factor_offset(p, side, batch, position, k);
    return offset < 0 ? 0 : ((const gfxtune_in *)factor_data(p, side))[offset];
}

GFXTUNE_INLINE double value_of(Fetched element) {
    return read_exactly(&element, 0);
}
#endif

#endif
