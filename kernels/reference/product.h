// The reference for any operation that is a batch of matrix products, with sums in f64. It shares
// no indexing with the families. The operation defines `Arguments` and these before including it:
//
//   Sizes sizes_of(p)
//   left_offset(p, batch, row, k), right_offset(p, batch, column, k): in p->a and p->b, or -1
//     for a zero of the padding
//   left_line(p, batch, row), right_line(p, batch, column): numbered from 0, in rising order. Rows
//     that share elements, or that an algorithm may mix, are one line; so are such columns
//   bool may_transform(p): whether Winograd's algorithm or an FFT applies
//   void expect(r, batch, row, column, sum)
//   LEFT_K_FASTEST, RIGHT_K_FASTEST: which way to read, for speed alone
#ifndef GFXTUNE_REFERENCE_PRODUCT_H
#define GFXTUNE_REFERENCE_PRODUCT_H

#include "product_error.h"

enum { TILE = 128, DEPTH = GFXTUNE_GPU ? 16 : 128, PATCH = 8, LINE = TILE + (GFXTUNE_GPU ? 1 : 8) };

typedef struct {
    int64_t batch, row, column;
} Corner;

GFXTUNE_INLINE int64_t tile_count(Sizes sizes) {
    return sizes.batch * gfxtune_ceil_div(sizes.rows, TILE) * gfxtune_ceil_div(sizes.columns, TILE);
}

GFXTUNE_INLINE Corner tile_corner(Sizes sizes, int64_t tile) {
    int64_t down = gfxtune_ceil_div(sizes.rows, TILE),
            across = gfxtune_ceil_div(sizes.columns, TILE);
    Corner corner = {tile / down / across, tile % down * TILE, tile / down % across * TILE};
    return corner;
}

// Element `k` of the tile's `i`th row or column, or 0 past an end.
GFXTUNE_INLINE Fetched padded(const Arguments *p, int side, Sizes sizes, Corner corner, int64_t i,
                              int64_t k) {
    int64_t position = (side == LEFT ? corner.row : corner.column) + i;
    return position < position_count(sizes, side) && k < sizes.depth
               ? fetch_element(p, side, corner.batch, position, k)
               : 0;
}

GFXTUNE_COLD void expect_sum(const Reference *r, int64_t batch, int64_t row, int64_t column,
                             double sum) {
    expect(r, batch, row, column, judged_sum(r, batch, row, column, sum));
}

#if GFXTUNE_GPU
#include "product_gpu.h"
#else
#include "product_cpu.h"
#endif

#endif
