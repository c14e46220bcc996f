// One wave's matrix instruction, the same on every GPU: a 16x16 tile of Sums gains the product of
// two Fragments, each 16 rows by `fragment_k`.
//
//   load_fragment<Tile, IS_RIGHT>(fragment, tile, first_row, first_k, lane)
//   multiply(sums, left, right)
//   sum_row(lane, i), sum_column(lane, i): where a lane's sums.at[i] lies, for i < sums_per_lane
//   tile_row<Tile>(row): which of its tile's 16 rows a fragment's row is
#ifndef GFXTUNE_MATRIX_CORE_H
#define GFXTUNE_MATRIX_CORE_H

#include <gfxtune/shared_tile.h>

namespace gfxtune {
constexpr int sums_per_lane = 16 * 16 / GFXTUNE_WAVE_SIZE;
}

#ifdef __CUDA_ARCH__
#include <gfxtune/matrix_core_nvidia.h>
#else
#include <gfxtune/matrix_core_amd.h>
#endif

#endif
