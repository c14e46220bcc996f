// The order in which workgroups take the tiles of an output.
#ifndef GFXTUNE_TILE_ORDER_H
#define GFXTUNE_TILE_ORDER_H

#include <gfxtune/target.h>

namespace gfxtune {

// Numbers tiles down bands of rows, so that those which run together share their inputs in cache.
template <unsigned BAND = 16>
GFXTUNE_INLINE void place_tile(unsigned tile, unsigned tile_rows, unsigned tile_columns,
                               unsigned &row, unsigned &column) {
    unsigned first_row = tile / tile_columns / BAND * BAND;
    unsigned height = tile_rows - first_row < BAND ? tile_rows - first_row : BAND;
    unsigned in_band = tile - first_row * tile_columns;
    row = first_row + in_band % height;
    column = in_band / height;
}

} // namespace gfxtune

#endif
