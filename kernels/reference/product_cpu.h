// product.h on the CPU: a thread for each tile.
#ifndef GFXTUNE_REFERENCE_PRODUCT_CPU_H
#define GFXTUNE_REFERENCE_PRODUCT_CPU_H

typedef double Quad __attribute__((vector_size(32), aligned(8), may_alias));

typedef struct {
    double left[DEPTH][LINE], right[DEPTH][LINE], sums[TILE][TILE];
    int64_t rows, columns, depth; // in use; the first two are whole patches
} Tiles;

static void load_tiles(Tiles *t, const Arguments *p, Tile tile, int64_t first_k) {
    for (int64_t outer = 0; outer < (LEFT_K_FASTEST ? t->rows : t->depth); outer++) {
        for (int64_t inner = 0; inner < (LEFT_K_FASTEST ? t->depth : t->rows); inner++) {
            int64_t i = LEFT_K_FASTEST ? outer : inner, k = LEFT_K_FASTEST ? inner : outer;
            t->left[k][i] = value_of(padded(p, LEFT, tile, i, first_k + k));
        }
    }
    for (int64_t outer = 0; outer < (RIGHT_K_FASTEST ? t->columns : t->depth); outer++) {
        for (int64_t inner = 0; inner < (RIGHT_K_FASTEST ? t->depth : t->columns); inner++) {
            int64_t j = RIGHT_K_FASTEST ? outer : inner, k = RIGHT_K_FASTEST ? inner : outer;
            t->right[k][j] = value_of(padded(p, RIGHT, tile, j, first_k + k));
        }
    }
}

// Four rows by eight columns.
static void add_patch(Tiles *t, int64_t row, int64_t column) {
    Quad patch[PATCH] = {{0}};
    for (int64_t k = 0; k < t->depth; k++) {
        const Quad *right = (const Quad *)&t->right[k][column];
        GFXTUNE_UNROLL
        for (int e = 0; e < PATCH; e++)
            patch[e] += t->left[k][row + e / 2] * right[e % 2];
    }
    GFXTUNE_UNROLL
    for (int e = 0; e < PATCH; e++)
        ((Quad *)&t->sums[row + e / 2][column])[e % 2] += patch[e];
}

static void expect_tile(const Reference *r, Tile tile) {
    int64_t depth = sizes_of(&r->p).depth;
    Tiles t;
    t.rows = gfxtune_ceil_div(tile.rows, 4) * 4;
    t.columns = gfxtune_ceil_div(COLUMNS_SUMMED(tile), PATCH) * PATCH;
    __builtin_memset(t.sums, 0, sizeof t.sums[0] * (uint64_t)t.rows);
    for (int64_t first_k = 0; first_k < depth; first_k += DEPTH) {
        t.depth = gfxtune_min(DEPTH, depth - first_k);
        load_tiles(&t, &r->p, tile, first_k);
        for (int64_t j = 0; j < t.columns; j += PATCH)
            for (int64_t i = 0; i < t.rows; i += 4)
                add_patch(&t, i, j);
    }
    for (int i = 0; i < tile.rows; i++)
        for (int j = 0; j < tile.columns; j++)
            expect_in_tile(r, tile, i, j, t.sums[i]);
}

GFXTUNE_KERNEL void reference(Reference r) {
    int64_t tiles = tile_count(&r.p);
#pragma omp parallel for schedule(dynamic)
    for (int64_t number = 0; number < tiles; number++)
        if (tile_at(&r.p, number).rows > 0)
            expect_tile(&r, tile_at(&r.p, number));
}

#endif
