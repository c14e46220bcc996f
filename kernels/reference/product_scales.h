// The scales and zero points of a quantized product, for each pass.
//
//   integers   A scale is 1 or 2, and constant along k, so that paired terms still cancel. Zero
//              points are added to B.
//   decimals   Scales have full mantissas, and alternate between high and low along both axes, so
//              that taking a neighbour's is a large error.
//   edges      Scales are powers of two or 0. Sums are exact, so one wrong block shows at any k.
#ifndef GFXTUNE_REFERENCE_PRODUCT_SCALES_H
#define GFXTUNE_REFERENCE_PRODUCT_SCALES_H

#include "product_edges.h"

// No scale of decimals exceeds this. It brings a narrow integer down to about 1.
GFXTUNE_INLINE double decimal_scale_bound(int side) {
    bool shrinks = IS_SCALED(side) && is_integer_type(FACTOR_DTYPE(side));
    return shrinks
               ? larger_of(2 / past_largest(FACTOR_DTYPE(side)), 32 * least_kept(SCALE_DTYPE(side)))
               : 1;
}

#if QUANTIZED
// No scale of edge values exceeds this, in the blocks of one position. Scales reach from a quarter
// of it, and stay where neither they nor the widened elements overflow or, if possible, vanish.
GFXTUNE_COLD double edge_scale_bound(const Reference *r, int side, int64_t batch,
                                     int64_t position) {
    if (!IS_SCALED(side))
        return 1;
    int64_t turn = (block_of(&r->p, side, batch, position) + r->header.round) % 5;
    int reach = (int)gfxtune_min(12, largest_exponent(&r->header));
    double least = 4 * least_kept(SCALE_DTYPE(side)), most = past_largest(SCALE_DTYPE(side)) / 2;
    if (may_be_widened(side)) {
        double largest_element = past_largest(FACTOR_DTYPE(side)) * (HAS_ZERO_POINTS ? 2 : 1);
        least = larger_of(least, 4 * least_kept(GFXTUNE_DTYPE) / least_kept(FACTOR_DTYPE(side)));
        most = smaller_of(most, larger_of(1, past_largest(GFXTUNE_DTYPE) / largest_element));
    }
    int exponent = turn == 1 ? reach : turn == 3 ? -reach : 0;
    return smaller_of(most, larger_of(least, power_of_two(exponent)));
}

GFXTUNE_COLD double scale_value(const Reference *r, int side, int64_t batch, int64_t position,
                                int64_t k, uint64_t dice) {
    int64_t block = block_of(&r->p, side, batch, position);
    if (r->header.init == GFXTUNE_INIT_DECIMAL) {
        double mantissa = 0.6 + 0.4 * (double)(dice >> 11) * 0x1p-53;
        return decimal_scale_bound(side) * mantissa / ((block + k / BLOCK_DEPTH(side)) % 2 ? 4 : 1);
    }
    if (r->header.init == GFXTUNE_INIT_EDGE) {
        bool has_zero = format_of(SCALE_DTYPE(side)).precision > 1;
        return has_zero && (dice >> 32) % 32 == 0
                   ? 0
                   : edge_scale_bound(r, side, batch, position) / (1 << dice % 3);
    }
    // An 8-bit output could not tell larger sums from their neighbours.
    bool doubles = r->header.init == GFXTUNE_INIT_INTEGER && format_of(GFXTUNE_OUT).bits > 8;
    return doubles ? 1 + (double)(block % 2) : 1;
}

// On integers a multiple of 4, and the same for every product of a batch, which may share B.
GFXTUNE_COLD int zero_point_value(const Reference *r, int64_t batch, int64_t position, int64_t k,
                                  uint64_t dice) {
    int codes = 2 * (int)past_largest(FACTOR_DTYPE(RIGHT)); // of an integer
    if (!has_whole_inputs(&r->header))
        return (int)((dice >> 16) % codes) - codes / 2;
    int64_t turn = block_of(&r->p, RIGHT, batch, position) + k / BLOCK_DEPTH(RIGHT);
    return 4 * (int)(turn % 3 - 1);
}

// Positions that share a scale all write the same value.
GFXTUNE_COLD void fill_scales(const Reference *r, int side) {
    const Arguments *p = &r->p;
    Sizes sizes = sizes_of(p);
    int64_t positions = position_count(sizes, side),
            blocks = gfxtune_ceil_div(sizes.depth, BLOCK_DEPTH(side));
    GFXTUNE_EACH (i, sizes.batch * positions * blocks) {
        int64_t batch = i / blocks / positions, position = i / blocks % positions,
                k = i % blocks * BLOCK_DEPTH(side);
        if (factor_offset(p, side, batch, position, k) < 0)
            continue;
        int64_t place = scale_offset(p, side, batch, position, k);
        uint64_t dice = scrambled(scrambled(r->header.seed - 1 - side) + (uint64_t)place);
        gfxtune_store_wide(scales_of(p, side), place, SCALE_DTYPE(side),
                           scale_value(r, side, batch, position, k, dice));
        if (side == RIGHT && HAS_ZERO_POINTS)
            zero_points_of(p)[place] = (int8_t)zero_point_value(r, batch, position, k, dice);
    }
}

// Each +1 or -1 of B becomes that plus its zero point. Doing so twice changes nothing, and a thread
// takes whole bytes.
GFXTUNE_COLD void add_zero_points(const Reference *r) {
    const Arguments *p = &r->p;
    Sizes sizes = sizes_of(p);
    int64_t pairs = gfxtune_ceil_div(sizes.depth, 2);
    GFXTUNE_EACH (i, sizes.batch * sizes.columns * pairs) {
        int64_t batch = i / pairs / sizes.columns, column = i / pairs % sizes.columns;
        for (int64_t k = i % pairs * 2; k < gfxtune_min(i % pairs * 2 + 2, sizes.depth); k++) {
            int64_t offset = right_offset(p, batch, column, k);
            int sign = ((int)gfxtune_load(p->b, offset, FACTOR_DTYPE(RIGHT)) & 3) == 1 ? 1 : -1;
            gfxtune_store(factor_data(p, RIGHT), offset, FACTOR_DTYPE(RIGHT),
                          (float)(sign + zero_point_value(r, batch, column, k, 0)));
        }
    }
}

GFXTUNE_INLINE void fill_quantization(const Reference *r) {
    if (IS_SCALED(LEFT))
        fill_scales(r, LEFT);
    if (IS_SCALED(RIGHT))
        fill_scales(r, RIGHT);
    if (HAS_ZERO_POINTS && has_whole_inputs(&r->header))
        add_zero_points(r);
}
#else
#define edge_scale_bound(r, side, batch, position) 1
#define fill_quantization(r)
#endif

#endif
