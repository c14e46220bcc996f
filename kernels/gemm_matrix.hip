// GEMM on the matrix cores. With SPLIT > 1, `kernel` leaves the sums of each slice of k in the
// workspace and `reduce` adds them in a fixed order.
#include <gfxtune/matrix_block.h>
#include <gfxtune/sinks.h>

using namespace gfxtune;

typedef SharedTile<BM, BK, GFXTUNE_LEFT_K_MAJOR> LeftTile;
typedef SharedTile<BN, BK, GFXTUNE_RIGHT_K_MAJOR> RightTile;
typedef MatrixBlock<LeftTile, RightTile, WM, WN, STAGES> Block;

GFXTUNE_KERNEL __launch_bounds__(Block::threads) void kernel(gfxtune_gemm_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
    int64_t rows = GFXTUNE_OUT_ROW_MAJOR ? p.m : p.n, columns = GFXTUNE_OUT_ROW_MAJOR ? p.n : p.m;
    unsigned tile_rows = gfxtune_ceil_div(rows, BM), tile_columns = gfxtune_ceil_div(columns, BN);
    unsigned tiles = tile_rows * tile_columns, slice = blockIdx.x / tiles, tile_row, tile_column;
    place_tile(blockIdx.x % tiles, tile_rows, tile_columns, tile_row, tile_column);
    int64_t row = (int64_t)tile_row * BM, column = (int64_t)tile_column * BN;

    int64_t slice_k = gfxtune_ceil_div(p.k, SPLIT * BK) * BK, first_k = slice % SPLIT * slice_k;
    int64_t depth = gfxtune_min(slice_k, p.k - first_k);
    gfxtune_product product = gfxtune_product_of(&p, slice / SPLIT);
    MatrixLoader<LeftTile, Block::threads, VEC> left(product.left.data, rows, product.left.leading,
                                                     row, first_k, depth);
    MatrixLoader<RightTile, Block::threads, VEC> right(
        product.right.data, columns, product.right.leading, column, first_k, depth);

    Block block(shared);
    block.accumulate(left, right, depth);
    if constexpr (SPLIT == 1)
        block.store(OutputSink{product}, row, column, rows, columns);
    else
        block.store(PartialSink{(float *)p.workspace + slice * rows * columns, columns}, row,
                    column, rows, columns);
}

#if SPLIT > 1
// A thread for each run of four in a row.
GFXTUNE_KERNEL __launch_bounds__(256) void reduce(gfxtune_gemm_args p) {
    constexpr int run = 4;
    int64_t rows = GFXTUNE_OUT_ROW_MAJOR ? p.m : p.n, columns = GFXTUNE_OUT_ROW_MAJOR ? p.n : p.m;
    unsigned per_row = gfxtune_ceil_div(columns, run), index = blockIdx.x * 256 + threadIdx.x;
    int64_t row = index / per_row, column = index % per_row * run, batch = blockIdx.y;
    if (row >= rows)
        return;
    int valid = at_most(columns - column, run);
    OutputSink sink{gfxtune_product_of(&p, batch)};
    auto extra = sink.fetch<run>(row, column, valid);
    Pack<float, run> sums = {};
    GFXTUNE_UNROLL
    for (int slice = 0; slice < SPLIT; slice++) {
        const float *from =
            (const float *)p.workspace + ((batch * SPLIT + slice) * rows + row) * columns + column;
        Pack<float, run> partial = load_pack<run>(from, valid, columns % run == 0);
        GFXTUNE_UNROLL
        for (int i = 0; i < run; i++)
            sums.at[i] += partial.at[i];
    }
    sink.store(row, column, valid, sums, extra);
}
#endif
