// GEMM without matrix cores, for every type, alignment and arch. Workgroups loop over the tiles,
// so no problem outgrows the grid.
#include <gfxtune/scalar_block.h>
#include <gfxtune/sinks.h>

using namespace gfxtune;

template <bool K_MAJOR> struct FactorElement {
    gfxtune_factor factor;
    int64_t first_row, depth;

    GFXTUNE_INLINE float operator()(int row, int64_t k) const {
        // Rows past the end repeat the last one; their sums are never stored.
        int64_t inside = gfxtune_min(first_row + row, factor.rows - 1);
        return k < depth ? gfxtune_read_in(factor.data,
                                           gfxtune_factor_offset(&factor, K_MAJOR, inside, k))
                         : 0;
    }
};

GFXTUNE_KERNEL __launch_bounds__(scalar_threads) void kernel(gfxtune_gemm_args p) {
    int64_t rows = GFXTUNE_OUT_ROW_MAJOR ? p.m : p.n, columns = GFXTUNE_OUT_ROW_MAJOR ? p.n : p.m;
    int64_t tile_rows = gfxtune_ceil_div(rows, BM),
            tiles = tile_rows * gfxtune_ceil_div(columns, BN);
    for (int64_t tile = blockIdx.x; tile < tiles * p.batch; tile += gridDim.x) {
        gfxtune_product product = gfxtune_product_of(&p, tile / tiles);
        int64_t row = tile % tile_rows * BM, column = tile % tiles / tile_rows * BN;
        ScalarBlock<ScalarTile<BM, BK, GFXTUNE_LEFT_K_MAJOR>,
                    ScalarTile<BN, BK, GFXTUNE_RIGHT_K_MAJOR>>
            block;
        block.accumulate(FactorElement<GFXTUNE_LEFT_K_MAJOR>{product.left, row, p.k},
                         FactorElement<GFXTUNE_RIGHT_K_MAJOR>{product.right, column, p.k}, p.k);
        block.store(OutputSink{product}, row, column, rows, columns);
    }
}
