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

} // namespace gfxtune

#endif
