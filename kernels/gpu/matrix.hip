// A product on the matrix cores.
#define GFXTUNE_DEEP_TILES (KB >= 256)
#define GFXTUNE_LOAD_RUN (VB > sizeof(gfxtune_in) ? VB / sizeof(gfxtune_in) : 1)

#include <gfxtune/gpu/factor.h>
#include <gfxtune/gpu/loaders.h>
#include <gfxtune/gpu/matrix_block.h>
#include <gfxtune/gpu/tile_order.h>

#ifdef GFXTUNE_OP_GROUPED_GEMM
#include <gfxtune/gpu/grouped.h>
#else
#include <gfxtune/gpu/split_k.h>
#endif

#if LOAD == 1
#include <gfxtune/gpu/buffer_loader.h>
#endif

using namespace gfxtune;

constexpr int tile_depth = KB / sizeof(gfxtune_in), vector = GFXTUNE_LOAD_RUN;

template <int ROWS, int SIDE>
using MatrixTile = FactorTile<CoreTile<ROWS, tile_depth, GFXTUNE_K_MAJOR(SIDE)>, SIDE>;
typedef MatrixTile<BM, GFXTUNE_LEFT> LeftTile;
typedef MatrixTile<BN, GFXTUNE_RIGHT> RightTile;
typedef MatrixBlock<LeftTile, RightTile, WM, WN, STAGES> Block;

#if LOAD == 1
template <class Tile, int SIDE> using OrdinaryLoader = BufferLoader<Tile, Block::threads, SIDE>;
#else
template <class Tile, int SIDE> using OrdinaryLoader = Loader<Tile, Block::threads, vector, SIDE>;
#endif
template <class Tile, int SIDE>
using MatrixLoader = FactorLoader<Tile, Block::threads, SIDE, OrdinaryLoader<Tile, SIDE>>;

GFXTUNE_KERNEL __launch_bounds__(Block::threads) void kernel(gfxtune_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
#ifdef GFXTUNE_OP_GROUPED_GEMM
    multiply_groups<Block, MatrixLoader<LeftTile, GFXTUNE_LEFT>,
                    MatrixLoader<RightTile, GFXTUNE_RIGHT>, tile_depth>(p, shared);
#else
#ifdef FOLDED
    p = folded(p);
#endif
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    TilePlace<BM, BN> tile(blockIdx.x, sizes.rows, sizes.columns);
    Slice slice(sizes, tile.product, tile_depth);
    MatrixLoader<LeftTile, GFXTUNE_LEFT> left(p, slice.batch, sizes.rows, tile.row, slice.first_k,
                                              slice.depth);
    MatrixLoader<RightTile, GFXTUNE_RIGHT> right(p, slice.batch, sizes.columns, tile.column,
                                                 slice.first_k, slice.depth);
    Block block(shared);
    await_launch_ahead();
    block.accumulate(left, right, slice.depth);
    block.store(sink_of_slice(p, tile.product), tile.row, tile.column, sizes.rows, sizes.columns);
#endif
}
