// How product.h cuts a grouped GEMM into tiles. A tile's `batch` is its group, and its columns are
// the output's. With a gate, u's sums lie half a tile after g's.
#ifndef GFXTUNE_REFERENCE_GROUPED_TILES_H
#define GFXTUNE_REFERENCE_GROUPED_TILES_H

enum { TILE_WIDTH = GFXTUNE_IS_GATED ? TILE / 2 : TILE };

// No group has more rows than there are tokens. Most of these tiles are empty.
GFXTUNE_INLINE int64_t tile_count(const Arguments *p) {
    return p->groups * gfxtune_ceil_div(p->m, TILE) * gfxtune_ceil_div(p->ldc, TILE_WIDTH);
}

GFXTUNE_INLINE Tile tile_at(const Arguments *p, int64_t number) {
    int64_t across = gfxtune_ceil_div(p->ldc, TILE_WIDTH), group = number / across % p->groups;
    int64_t start = group ? p->ends[group - 1] : 0;
    Tile tile = {group, start + number / across / p->groups * TILE, number % across * TILE_WIDTH, 0,
                 0};
    tile.rows = (int)gfxtune_max(0, gfxtune_min(TILE, p->ends[group] - tile.row));
    tile.columns = (int)gfxtune_min(TILE_WIDTH, p->ldc - tile.column);
    return tile;
}

#define COLUMNS_SUMMED(tile) (TILE - TILE_WIDTH + (tile).columns)

// Among the columns of all groups.
GFXTUNE_INLINE int64_t summed_column(const Arguments *p, Tile tile, int j) {
    int64_t column = tile.column + j % TILE_WIDTH, half = j / TILE_WIDTH;
    bool interleaved = GFXTUNE_GATE_LAYOUT == GFXTUNE_INTERLEAVED;
    return tile.batch * p->n + (interleaved ? 2 * column + half : half * p->ldc + column);
}

GFXTUNE_INLINE Fetched tile_element(const Arguments *p, int side, Tile tile, int i, int64_t k) {
    if (side == LEFT)
        return i < tile.rows ? fetch_element(p, LEFT, 0, a_row_of(p, tile.row + i), k) : 0;
    return i % TILE_WIDTH < tile.columns ? fetch_element(p, RIGHT, 0, summed_column(p, tile, i), k)
                                         : 0;
}

GFXTUNE_INLINE Element element_in_tile(const Reference *r, Tile tile, int i, int j, double sum) {
    const Arguments *p = &r->p;
    int64_t row = tile.row + i, a_row = a_row_of(p, row), column = summed_column(p, tile, j);
    int64_t out_row = GFXTUNE_OUT_ROWS == GFXTUNE_PAIR ? p->pairs[row] : row;
    Element element = {out_row * p->ldc + tile.column + j,
                       1,
                       0,
                       judged_sum(r, 0, a_row, column, sum),
                       exactly(0),
                       a_row,
                       column,
                       0,
                       0,
                       tile.batch};
    return element;
}

GFXTUNE_COLD void expect_in_tile(const Reference *r, Tile tile, int i, int j, const double *sums) {
    Element elements[1 + GFXTUNE_IS_GATED];
    for (int half = 0; half <= GFXTUNE_IS_GATED; half++)
        elements[half] =
            element_in_tile(r, tile, i, j + half * TILE_WIDTH, sums[j + half * TILE_WIDTH]);
    expect_routed(r, r->p.pairs[tile.row + i], elements);
}

#endif
