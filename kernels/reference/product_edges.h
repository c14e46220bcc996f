// The edge values of a product's factors. A line is a row of A or a column of B; in a convolution,
// an image or a channel. Each line holds small whole numbers times its own power of two. So the
// lines cover the type's range, while every partial sum is exact in a float: ties in rounding
// occur, and any sum that was kept in a narrower type shows.
#ifndef GFXTUNE_REFERENCE_PRODUCT_EDGES_H
#define GFXTUNE_REFERENCE_PRODUCT_EDGES_H

#include "factors.h"

// Lines take these kinds in turn. Those past the named ones have a random exponent.
enum {
    PLAIN_LINE,
    LARGE_LINE,
    ZERO_LINE,
    SMALL_LINE,
    SUBNORMAL_LINE,
    SPARSE_LINE,
    LINE_KINDS = 11
};

typedef struct {
    int kind;
    int bits;    // of each whole number
    double size; // a power of two, which no element exceeds
} Line;

GFXTUNE_COLD int64_t line_count(const Arguments *p, int side) {
    Sizes sizes = sizes_of(p);
    return 1 + (side == LEFT ? left_line(p, sizes.batch - 1, sizes.rows - 1)
                             : right_line(p, sizes.batch - 1, sizes.columns - 1));
}

// Few enough that a partial sum of this depth stays below 2^24 units, at 64 standard deviations.
GFXTUNE_INLINE int most_bits(Format format, int64_t depth) {
    int depth_bits = (int)(gfxtune_float_bits((float)depth) >> 23) - 126;
    return format.precision ? (int)gfxtune_min(format.precision, (40 - depth_bits) / 4)
                            : format.bits - 1;
}

// A kernel that is allowed to keep its sums in f16 must not be driven to overflow them.
GFXTUNE_INLINE int largest_exponent(const gfxtune_reference_header *to) {
    bool has_f16 = GFXTUNE_DTYPE == GFXTUNE_F16 || GFXTUNE_OUT == GFXTUNE_F16;
    return has_f16 && to->tolerance > 1 ? 2 : 20;
}

GFXTUNE_COLD Line edge_line(const Reference *r, int side, int64_t batch, int64_t position) {
    const Arguments *p = &r->p;
    const gfxtune_reference_header *to = &r->header;
    int dtype = FACTOR_DTYPE(side);
    Format format = format_of(dtype);
    int64_t number = side == LEFT ? left_line(p, batch, position) : right_line(p, batch, position);
    uint32_t turn =
        (uint32_t)(to->factors_overlap ? to->round : number + to->round * line_count(p, side)) +
        side;
    int most = most_bits(format, sizes_of(p).depth), kind = (int)(turn % LINE_KINDS);
    Line line = {kind, kind == PLAIN_LINE ? (most + 1) / 2 : most - (int)((turn + most - 1) % most),
                 0};
    line.bits = kind == LARGE_LINE ? most : line.bits;
    if (kind == ZERO_LINE)
        return line;
    if (format.precision == 0) {
        line.size = power_of_two(line.bits);
    } else if (kind == SUBNORMAL_LINE && !flushes_subnormals(dtype)) {
        line.bits = (int)gfxtune_min(most, format.precision - 1);
        line.size = format.smallest_normal;
    } else {
        int exponent = (int)(scrambled(to->seed + 2 * (uint64_t)turn + side) % 9) - 6;
        exponent = kind == PLAIN_LINE ? 1 : exponent;
        exponent = kind == LARGE_LINE ? largest_exponent(to) : exponent;
        exponent = kind == SMALL_LINE ? -largest_exponent(to) : exponent;
        line.size = larger_of(smaller_of(power_of_two(exponent), past_largest(dtype)),
                              least_kept(dtype) * power_of_two(line.bits));
    }
    return line;
}

// It depends on the element's place alone, so writing one twice, as where windows overlap, is safe.
GFXTUNE_COLD double edge_value(int dtype, uint64_t seed, Line line, int64_t offset) {
    enum { ZERO_RUN = 32 };
    uint64_t dice = scrambled(seed + (uint64_t)offset);
    double sign = dice % 2 ? -1 : 1, steps = power_of_two(line.bits);
    if (line.kind == LARGE_LINE && is_integer_type(dtype))
        return sign * line.size;
    // Where they may be flushed, subnormals are few, because a CPU takes far longer over each.
    if (line.kind == SUBNORMAL_LINE && flushes_subnormals(dtype) && (dice >> 4) % 32 == 0)
        return sign * format_of(dtype).smallest_normal * (double)(1 + (dice >> 9) % 7) / 8;
    bool in_zero_run =
        line.kind == SPARSE_LINE && scrambled(seed - (uint64_t)offset / ZERO_RUN) % 2;
    if (in_zero_run || (dice >> 1) % 8 == 0)
        return sign * 0;
    return sign * (double)(dice >> (64 - line.bits)) * (line.size / steps);
}

GFXTUNE_COLD void fill_edge_values(const Reference *r, int side, bool k_fastest) {
    enum { STRETCH = GFXTUNE_GPU ? 4 : 256 }; // of k, for one thread; whole bytes
    Sizes sizes = sizes_of(&r->p);
    int64_t positions = position_count(sizes, side),
            stretches = gfxtune_ceil_div(sizes.depth, STRETCH);
    uint64_t seed = scrambled(r->header.seed + side);
    GFXTUNE_EACH (i, sizes.batch * positions * stretches) {
        int64_t batch = i / (positions * stretches), within = i - batch * positions * stretches;
        int64_t position = k_fastest ? within / stretches : within % positions,
                first = (k_fastest ? within % stretches : within / positions) * STRETCH;
        Line line = edge_line(r, side, batch, position);
        for (int64_t k = first; k < gfxtune_min(first + STRETCH, sizes.depth); k++) {
            int64_t offset = factor_offset(&r->p, side, batch, position, k);
            if (offset >= 0)
                gfxtune_store_wide(factor_data(&r->p, side), offset, FACTOR_DTYPE(side),
                                   edge_value(FACTOR_DTYPE(side), seed, line, offset));
        }
    }
}

#endif
