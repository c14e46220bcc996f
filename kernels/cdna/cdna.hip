// A product on CDNA's matrix cores. common/tiles.yaml explains the parameters.
#define GFXTUNE_LOAD_RUN (16 / sizeof(gfxtune_in))

#include <gfxtune/cdna/block.h>
#include <gfxtune/gpu/factor.h>
#include <gfxtune/gpu/loaders.h>
#include <gfxtune/gpu/tile_order.h>

#ifdef GFXTUNE_OP_GROUPED_GEMM
#include <gfxtune/gpu/grouped.h>
#else
#include <gfxtune/gpu/split_k.h>
#endif

#if LOAD > 0
#include <gfxtune/cdna/loaders.h>
#endif

using namespace gfxtune;

constexpr int tile_depth = KB / sizeof(gfxtune_in);

template <int ROWS, int SIDE>
using CdnaTile = FactorTile<SharedTile<ROWS, tile_depth, GFXTUNE_K_MAJOR(SIDE), SWIZZLE>, SIDE>;
typedef CdnaTile<BM, GFXTUNE_LEFT> LeftTile;
typedef CdnaTile<BN, GFXTUNE_RIGHT> RightTile;
typedef CdnaBlock<LeftTile, RightTile, WM, WN, MFMA, STAGES, PINGPONG> Block;

#if LOAD == 2
template <class Tile, int SIDE> using CdnaLoader = DirectFactorLoader<Tile, Block::threads, SIDE>;
#elif LOAD == 1
template <class Tile, int SIDE>
using CdnaLoader =
    FactorLoader<Tile, Block::threads, SIDE, BufferLoader<Tile, Block::threads, SIDE>>;
#else
template <class Tile, int SIDE> using CdnaLoader = Loader<Tile, Block::threads, lane_k, SIDE>;
#endif

GFXTUNE_KERNEL __launch_bounds__(Block::threads) void kernel(gfxtune_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
#ifdef GFXTUNE_OP_GROUPED_GEMM
    multiply_groups<Block, CdnaLoader<LeftTile, GFXTUNE_LEFT>, CdnaLoader<RightTile, GFXTUNE_RIGHT>,
                    tile_depth, XCDS>(p, shared);
#else
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    sizes.depth /= elements_per_unit;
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
#endif
}
