// Loaders (see loaders.h and feed.h) that bring a ScaledTile's scales along with its elements.
#ifndef GFXTUNE_SCALED_LOADER_H
#define GFXTUNE_SCALED_LOADER_H

#include <gfxtune/gpu/scaled_tile.h>
#include <gfxtune/gpu/stored_rows.h>

namespace gfxtune {

// Finds a thread's `count` words of a tile's scales. Beyond the factor it finds those of the last
// row or block, which meet only zeros or sums that are never stored.
template <class Tile, int THREADS, int SIDE> struct ScaleWindow {
    static constexpr int count = (Tile::scale_words + THREADS - 1) / THREADS;
    static constexpr int dtype =
        SIDE == GFXTUNE_SIDE_A ? GFXTUNE_A_SCALE_DTYPE : GFXTUNE_B_SCALE_DTYPE;
    static constexpr int scale_bytes = GFXTUNE_BITS(dtype) / 8;

    // A copy, of which only what is used remains. A reference can put all of it in scratch memory.
    const gfxtune_args p;
    const char *scales;
    unsigned row_parts[count]; // in every layout, an index is a row's part plus a part for k
    int k;

    GFXTUNE_INLINE ScaleWindow(const gfxtune_args &p, int64_t batch, int64_t rows,
                               int64_t first_row, int64_t first_k)
        : p(p), k(first_k) {
        scales = (const char *)(SIDE == GFXTUNE_SIDE_A ? p.a_scale : p.b_scale) +
                 index(batch, 0, 0) * scale_bytes;
        GFXTUNE_UNROLL
        for (int i = 0; i < count; i++)
            row_parts[i] = index(0, stored_row<SIDE>(p, first_row + word(i) % Tile::rows, rows), 0);
    }

    GFXTUNE_INLINE int64_t index(int64_t batch, unsigned row, unsigned position) const {
        if constexpr (SIDE == GFXTUNE_SIDE_B)
            return gfxtune_b_block_index(&p, dtype, batch, gfxtune_b_blocks(&p, Tile::block_rows),
                                         gfxtune_b_block(&p, Tile::block_rows, row), position);
        return a_index(GFXTUNE_A_SCALE_SET(&p, batch), row, position);
    }

    GFXTUNE_INLINE int64_t a_index(int64_t batch, int64_t rows, unsigned row,
                                   unsigned position) const {
        int64_t down = gfxtune_ceil_div(rows, Tile::block_rows), i = row / Tile::block_rows;
        int64_t along = gfxtune_ceil_div(p.k, GFXTUNE_A_BLOCK_K), j = position / GFXTUNE_A_BLOCK_K;
        return batch * down * along +
               (GFXTUNE_A_SCALE_LAYOUT == GFXTUNE_KM ? j * down + i : i * along + j);
    }

    static GFXTUNE_INLINE unsigned word(int i, unsigned thread = threadIdx.x) {
        return (i * THREADS + thread) % Tile::scale_words;
    }

    // In bytes, of the scale for one quarter of the 128 positions that the i'th word covers.
    GFXTUNE_INLINE unsigned offset(int i, int quarter) const {
        unsigned last = (unsigned)p.k - 1,
                 first = k * elements_per_unit + word(i) / Tile::rows * 128;
        unsigned position = (first < last ? first : last / 128 * 128) + 32 * quarter;
        return (row_parts[i] + (unsigned)index(0, 0, position < last ? position : last)) *
               scale_bytes;
    }
};

// Through registers, in any type and layout.
template <class Tile, int THREADS, int SIDE> struct ScaleLoader : ScaleWindow<Tile, THREADS, SIDE> {
    typedef ScaleWindow<Tile, THREADS, SIDE> Window;
    using Window::Window;
    static constexpr int per_word = is_microscaled ? 4 : 1;

    uint32_t waiting[Window::count][per_word];

    GFXTUNE_INLINE void fetch(char *) {
        GFXTUNE_UNROLL
        for (int i = 0; i < Window::count * per_word; i++) {
            const char *from = this->scales + this->offset(i / per_word, i % per_word);
            waiting[i / per_word][i % per_word] = Window::scale_bytes == 4 ? *(const uint32_t *)from
                                                  : Window::scale_bytes == 2
                                                      ? *(const uint16_t *)from
                                                      : *(const uint8_t *)from;
        }
    }

    GFXTUNE_INLINE void land(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < Window::count; i++) {
            const uint32_t *bits = waiting[i];
            uint32_t *word = (uint32_t *)(tile + Tile::scales_offset) + Window::word(i);
            uint16_t narrow = (uint16_t)bits[0];
            if constexpr (is_microscaled)
                *word = bits[0] | bits[1] << 8 | bits[2] << 16 | bits[3] << 24;
            else if constexpr (Window::dtype == GFXTUNE_F32)
                *word = bits[0];
            else
                *word = gfxtune_float_bits(gfxtune_load(&narrow, 0, Window::dtype));
        }
    }
};

// Adds Scales to a loader of Elements. They go with its first piece.
template <class Tile, class Elements, class Scales> struct ScaledLoader : Elements {
    static constexpr int count = Elements::count + Scales::count;

    Scales scales;

    GFXTUNE_INLINE ScaledLoader(const gfxtune_args &p, int64_t batch, int64_t rows,
                                int64_t first_row, int64_t first_k, int64_t depth)
        : Elements(p, batch, rows, first_row, first_k, depth),
          scales(p, batch, rows, first_row, first_k) {}

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *tile) {
        scales.fetch(tile);
        scales.k += Tile::depth;
        Elements::template fetch<EDGE>(tile);
    }

    GFXTUNE_INLINE void land(char *tile) {
        scales.land(tile);
        Elements::land(tile);
    }

    template <bool EDGE> GFXTUNE_INLINE void fetch_piece(char *tile, int i) {
        if (i == 0)
            scales.fetch(tile);
        Elements::template fetch_piece<EDGE>(tile, i);
    }

    GFXTUNE_INLINE void land_piece(char *tile, int i) {
        if (i == 0)
            scales.land(tile);
        Elements::land_piece(tile, i);
    }

    GFXTUNE_INLINE void skip(int depth) {
        scales.k += depth;
        Elements::skip(depth);
    }
};

} // namespace gfxtune

#endif
