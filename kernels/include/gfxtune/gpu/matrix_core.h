// One wave's matrix instruction, the same on every GPU: a 16x16 tile of Sums gains the product of
// two Fragments, each 16 rows by `fragment_k`.
//
//   CoreTile<ROWS, DEPTH, K_MAJOR>: how it wants a factor to lie in shared memory
//   load_fragment<Tile, IS_RIGHT>(fragment, tile, first_row, first_k, lane)
//   multiply(sums, left, right)
//   finished(sum): one of the Sums, on its way out
//   sum_row(lane, i), sum_column(lane, i): where a lane's sums.at[i] lies, for i < sums_per_lane
//   tile_row<Tile>(row): which of its tile's 16 rows a fragment's row is
#ifndef GFXTUNE_MATRIX_CORE_H
#define GFXTUNE_MATRIX_CORE_H

#include <gfxtune/gpu/shared_tile.h>

namespace gfxtune {
constexpr int sums_per_lane = 16 * 16 / GFXTUNE_WAVE_SIZE;
}

#if GFXTUNE_DTYPE == GFXTUNE_F32 && GFXTUNE_WAVE_SIZE == 32
#include <gfxtune/gpu/matrix_core_fma.h>
#else
#ifdef __CUDA_ARCH__
#include <gfxtune/gpu/matrix_core_nvidia.h>
#else
#include <gfxtune/gpu/matrix_core_amd.h>
#endif

namespace gfxtune {

template <int ROWS, int DEPTH, bool K_MAJOR> using CoreTile = SharedTile<ROWS, DEPTH, K_MAJOR>;

GFXTUNE_INLINE gfxtune_sum finished(gfxtune_sum sum) {
    return sum;
}

} // namespace gfxtune
#endif

#endif
