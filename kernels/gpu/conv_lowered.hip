// Any convolution on the matrix cores, once it is lowered. With MFMA it takes CDNA's main loop.
#include <gfxtune/conv/copies.h>
#include <gfxtune/conv/loaders.h>
#include <gfxtune/conv/sink.h>
#include <gfxtune/gpu/tile_order.h>

#ifdef MFMA
#include <gfxtune/cdna/block.h>
#else
#include <gfxtune/gpu/matrix_block.h>
#endif

using namespace gfxtune;

// The block computes the result the way round that it is stored.
constexpr bool turned = !GFXTUNE_OUT_ROW_MAJOR;

struct Options {
    static constexpr int width = KB / sizeof(gfxtune_in), reserved_bytes = 0;
    static constexpr int granule = GFXTUNE_FOR_WEIGHT ? channel_run : turned ? BM : BN;
    static constexpr bool planar = false;
};
typedef Lowering<Options> Lowered;

template <int SIDE>
constexpr bool is_k_major =
    SIDE == GFXTUNE_SIDE_A ? !GFXTUNE_FOR_WEIGHT : GFXTUNE_DIRECTION == GFXTUNE_FWD;
#ifdef MFMA
typedef SharedTile<BM, Options::width, is_k_major<GFXTUNE_LEFT>> LeftTile;
typedef SharedTile<BN, Options::width, is_k_major<GFXTUNE_RIGHT>> RightTile;
typedef CdnaBlock<LeftTile, RightTile, WM, WN, MFMA, STAGES, PINGPONG> Block;
constexpr int dies = XCDS;
#else
typedef CoreTile<BM, Options::width, is_k_major<GFXTUNE_LEFT>> LeftTile;
typedef CoreTile<BN, Options::width, is_k_major<GFXTUNE_RIGHT>> RightTile;
typedef MatrixBlock<LeftTile, RightTile, WM, WN, STAGES> Block;
constexpr int dies = 1;
#endif

template <class Tile, int SIDE>
GFXTUNE_INLINE auto loader_of(const Lowered &l, const LoweredWork &work) {
    if constexpr (GFXTUNE_FOR_WEIGHT)
        return PixelLoader<Lowered, Tile, Block::threads, SIDE == GFXTUNE_SIDE_B>(l, work);
    else if constexpr (SIDE == GFXTUNE_SIDE_A)
        return WindowLoader<Lowered, Tile, Block::threads>(l, work);
    else
        return FilterLoader<Lowered, Tile, Block::threads>(l, work);
}

GFXTUNE_KERNEL __launch_bounds__(copy_threads) void lower(gfxtune_args p) {
    write_copies(Lowered(p));
}

GFXTUNE_KERNEL __launch_bounds__(Block::threads) void kernel(gfxtune_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
    Lowered l(p);
    gfxtune_sizes sizes = l.sizes();
    // A tile's phases run together, since they read the same pixels.
    unsigned number = number_by_die<dies>(blockIdx.x, gridDim.x);
    TilePlace<turned ? BN : BM, turned ? BM : BN> tile(number / l.phases(), sizes.rows,
                                                       sizes.columns);
    unsigned batch = tile.product + number % l.phases();
    LoweredWork work = {batch, (unsigned)tile.row, (unsigned)tile.column,
                        DepthSlice(l.slots(batch))};
    auto left = loader_of<LeftTile, GFXTUNE_LEFT>(l, work);
    auto right = loader_of<RightTile, GFXTUNE_RIGHT>(l, work);
    Block block(shared);
    follow_launch_ahead<false>();
    block.accumulate(left, right, work.slice.count * Options::width);
    Block::Store::store(block, LoweredSink<Lowered, (FILL > 0)>{l, batch},
                        turned ? tile.column : tile.row, turned ? tile.row : tile.column,
                        turned ? sizes.columns : sizes.rows, turned ? sizes.rows : sizes.columns);
}

#if FILL
GFXTUNE_KERNEL __launch_bounds__(adding_threads) void add(gfxtune_args p) {
    add_slices(p, Lowered(p).partials());
}
#endif
