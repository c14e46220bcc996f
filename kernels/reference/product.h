// The reference for any operation that is a batch of matrix products, with sums in f64. It shares
// no indexing with the families. The operation defines `Arguments` and these before including it:
//
//   Sizes sizes_of(p)
//   left_offset(p, batch, row, k), right_offset(p, batch, column, k): in p->a and p->b, or -1
//     for a zero of the padding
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

// Still in their own type, in which all zero bits are 0.
GFXTUNE_INLINE gfxtune_in padded_left(const Arguments *p, Sizes sizes, Corner corner, int64_t i,
                                      int64_t k) {
    int64_t offset = corner.row + i < sizes.rows && k < sizes.depth
                         ? left_offset(p, corner.batch, corner.row + i, k)
                         : -1;
    return offset < 0 ? 0 : p->a[offset];
}

GFXTUNE_INLINE gfxtune_in padded_right(const Arguments *p, Sizes sizes, Corner corner, int64_t j,
                                       int64_t k) {
    int64_t offset = corner.column + j < sizes.columns && k < sizes.depth
                         ? right_offset(p, corner.batch, corner.column + j, k)
                         : -1;
    return offset < 0 ? 0 : p->b[offset];
}

GFXTUNE_INLINE double widened(gfxtune_in value) {
    return read_exactly(&value, 0);
}

#if GFXTUNE_OUT == GFXTUNE_I32 && !defined(GFXTUNE_EPILOGUE)
// Doing it twice changes nothing, as where windows overlap.
GFXTUNE_INLINE void enlarge(const gfxtune_in *array, int64_t offset) {
    enum { LARGE = 120 };
    if (offset >= 0)
        ((gfxtune_in *)array)[offset] = (gfxtune_in)(LARGE + (array[offset] & 7));
}

// Random signs keep a sum of i8 within the 24 bits of a float, and real data does not. So a few
// rows of each factor become large and positive, for as long as an i32 holds their sums.
GFXTUNE_KERNEL void prepare(Reference r) {
    enum { LINES = 4, LONGEST = 1 << 16 };
    Sizes sizes = sizes_of(&r.p);
    int64_t depth = r.header.init == GFXTUNE_INIT_DECIMAL ? gfxtune_min(sizes.depth, LONGEST) : 0;
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, depth * LINES) {
            enlarge(r.p.a,
                    left_offset(&r.p, 0, (2 * (i % LINES) + 1) * sizes.rows / (2 * LINES + 1),
                                i / LINES));
            enlarge(r.p.b, right_offset(&r.p, 0, i % LINES % sizes.columns, i / LINES));
        }
    }
}
#else
GFXTUNE_KERNEL void prepare(Reference r) {
    (void)r;
}
#endif

#if GFXTUNE_GPU
#include "product_gpu.h"
#else
#include "product_cpu.h"
#endif

#endif
