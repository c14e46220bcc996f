// The reference for any operation that is a batch of matrix products, with sums in f64. It shares
// no indexing with the families. The operation defines `Arguments` and these before including it:
//
//   Sizes sizes_of(p)
//   left_offset(p, batch, row, k), right_offset(p, batch, column, k): in p->a and p->b, or -1
//     for a zero of the padding
//   left_line(p, batch, row), right_line(p, batch, column): numbered from 0, in rising order. Rows
//     that share elements, or that an algorithm may mix, are one line; so are such columns
//   bool may_transform(p): whether Winograd's algorithm or an FFT applies
//   void expect(r, batch, row, column, sum), unless it HAS_GROUPS
//   LEFT_K_FASTEST, RIGHT_K_FASTEST: which way to read, for speed alone
#ifndef GFXTUNE_REFERENCE_PRODUCT_H
#define GFXTUNE_REFERENCE_PRODUCT_H

#include "product_error.h"

enum { TILE = 128, DEPTH = GFXTUNE_GPU ? 16 : 128, PATCH = 8, LINE = TILE + (GFXTUNE_GPU ? 1 : 8) };

typedef struct {
    int64_t batch, row, column;
    int rows, columns; // of the output; a tile with no rows is passed over
} Tile;

#ifdef HAS_GROUPS
#include "grouped_tiles.h"
#else
#include "product_tiles.h"
#endif

GFXTUNE_INLINE Fetched padded(const Arguments *p, int side, Tile tile, int64_t i, int64_t k) {
    return k < sizes_of(p).depth ? tile_element(p, side, tile, (int)i, k) : 0;
}

#if GFXTUNE_GPU
#include "product_gpu.h"
#else
#include "product_cpu.h"
#endif

#endif
