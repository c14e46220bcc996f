// product.h on a GPU: 16 x 16 threads, each with every sixteenth row and column of a tile.
#ifndef GFXTUNE_REFERENCE_PRODUCT_GPU_H
#define GFXTUNE_REFERENCE_PRODUCT_GPU_H

typedef double Lines[DEPTH][LINE];

// A thread's elements of the next step, on their way while this one is multiplied.
typedef struct {
    Fetched left[PATCH], right[PATCH];
} Step;

// Neighbouring threads go the way that memory does.
GFXTUNE_INLINE int fetched_row(bool k_fastest, int part) {
    return part * 16 + (k_fastest ? threadIdx.x / 16 : threadIdx.x % 16);
}

GFXTUNE_INLINE int fetched_k(bool k_fastest) {
    return k_fastest ? threadIdx.x % 16 : threadIdx.x / 16;
}

GFXTUNE_INLINE Step fetch(const Arguments *p, Tile tile, int64_t first_k) {
    Step fetched;
    GFXTUNE_UNROLL
    for (int part = 0; part < PATCH; part++) {
        fetched.left[part] = padded(p, LEFT, tile, fetched_row(LEFT_K_FASTEST, part),
                                    first_k + fetched_k(LEFT_K_FASTEST));
        fetched.right[part] = padded(p, RIGHT, tile, fetched_row(RIGHT_K_FASTEST, part),
                                     first_k + fetched_k(RIGHT_K_FASTEST));
    }
    return fetched;
}

GFXTUNE_INLINE void land(Lines lines, const Fetched *fetched, bool k_fastest) {
    GFXTUNE_UNROLL
    for (int part = 0; part < PATCH; part++)
        lines[fetched_k(k_fastest)][fetched_row(k_fastest, part)] = value_of(fetched[part]);
}

// Through shared memory, so that the sums stay in registers without unrolling `expect`. A thread
// reads only what it wrote.
GFXTUNE_INLINE void expect_patch(const Reference *r, Tile tile, const double *sums, Lines lines) {
    int x = threadIdx.x % 16, y = threadIdx.x / 16;
    for (int i = 0; i < PATCH; i++) {
        GFXTUNE_UNROLL
        for (int e = 0; e < PATCH * PATCH; e++)
            if (e / PATCH == i)
                lines[y][e % PATCH * 16 + x] = sums[e];
        int row = i * 16 + y;
#pragma unroll 1
        for (int j = x; j < TILE; j += 16)
            if (row < tile.rows && j < tile.columns)
                expect_in_tile(r, tile, row, j, lines[y]);
    }
}

GFXTUNE_KERNEL __launch_bounds__(GFXTUNE_CHECK_THREADS) void reference(Reference r) {
    __shared__ Lines left, right;
    int64_t depth = sizes_of(&r.p).depth;
    int x = threadIdx.x % 16, y = threadIdx.x / 16;
    for (int64_t number = blockIdx.x; number < tile_count(&r.p); number += gridDim.x) {
        Tile tile = tile_at(&r.p, number);
        if (tile.rows == 0)
            continue;
        double sums[PATCH * PATCH] = {};
        Step fetched = fetch(&r.p, tile, 0);
        for (int64_t first_k = 0; first_k < depth; first_k += DEPTH) {
            land(left, fetched.left, LEFT_K_FASTEST);
            land(right, fetched.right, RIGHT_K_FASTEST);
            __syncthreads();
            fetched = fetch(&r.p, tile, first_k + DEPTH);
#pragma unroll 2
            for (int k = 0; k < DEPTH; k++) {
                GFXTUNE_UNROLL
                for (int e = 0; e < PATCH * PATCH; e++)
                    sums[e] += left[k][e / PATCH * 16 + y] * right[k][e % PATCH * 16 + x];
            }
            __syncthreads();
        }
        expect_patch(&r, tile, sums, left);
        __syncthreads();
    }
}

#endif
