// A product on CDNA's matrix cores.
#include <gfxtune/cdna_block.h>
#include <gfxtune/loaders.h>
#include <gfxtune/split_k.h>
#include <gfxtune/tile_order.h>

#if GFXTUNE_IS_PLAIN
#include <gfxtune/cdna_loaders.h>
#endif

using namespace gfxtune;

constexpr int tile_depth = KB / sizeof(gfxtune_in);

typedef SharedTile<BM, tile_depth, GFXTUNE_K_MAJOR(GFXTUNE_LEFT), SWIZZLE> LeftTile;
typedef SharedTile<BN, tile_depth, GFXTUNE_K_MAJOR(GFXTUNE_RIGHT), SWIZZLE> RightTile;
typedef CdnaBlock<LeftTile, RightTile, WM, WN, MFMA, STAGES, PINGPONG> Block;

#if LOAD == 2
template <class Tile, int SIDE> using CdnaLoader = DirectLoader<Tile, Block::threads, SIDE>;
#elif LOAD == 1
template <class Tile, int SIDE> using CdnaLoader = BufferLoader<Tile, Block::threads, SIDE>;
#else
template <class Tile, int SIDE> using CdnaLoader = Loader<Tile, Block::threads, lane_k, SIDE>;
#endif

GFXTUNE_KERNEL __launch_bounds__(Block::threads) void kernel(gfxtune_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    TilePlace<BM, BN, 8> tile(number_by_die<XCDS>(blockIdx.x, gridDim.x), sizes.rows,
                              sizes.columns);
    Slice slice(sizes, tile.product, tile_depth);
    CdnaLoader<LeftTile, GFXTUNE_LEFT> left(p, slice.batch, sizes.rows, tile.row, slice.first_k,
                                            slice.depth);
    CdnaLoader<RightTile, GFXTUNE_RIGHT> right(p, slice.batch, sizes.columns, tile.column,
                                               slice.first_k, slice.depth);
    Block block(shared);
    block.accumulate(left, right, slice.depth);
    Block::Store::store(block, sink_of_slice(p, tile.product), tile.row, tile.column, sizes.rows,
                        sizes.columns);
}
