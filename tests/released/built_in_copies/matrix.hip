// A product on the matrix cores.
#define GFXTUNE_DEEP_TILES (KB >= 256)

#include <gfxtune/loaders.h>
#include <gfxtune/matrix_block.h>
#include <gfxtune/split_k.h>
#include <gfxtune/tile_order.h>

using namespace gfxtune;

constexpr int element_bytes = sizeof(gfxtune_in), tile_depth = KB / element_bytes;
constexpr int vector = VB > element_bytes ? VB / element_bytes : 1;

typedef CoreTile<BM, tile_depth, GFXTUNE_K_MAJOR(GFXTUNE_LEFT)> LeftTile;
typedef CoreTile<BN, tile_depth, GFXTUNE_K_MAJOR(GFXTUNE_RIGHT)> RightTile;
typedef MatrixBlock<LeftTile, RightTile, WM, WN, STAGES> Block;

GFXTUNE_KERNEL __launch_bounds__(Block::threads) void kernel(gfxtune_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
#ifdef FOLDED
    p = folded(p);
#endif
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    TilePlace<BM, BN> tile(blockIdx.x, sizes.rows, sizes.columns);
    Slice slice(sizes, tile.product, tile_depth);
    Loader<LeftTile, Block::threads, vector, GFXTUNE_LEFT> left(
        p, slice.batch, sizes.rows, tile.row, slice.first_k, slice.depth);
    Loader<RightTile, Block::threads, vector, GFXTUNE_RIGHT> right(
        p, slice.batch, sizes.columns, tile.column, slice.first_k, slice.depth);
    Block block(shared);
    await_launch_ahead();
    block.accumulate(left, right, slice.depth);
    block.store(sink_of_slice(p, tile.product), tile.row, tile.column, sizes.rows, sizes.columns);
}
