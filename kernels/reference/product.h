// The reference for any operation that is a batch of matrix products, with sums in f64. It shares
// no indexing with the families. The operation defines `Arguments` and these before including it:
//
//   Sizes sizes_of(p)
//   double left_element(p, batch, row, k), right_element(p, batch, column, k)
//   void expect(r, batch, row, column, sum)
//   LEFT_K_FASTEST, RIGHT_K_FASTEST: which way to read, for speed alone
#ifndef GFXTUNE_REFERENCE_PRODUCT_H
#define GFXTUNE_REFERENCE_PRODUCT_H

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

GFXTUNE_INLINE double padded_left(const Arguments *p, Sizes sizes, Corner corner, int64_t i,
                                  int64_t k) {
    return corner.row + i < sizes.rows && k < sizes.depth
               ? left_element(p, corner.batch, corner.row + i, k)
               : 0;
}

GFXTUNE_INLINE double padded_right(const Arguments *p, Sizes sizes, Corner corner, int64_t j,
                                   int64_t k) {
    return corner.column + j < sizes.columns && k < sizes.depth
               ? right_element(p, corner.batch, corner.column + j, k)
               : 0;
}

#if GFXTUNE_GPU
#include "product_gpu.h"
#else
#include "product_cpu.h"
#endif

#endif
