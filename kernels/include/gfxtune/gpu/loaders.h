// Walks along k through one factor of a product, a tile at a time. A loader has
//
//   is_regular(): tiles that lie inside k may be fetched without EDGE, which is faster
//   fetch<EDGE>(tile), land(tile)
#ifndef GFXTUNE_LOADERS_H
#define GFXTUNE_LOADERS_H

#include <gfxtune/gpu/tile_copy.h>
#include <gfxtune/product.h>

namespace gfxtune {

#if GFXTUNE_IS_PLAIN
template <class Tile, int THREADS, int VECTOR, int SIDE>
struct Loader : TileCopy<Tile, THREADS, VECTOR> {
    const gfxtune_in *origin, *next;
    int64_t leading, k_left;
    int rows_left;

    GFXTUNE_INLINE Loader(const gfxtune_args &p, int64_t batch, int64_t rows, int64_t first_row,
                          int64_t first_k, int64_t depth)
        : origin(gfxtune_factor(&p, SIDE, batch)), leading(gfxtune_leading(&p, SIDE)),
          k_left(depth), rows_left(at_most(rows - first_row, Tile::rows)) {
        next = origin + ((Tile::k_major ? first_row : first_k) + this->line(0)) * leading +
               (Tile::k_major ? first_k : first_row) + this->position();
    }

    GFXTUNE_INLINE bool is_regular() const {
        return rows_left == Tile::rows;
    }

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *tile) {
        int depth = at_most(k_left, Tile::depth);
        int lines = Tile::k_major ? rows_left : depth;
        int along = at_most((Tile::k_major ? depth : rows_left) - this->position(), VECTOR);
        GFXTUNE_UNROLL
        for (int i = 0; i < this->count; i++) {
            int valid = !EDGE ? VECTOR : this->line(i) < lines ? along : 0;
            this->start(tile, i, valid ? next + i * this->line_step * leading : origin, valid);
        }
        next += Tile::k_major ? Tile::depth : Tile::depth * leading;
        k_left -= Tile::depth;
    }
};
#else
// Gathers. The descriptor sees to it that a vector is contiguous, and all data or all padding. Rows
// past the end repeat the last ones; their sums are never stored.
template <class Tile, int THREADS, int VECTOR, int SIDE>
struct Loader : TileCopy<Tile, THREADS, VECTOR> {
    static constexpr int own_rows = Tile::k_major ? TileCopy<Tile, THREADS, VECTOR>::count : 1;

    const gfxtune_args &p;
    const gfxtune_in *row_starts[own_rows];
    gfxtune_part row_parts[own_rows]; // whose offsets have gone into the starts
    unsigned next_k, end_k;

    GFXTUNE_INLINE Loader(const gfxtune_args &p, int64_t batch, int64_t rows, int64_t first_row,
                          int64_t first_k, int64_t depth)
        : p(p), next_k(first_k), end_k(first_k + depth) {
        GFXTUNE_UNROLL
        for (int i = 0; i < own_rows; i++) {
            int64_t row = first_row + (Tile::k_major ? this->line(i) : this->position());
            row_parts[i] =
                gfxtune_row_part(&p, SIDE, gfxtune_min(row, rows - (Tile::k_major ? 1 : VECTOR)));
            row_starts[i] = gfxtune_factor(&p, SIDE, batch) + row_parts[i].offset;
            row_parts[i].offset = 0;
        }
    }

    GFXTUNE_INLINE bool is_regular() const {
        return gfxtune_k_run(&p) % Tile::depth == 0;
    }

    // Within a run of k, only the tile's start takes a division.
    GFXTUNE_INLINE void fetch_in_run(char *tile) {
        int64_t start = gfxtune_k_part(&p, SIDE, next_k).offset;
        int64_t step = Tile::k_major && VECTOR > 1 ? 1 : gfxtune_k_part(&p, SIDE, 1).offset;
        GFXTUNE_UNROLL
        for (int i = 0; i < this->count; i++)
            this->start(tile, i,
                        row_starts[i % own_rows] +
                            (Tile::k_major ? this->position() : this->line(i)) * step + start,
                        VECTOR);
        next_k += Tile::depth;
    }

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *tile) {
        if constexpr (!EDGE)
            return fetch_in_run(tile);
        GFXTUNE_UNROLL
        for (int i = 0; i < this->count; i++) {
            unsigned k = next_k + (Tile::k_major ? this->position() : this->line(i));
            int64_t offset;
            bool inside = gfxtune_join(&p, SIDE, row_parts[i % own_rows],
                                       gfxtune_k_part(&p, SIDE, k), &offset) &
                          (k < end_k);
            this->start_if(tile, i, row_starts[i % own_rows] + offset, inside);
        }
        next_k += Tile::depth;
    }
};
#endif

} // namespace gfxtune

#endif
