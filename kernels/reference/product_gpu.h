// product.h on a GPU: 16 x 16 threads, each with every sixteenth row and column of a tile.
#ifndef GFXTUNE_REFERENCE_PRODUCT_GPU_H
#define GFXTUNE_REFERENCE_PRODUCT_GPU_H

typedef double Lines[DEPTH][LINE];

// Through shared memory, so that the sums stay in registers without unrolling `expect`.
GFXTUNE_INLINE void expect_patch(const Reference *r, Sizes sizes, Corner corner, const double *sums,
                                 Lines lines) {
    int x = threadIdx.x % 16, y = threadIdx.x / 16;
    for (int i = 0; i < PATCH; i++) {
        GFXTUNE_UNROLL
        for (int e = 0; e < PATCH * PATCH; e++)
            if (e / PATCH == i)
                lines[y][e % PATCH * 16 + x] = sums[e];
        int64_t row = corner.row + i * 16 + y;
#pragma unroll 1
        for (int j = x; j < TILE; j += 16)
            if (row < sizes.rows && corner.column + j < sizes.columns)
                expect(r, corner.batch, row, corner.column + j, lines[y][j]);
    }
}

GFXTUNE_KERNEL __launch_bounds__(GFXTUNE_CHECK_THREADS) void reference(Reference r) {
    __shared__ Lines left, right;
    Sizes sizes = sizes_of(&r.p);
    int x = threadIdx.x % 16, y = threadIdx.x / 16;
    for (int64_t tile = blockIdx.x; tile < tile_count(sizes); tile += gridDim.x) {
        Corner corner = tile_corner(sizes, tile);
        double sums[PATCH * PATCH] = {};
        for (int64_t first_k = 0; first_k < sizes.depth; first_k += DEPTH) {
            GFXTUNE_UNROLL
            for (int part = 0; part < TILE; part += 16) {
                int i = part + (LEFT_K_FASTEST ? y : x), k = LEFT_K_FASTEST ? x : y;
                left[k][i] = padded_left(&r.p, sizes, corner, i, first_k + k);
                i = part + (RIGHT_K_FASTEST ? y : x), k = RIGHT_K_FASTEST ? x : y;
                right[k][i] = padded_right(&r.p, sizes, corner, i, first_k + k);
            }
            __syncthreads();
#pragma unroll 2
            for (int k = 0; k < DEPTH; k++) {
                GFXTUNE_UNROLL
                for (int e = 0; e < PATCH * PATCH; e++)
                    sums[e] += left[k][e / PATCH * 16 + y] * right[k][e % PATCH * 16 + x];
            }
            __syncthreads();
        }
        expect_patch(&r, sizes, corner, sums, left);
        __syncthreads();
    }
}

#endif
