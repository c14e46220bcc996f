// How product.h cuts a batch of equal products into tiles.
#ifndef GFXTUNE_REFERENCE_PRODUCT_TILES_H
#define GFXTUNE_REFERENCE_PRODUCT_TILES_H

GFXTUNE_INLINE int64_t tile_count(const Arguments *p) {
    Sizes sizes = sizes_of(p);
    return sizes.batch * gfxtune_ceil_div(sizes.rows, TILE) * gfxtune_ceil_div(sizes.columns, TILE);
}

GFXTUNE_INLINE Tile tile_at(const Arguments *p, int64_t number) {
    Sizes sizes = sizes_of(p);
    int64_t down = gfxtune_ceil_div(sizes.rows, TILE),
            across = gfxtune_ceil_div(sizes.columns, TILE);
    Tile tile = {number / down / across, number % down * TILE, number / down % across * TILE, 0, 0};
    tile.rows = (int)gfxtune_min(TILE, sizes.rows - tile.row);
    tile.columns = (int)gfxtune_min(TILE, sizes.columns - tile.column);
    return tile;
}

#define COLUMNS_SUMMED(tile) (tile).columns

// Element `k` of the tile's `i`th row or column, or 0 past its end.
GFXTUNE_INLINE Fetched tile_element(const Arguments *p, int side, Tile tile, int i, int64_t k) {
    return i < (side == LEFT ? tile.rows : tile.columns)
               ? fetch_element(p, side, tile.batch, (side == LEFT ? tile.row : tile.column) + i, k)
               : 0;
}

// `sums` are those of the tile's `i`th row.
GFXTUNE_COLD void expect_in_tile(const Reference *r, Tile tile, int i, int j, const double *sums) {
    int64_t row = tile.row + i, column = tile.column + j;
    expect(r, tile.batch, row, column, judged_sum(r, tile.batch, row, column, sums[j]));
}

#endif
