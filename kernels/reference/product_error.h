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

// Matrix cores keep only about 14 bits of a sum of 8-bit floats.
GFXTUNE_INLINE bool sums_are_narrow(void) {
    return format_of(GFXTUNE_DTYPE).bits <= 8;
}

// Relative to the typical size of a partial sum.
GFXTUNE_INLINE double relative_error(const gfxtune_reference_header *to, int64_t depth) {
    bool fits = to->init != GFXTUNE_INIT_DECIMAL && to->tolerance == 1;
    if (sums_are_narrow() && !(fits && has_whole_inputs(to)))
        return 12 * 0x1p-13;
    if (format_of(GFXTUNE_DTYPE).bits == 16 && !fits) // matrix cores truncate
        return ROUNDOFF * (32 + (double)depth / 2);
    return random_walk_error(depth);
}

// Matrix cores align a subnormal as they would the smallest normal.
GFXTUNE_INLINE double aligned_size(Line line) {
    return line.size == 0 ? 0 : larger_of(line.size, format_of(GFXTUNE_DTYPE).smallest_normal);
}

// The most that flushing can take from an element of the line.
GFXTUNE_INLINE double flushed_size(Line line) {
    return line.kind == SUBNORMAL_LINE && flushes_subnormals(GFXTUNE_DTYPE)
               ? format_of(GFXTUNE_DTYPE).smallest_normal
               : 0;
}

GFXTUNE_INLINE Sum judged_sum(const Reference *r, int64_t batch, int64_t row, int64_t column,
                              double value) {
    const gfxtune_reference_header *to = &r->header;
    Sum sum = {value, 0, true, true};
    if (is_integer_type(GFXTUNE_DTYPE))
        return sum;
    int64_t depth = sizes_of(&r->p).depth;
    bool transforms = may_transform(&r->p);
    double typical = GFXTUNE_SQRT((double)depth) / (has_whole_inputs(to) ? 1 : 3), flushed = 0;
    if (to->init == GFXTUNE_INIT_EDGE) {
        Line left = edge_line(r, LEFT, batch, row), right = edge_line(r, RIGHT, batch, column);
        flushed = 8 * typical * (flushed_size(left) * right.size + left.size * flushed_size(right));
        typical *= aligned_size(left) * aligned_size(right);
    }
    sum.error = to->tolerance *
                    (relative_error(to, depth) + (transforms ? transform_error(depth) : 0)) *
                    (typical + magnitude(value)) +
                flushed;
    if (has_whole_inputs(to)) // a missing term is an error of 1
        sum.error = smaller_of(sum.error, 0.25);
    sum.fits = to->init != GFXTUNE_INIT_DECIMAL && flushed == 0;
    sum.must_be_exact = sum.fits && FITTING_SUMS_ARE_EXACT && !transforms && to->tolerance == 1 &&
                        (has_whole_inputs(to) || !sums_are_narrow());
    return sum;
}

#endif
