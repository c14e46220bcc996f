// Where `b_packing` puts the elements of a k-major B, and its scales and zero points. Bundles pack
// weights with this same code.
#ifndef GFXTUNE_PACKING_H
#define GFXTUNE_PACKING_H

#include <gfxtune/target.h>
#include <gfxtune/words.h>

// The index of position `k` of a column, among elements of `bits` each.
//
// aiter: tiles of 16 columns by 16 bytes lie whole, one after another along k.
// gfxtune: in each whole run of 32 four-bit elements, nibble 8q + 4e + i holds position 8i + 2q +
// e. A lane of a matrix instruction then finds all of its pairs in word q, as (word >> 4i) &
// 0x000f000f.
GFXTUNE_INLINE int64_t gfxtune_packed_element(int packing, int bits, int64_t ldb, int64_t depth,
                                              int64_t column, int64_t k) {
    if (packing == GFXTUNE_AITER) {
        int64_t run = 128 / bits;
        return column / 16 * 16 * ldb + (k / run * 16 + column % 16) * run + k % run;
    }
    if (packing == GFXTUNE_GFXTUNE && bits == 4 && k < depth / 32 * 32)
        k = k / 32 * 32 + k / 2 % 4 * 8 + k % 2 * 4 + k / 8 % 4;
    return column * ldb + k;
}

// The elements that one product's scales or zero points take. There are `across` blocks of columns,
// and `along` blocks of k.
GFXTUNE_INLINE int64_t gfxtune_packed_scale_count(int packing, int dtype, int64_t across,
                                                  int64_t along) {
    if (packing == GFXTUNE_AITER && dtype == GFXTUNE_E8M0)
        return (across + 255) / 256 * 256 * ((along + 7) / 8 * 8);
    return across * along;
}

// The index of block `k` of block `column`.
//
// aiter: e8m0 scales are padded, and shuffled in tiles of 32 by 8. Others stay k-major.
// gfxtune: the columns are contiguous.
GFXTUNE_INLINE int64_t gfxtune_packed_scale(int packing, int dtype, int64_t across, int64_t along,
                                            int64_t column, int64_t k) {
    if (packing == GFXTUNE_AITER && dtype == GFXTUNE_E8M0)
        return column / 32 * 32 * ((along + 7) / 8 * 8) + k / 8 * 256 + k % 4 * 64 +
               column % 16 * 4 + k / 4 % 2 * 2 + column / 16 % 2;
    return packing == GFXTUNE_GFXTUNE ? k * across + column : column * along + k;
}

#endif
