// Widens tiles of a product's factors into the panels that a CPU micro-kernel reads.
#ifndef GFXTUNE_CPU_PACK_H
#define GFXTUNE_CPU_PACK_H

#include <gfxtune/product.h>

typedef struct {
    int side;
    int64_t batch, first_row, rows, first_k, depth; // `rows` is the end of those that may be read
} Tile;

GFXTUNE_INLINE gfxtune_sum tile_element(const gfxtune_args *p, Tile tile, int64_t row, int64_t k) {
    return gfxtune_element(p, tile.side, tile.batch, gfxtune_row_part(p, tile.side, row),
                           gfxtune_k_part(p, tile.side, tile.first_k + k));
}

// Rows past the end repeat the last one; their sums are never stored.
GFXTUNE_INLINE int64_t tile_row(Tile tile, int i) {
    return gfxtune_min(tile.first_row + i, tile.rows - 1);
}

// panel[i * line + k]
GFXTUNE_INLINE void pack_by_rows(gfxtune_sum *restrict panel, int width, int64_t line,
                                 const gfxtune_args *p, Tile tile) {
    for (int i = 0; i < width; i++)
        for (int64_t k = 0; k < tile.depth; k++)
            panel[i * line + k] = tile_element(p, tile, tile_row(tile, i), k);
}

// Asks for the `part`th of `parts` shares of a plain matrix's tile, which is `width` rows high.
GFXTUNE_INLINE void prefetch_share(int width, const gfxtune_args *p, Tile tile, uint32_t part,
                                   uint32_t parts) {
    enum { PER_LINE = 64 / sizeof(gfxtune_in) };
    bool k_major = GFXTUNE_K_MAJOR(tile.side);
    uint32_t along = (uint32_t)gfxtune_ceil_div(k_major ? KC : width, PER_LINE),
             lines = along * (uint32_t)(k_major ? width : KC);
    for (uint32_t line = part; GFXTUNE_IS_PLAIN && !GFXTUNE_IS_QUANTIZED && line < lines;
         line += parts) {
        int64_t slow = line / along, fast = (int64_t)(line % along) * PER_LINE;
        int64_t offset =
            gfxtune_row_part(p, tile.side, tile.first_row + (k_major ? slow : fast)).offset +
            gfxtune_k_part(p, tile.side, tile.first_k + (k_major ? fast : slow)).offset;
        __builtin_prefetch(gfxtune_factor(p, tile.side, tile.batch) + offset, 0, 2);
    }
}

typedef gfxtune_sum Quad
    __attribute__((vector_size(4 * sizeof(gfxtune_sum)), aligned(4), may_alias));

// Four rows by four positions of k.
GFXTUNE_INLINE void transpose_square(gfxtune_sum *to, int64_t width, const gfxtune_sum *from,
                                     int64_t line) {
    Quad a = *(const Quad *)from, b = *(const Quad *)(from + line),
         c = *(const Quad *)(from + 2 * line), d = *(const Quad *)(from + 3 * line);
    Quad low_ab = {a[0], b[0], a[1], b[1]}, high_ab = {a[2], b[2], a[3], b[3]};
    Quad low_cd = {c[0], d[0], c[1], d[1]}, high_cd = {c[2], d[2], c[3], d[3]};
    *(Quad *)to = (Quad){low_ab[0], low_ab[1], low_cd[0], low_cd[1]};
    *(Quad *)(to + width) = (Quad){low_ab[2], low_ab[3], low_cd[2], low_cd[3]};
    *(Quad *)(to + 2 * width) = (Quad){high_ab[0], high_ab[1], high_cd[0], high_cd[1]};
    *(Quad *)(to + 3 * width) = (Quad){high_ab[2], high_ab[3], high_cd[2], high_cd[3]};
}

// panel[k * width + i]
GFXTUNE_INLINE void pack_by_k(gfxtune_sum *restrict panel, int width, const gfxtune_args *p,
                              Tile tile) {
    int64_t k = 0;
    if (GFXTUNE_IS_PLAIN && GFXTUNE_K_MAJOR(tile.side) && width % 4 == 0) {
        _Alignas(64) gfxtune_sum rows[4 * KC];
        for (int i = 0; i < width; i += 4, tile.first_row += 4) {
            pack_by_rows(rows, 4, KC, p, tile);
            for (k = 0; k < tile.depth; k += 4)
                transpose_square(panel + k * width + i, width, rows + k, KC);
        }
    } else if (GFXTUNE_IS_PLAIN && tile.first_row + width <= tile.rows) {
        for (; k < tile.depth; k++)
            for (int i = 0; i < width; i++)
                panel[k * width + i] = tile_element(p, tile, tile.first_row + i, k);
    } else {
        gfxtune_part parts[MR + NR];
        for (int i = 0; i < width; i++)
            parts[i] = gfxtune_row_part(p, tile.side, tile_row(tile, i));
        for (; k < tile.depth; k++)
            for (int i = 0; i < width; i++)
                panel[k * width + i] =
                    gfxtune_element(p, tile.side, tile.batch, parts[i],
                                    gfxtune_k_part(p, tile.side, tile.first_k + k));
    }
}

#endif
