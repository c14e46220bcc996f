// The order in which workgroups take the tiles of an output.
#ifndef GFXTUNE_TILE_ORDER_H
#define GFXTUNE_TILE_ORDER_H

#include <gfxtune/target.h>

namespace gfxtune {

// Numbers tiles down bands of rows, so that those which run together share their inputs in cache.
template <unsigned HEIGHT = 16>
GFXTUNE_INLINE void place_tile(unsigned tile, unsigned tile_rows, unsigned tile_columns,
                               unsigned &row, unsigned &column) {
    unsigned first_row = tile / tile_columns / HEIGHT * HEIGHT;
    unsigned height = tile_rows - first_row < HEIGHT ? tile_rows - first_row : HEIGHT;
    unsigned in_band = tile - first_row * tile_columns;
    row = first_row + in_band % height;
    column = in_band / height;
}

// A workgroup's corner of the output, where the grid holds each tile of each product in turn.
template <int ROWS, int COLUMNS, unsigned HEIGHT = 16> struct TilePlace {
    unsigned product;
    int64_t row, column;

    GFXTUNE_INLINE TilePlace(unsigned workgroup, int64_t rows, int64_t columns) {
        unsigned tile_rows = gfxtune_ceil_div(rows, ROWS),
                 tile_columns = gfxtune_ceil_div(columns, COLUMNS);
        unsigned tiles = tile_rows * tile_columns, tile_row, tile_column;
        product = workgroup / tiles;
        place_tile<HEIGHT>(workgroup % tiles, tile_rows, tile_columns, tile_row, tile_column);
        row = (int64_t)tile_row * ROWS;
        column = (int64_t)tile_column * COLUMNS;
    }
};

// Workgroups are dealt to the dies in turn, and each die has its own cache. This renumbers them so
// that a die's are consecutive.
template <unsigned DIES> GFXTUNE_INLINE unsigned number_by_die(unsigned workgroup, unsigned count) {
    unsigned die = workgroup % DIES, left_over = count % DIES;
    return die * (count / DIES) + (die < left_over ? die : left_over) + workgroup / DIES;
}

} // namespace gfxtune

#endif
