// How far a correct sum of products may be off. docs/method.md has the table and the reasons.
#ifndef GFXTUNE_REFERENCE_PRODUCT_ERROR_H
#define GFXTUNE_REFERENCE_PRODUCT_ERROR_H

#include "product_inputs.h"

// Sums that fit a float have been seen to be exact on CPUs and on NVIDIA's matrix cores. On other
// hardware they are judged by the size of their error.
#ifdef __AMDGCN__
#define FITTING_SUMS_ARE_EXACT 0
#else
#define FITTING_SUMS_ARE_EXACT 1
#endif

// Winograd's F(4x4, 3x3) in f32 reaches under half of this. The cap keeps tf32 from passing.
GFXTUNE_INLINE double transform_error(int64_t depth) {
    return ROUNDOFF * smaller_of(768 + 24 * GFXTUNE_SQRT((double)depth), 4096);
}

// Matrix cores keep only about 14 bits of a sum of floats of 8 bits or fewer.
GFXTUNE_INLINE bool sums_are_narrow(void) {
    return format_of(GFXTUNE_DTYPE).bits <= 8 &&
           !(is_integer_type(FACTOR_DTYPE(LEFT)) && is_integer_type(FACTOR_DTYPE(RIGHT)));
}

// The error of adding up, relative to the typical size of a partial sum.
GFXTUNE_INLINE double relative_error(const gfxtune_reference_header *to, int64_t depth) {
    bool fits = to->init != GFXTUNE_INIT_DECIMAL && to->tolerance == 1;
    if (sums_are_narrow() && !(fits && has_whole_inputs(to)))
        return 12 * 0x1p-13;
    if (format_of(GFXTUNE_DTYPE).bits == 16 && !fits) // matrix cores truncate
        return ROUNDOFF * (32 + (double)depth / 2);
    return random_walk_error(depth);
}

// What the tolerance needs to know about the elements of a line, after scaling.
typedef struct {
    double size;    // they are spread evenly up to about this
    double flushed; // the most that flushing a subnormal can take from one
    bool rounds;    // when it is widened to the type of A
} Spread;

GFXTUNE_INLINE Spread decimal_spread(int side) {
    int dtype = FACTOR_DTYPE(side);
    bool takes_all_codes = is_integer_type(dtype) || format_of(dtype).bits == 4;
    double size = takes_all_codes ? format_of(dtype).largest : 1;
    Spread spread = {size * (side == RIGHT && HAS_ZERO_POINTS ? 2 : 1) * decimal_scale_bound(side),
                     0, may_be_widened(side) && format_of(SCALE_DTYPE(side)).precision > 1};
    // A power of two changes no digit, but the element may have too many.
    int digits = is_integer_type(dtype) ? format_of(dtype).bits : format_of(dtype).precision;
    spread.rounds |= may_be_widened(side) && digits > format_of(GFXTUNE_DTYPE).precision;
    return spread;
}

GFXTUNE_INLINE Spread edge_spread(const Reference *r, int side, int64_t batch, int64_t position) {
    int dtype = FACTOR_DTYPE(side);
    Line line = edge_line(r, side, batch, position);
    double scale = edge_scale_bound(r, side, batch, position),
           normal = format_of(dtype).smallest_normal;
    // Matrix cores align a subnormal as they would the smallest normal.
    Spread spread = {line.size == 0 ? 0 : larger_of(line.size, normal) * scale, 0, false};
    if (side == RIGHT && HAS_ZERO_POINTS) {
        spread.size += past_largest(dtype) * scale;
        line.bits = format_of(dtype).bits;
    }
    if (line.kind == SUBNORMAL_LINE && flushes_subnormals(dtype))
        spread.flushed = normal * scale;
    if (may_be_widened(side) &&
        line.size * scale < 4 * least_kept(GFXTUNE_DTYPE) * power_of_two(line.bits))
        spread.flushed += least_kept(GFXTUNE_DTYPE);
    spread.rounds = may_be_widened(side) && line.bits > format_of(GFXTUNE_DTYPE).precision;
    return spread;
}

GFXTUNE_INLINE Spread spread_of(const Reference *r, int side, int64_t batch, int64_t position) {
    if (r->header.init == GFXTUNE_INIT_EDGE)
        return edge_spread(r, side, batch, position);
    Spread whole = {IS_SCALED(side) ? 2 * 1.75 : 1.75, 0,
                    false}; // as large on average as +1 and -1
    return has_whole_inputs(&r->header) ? whole : decimal_spread(side);
}

GFXTUNE_INLINE Sum judged_sum(const Reference *r, int64_t batch, int64_t row, int64_t column,
                              double value) {
    const gfxtune_reference_header *to = &r->header;
    Sum sum = {value, 0, true, true};
    if (is_integer_type(FACTOR_DTYPE(LEFT)) && is_integer_type(FACTOR_DTYPE(RIGHT)) &&
        !IS_SCALED(LEFT) && !IS_SCALED(RIGHT))
        return sum;
    int64_t depth = sizes_of(&r->p).depth;
    bool transforms = may_transform(&r->p);
    Spread left = spread_of(r, LEFT, batch, row), right = spread_of(r, RIGHT, batch, column);
    double terms = GFXTUNE_SQRT((double)depth) / 3, typical = terms * left.size * right.size;
    double relative = relative_error(to, depth) + (transforms ? transform_error(depth) : 0);
    double widening = (left.rounds + right.rounds) * unit_roundoff(GFXTUNE_DTYPE) *
                      (3 * typical + magnitude(value));
    double flushed = 8 * terms * (left.flushed * right.size + left.size * right.flushed);
    sum.error = to->tolerance * (relative * (typical + magnitude(value)) + widening) + flushed;
    if (has_whole_inputs(to)) // a missing term is an error of 1
        sum.error = smaller_of(sum.error, 0.25);
    sum.start_error = to->tolerance * random_walk_error(depth);
    sum.fits = to->init != GFXTUNE_INIT_DECIMAL && widening + flushed == 0;
    sum.must_be_exact = sum.fits && FITTING_SUMS_ARE_EXACT && !transforms && to->tolerance == 1 &&
                        (has_whole_inputs(to) || !(sums_are_narrow() || QUANTIZED));
    return sum;
}

#endif
