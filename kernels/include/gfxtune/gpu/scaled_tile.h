// A tile of a factor with its block scales. Where both factors have them, the main loops multiply
// 128 positions of k at a time, and scale those sums before they add them to the rest.
#ifndef GFXTUNE_SCALED_TILE_H
#define GFXTUNE_SCALED_TILE_H

#include <gfxtune/gpu/shared_tile.h>

namespace gfxtune {

constexpr bool has_block_scales = GFXTUNE_A_BLOCK_K && GFXTUNE_B_BLOCK_K;
// Microscaling (MX) has an e8m0 for every 32 positions, which gfx950's instruction applies itself.
constexpr bool is_microscaled = GFXTUNE_A_BLOCK_K == 32;

// The main loops count k in gfxtune_in, which holds two elements of 4 bits.
constexpr int elements_per_unit = GFXTUNE_BITS(GFXTUNE_DTYPE) == 4 ? 2 : 1;
constexpr int scaled_depth = 128 / elements_per_unit;

// After the elements comes a word for each `scaled_depth` of each row: an f32, or four e8m0.
// BLOCK_ROWS of the factor's rows share their scales.
template <class Tile, int BLOCK_ROWS> struct ScaledTile : Tile {
    static constexpr int block_rows = BLOCK_ROWS;
    static constexpr int used_words = Tile::depth / scaled_depth * Tile::rows;
    static constexpr int scale_words = (used_words + 63) / 64 * 64; // whole waves load them
    static constexpr int scales_offset = Tile::bytes, bytes = Tile::bytes + 4 * scale_words;
    static_assert(Tile::k_major && Tile::depth % scaled_depth == 0, "a tile holds whole blocks");

    static GFXTUNE_INLINE const char *scale(const char *tile, int first_k, unsigned row) {
        return tile + 4 * row + (scales_offset + first_k / scaled_depth * Tile::rows * 4);
    }
};

} // namespace gfxtune

#endif
