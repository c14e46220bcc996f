// A product without matrix cores, for every type, alignment and arch. Workgroups loop over the
// tiles, so no problem outgrows the grid.
#include <gfxtune/gpu/scalar_block.h>
#include <gfxtune/gpu/split_k.h>

using namespace gfxtune;

template <int SIDE> struct FactorElement {
    const gfxtune_args &p;
    Slice slice;
    int64_t first_row, rows;

    GFXTUNE_INLINE gfxtune_sum operator()(int row, int64_t k) const {
        // Rows past the end repeat the last one; their sums are never stored.
        gfxtune_part row_part = gfxtune_row_part(&p, SIDE, gfxtune_min(first_row + row, rows - 1));
        gfxtune_part k_part = gfxtune_k_part(&p, SIDE, slice.first_k + k);
        return k < slice.depth ? gfxtune_element(&p, SIDE, slice.batch, row_part, k_part) : 0;
    }
};

GFXTUNE_KERNEL __launch_bounds__(scalar_threads) void kernel(gfxtune_args p) {
    gfxtune_sizes sizes = gfxtune_sizes_of(&p);
    int64_t tile_rows = gfxtune_ceil_div(sizes.rows, BM),
            tiles = tile_rows * gfxtune_ceil_div(sizes.columns, BN);
    for (int64_t tile = blockIdx.x; tile < tiles * sizes.batch * SPLIT; tile += gridDim.x) {
        int64_t row = tile % tile_rows * BM, column = tile % tiles / tile_rows * BN;
        Slice slice(sizes, tile / tiles, BK);
        ScalarBlock<ScalarTile<BM, BK, GFXTUNE_K_MAJOR(GFXTUNE_LEFT)>,
                    ScalarTile<BN, BK, GFXTUNE_K_MAJOR(GFXTUNE_RIGHT)>>
            block;
        block.accumulate(FactorElement<GFXTUNE_LEFT>{p, slice, row, sizes.rows},
                         FactorElement<GFXTUNE_RIGHT>{p, slice, column, sizes.columns},
                         slice.depth);
        block.store(sink_of_slice(p, tile / tiles), row, column, sizes.rows, sizes.columns);
    }
}
