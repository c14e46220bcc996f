// What a product does to the inputs that the harness has filled.
#ifndef GFXTUNE_REFERENCE_PRODUCT_INPUTS_H
#define GFXTUNE_REFERENCE_PRODUCT_INPUTS_H

#include "product_scales.h"

// Random signs keep a sum of i8 within the 24 bits of a float, and real data does not. So a few
// lines of each factor become large and positive, for as long as an i32 holds their sums. Doing
// that twice to an element changes nothing.
GFXTUNE_COLD void enlarge_lines(const Arguments *p, int side) {
    enum { LINES = 4, LONGEST = 1 << 16, LARGE = 120 };
    Sizes sizes = sizes_of(p);
    int8_t *data = (int8_t *)factor_data(p, side);
    GFXTUNE_EACH (i, gfxtune_min(sizes.depth, LONGEST) * LINES) {
        int64_t position = side == LEFT ? (2 * (i % LINES) + 1) * sizes.rows / (2 * LINES + 1)
                                        : i % LINES % sizes.columns;
        int64_t offset = factor_offset(p, side, 0, position, i / LINES);
        if (offset >= 0)
            data[offset] = (int8_t)(LARGE + (data[offset] & 7));
    }
}

GFXTUNE_KERNEL void prepare(Reference r) {
    GFXTUNE_PARALLEL {
        if (r.header.init == GFXTUNE_INIT_EDGE) {
            fill_edge_values(&r, LEFT, LEFT_K_FASTEST);
            fill_edge_values(&r, RIGHT, RIGHT_K_FASTEST);
        } else if (r.header.init == GFXTUNE_INIT_DECIMAL && SUMS_WRAP && !QUANTIZED) {
            enlarge_lines(&r.p, LEFT);
            enlarge_lines(&r.p, RIGHT);
        }
        fill_quantization(&r);
    }
    // Enough rounds that the side with fewer lines has each of the special kinds.
    int64_t fewest =
        r.header.factors_overlap ? 1 : gfxtune_min(line_count(&r.p, LEFT), line_count(&r.p, RIGHT));
    ask_for_rounds(&r.header, gfxtune_ceil_div(SUBNORMAL_LINE + 1, fewest));
}

#endif
