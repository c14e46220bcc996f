// Loaders (see loaders.h) on CDNA's buffer instructions, for plain matrices. The hardware's range
// check takes the place of every branch at an edge. The descriptor sees to it that a vector lies
// wholly inside or outside, and that a tile's lines span less than 2 GiB.
#ifndef GFXTUNE_CDNA_LOADERS_H
#define GFXTUNE_CDNA_LOADERS_H

#include <gfxtune/cdna/isa.h>
#include <gfxtune/gpu/tile_copy.h>
#include <gfxtune/product.h>

namespace gfxtune {

// The part of a factor that the next tile covers. It moves along k, so a factor may be any size.
template <class Tile, int SIDE> struct BufferWindow {
    const gfxtune_in *start;
    int leading, rows, k_left;

    GFXTUNE_INLINE BufferWindow(const gfxtune_args &p, int64_t batch, int64_t all_rows,
                                int64_t first_row, int64_t first_k, int64_t depth)
        : leading(gfxtune_leading(&p, SIDE)), rows(at_most(all_rows - first_row, Tile::rows)),
          k_left(depth) {
        start = gfxtune_factor(&p, SIDE, batch) +
                (Tile::k_major ? first_row * leading + first_k : first_k * leading + first_row);
    }

    // It ends with the last line inside the factor.
    GFXTUNE_INLINE isa::Buffer buffer() const {
        int depth = k_left < 0 ? 0 : k_left < Tile::depth ? k_left : Tile::depth;
        return isa::buffer(start, (Tile::k_major ? rows : depth) * leading * sizeof(gfxtune_in));
    }

    GFXTUNE_INLINE unsigned offset(int line, int position) const {
        constexpr unsigned outside = 1U << 31;
        unsigned inside = (line * leading + position) * (unsigned)sizeof(gfxtune_in);
        return position < (Tile::k_major ? k_left : rows) ? inside : outside;
    }

    GFXTUNE_INLINE void advance() {
        start += Tile::k_major ? Tile::depth : Tile::depth * leading;
        k_left -= Tile::depth;
    }
};

// Sixteen bytes a lane, which wait in registers.
template <class Tile, int THREADS, int SIDE> struct BufferLoader : BufferWindow<Tile, SIDE> {
    using BufferWindow<Tile, SIDE>::BufferWindow;
    typedef TileCopy<Tile, THREADS, sizeof(isa::Words) / sizeof(gfxtune_in)> Copy;
    static constexpr int count = Copy::count;
    static constexpr bool direct = false;

    isa::Words waiting[count];

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *) {
        isa::Buffer buffer = this->buffer();
        unsigned first = this->offset(Copy::line(0), Copy::position());
        unsigned step = Copy::line_step * this->leading * sizeof(gfxtune_in);
        GFXTUNE_UNROLL
        for (int i = 0; i < count; i++)
            waiting[i] = isa::load(buffer, first + i * step);
        this->advance();
    }

    GFXTUNE_INLINE void land(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < count; i++)
            if (Copy::takes_part())
                *(isa::Words *)Copy::place(tile, i) = waiting[i];
    }
};

// Straight to shared memory. Lanes land in their order, so the swizzle is applied to what they
// read.
template <class Tile, int THREADS, int SIDE> struct DirectLoader : BufferWindow<Tile, SIDE> {
    using BufferWindow<Tile, SIDE>::BufferWindow;
#ifdef __gfx950__
    static constexpr int lane_bytes = 16;
#else
    static constexpr int lane_bytes = 4;
#endif
    static constexpr int step = THREADS * lane_bytes, count = (Tile::bytes + step - 1) / step;
    static constexpr bool direct = true;

    // The offset of what belongs at a byte of the tile. The swizzle is its own inverse.
    GFXTUNE_INLINE unsigned source_of(unsigned place) const {
        unsigned line = place / Tile::line_bytes, chunk = place % Tile::line_bytes / 16;
        unsigned source =
            Tile::line_offset(line, chunk * 16 / sizeof(gfxtune_in)) % Tile::line_bytes;
        return this->offset(line, source / sizeof(gfxtune_in)) + place % 16;
    }

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *tile) {
        isa::Buffer buffer = this->buffer();
        int wave_start = isa::uniform(threadIdx.x / 64 * 64 * lane_bytes);
        GFXTUNE_UNROLL
        for (int first = 0; first < Tile::bytes; first += step) {
            if (Tile::bytes >= step || wave_start < Tile::bytes)
                isa::load_to_shared<lane_bytes>(tile + first + wave_start, buffer,
                                                source_of(first + threadIdx.x * lane_bytes));
        }
        this->advance();
    }

    GFXTUNE_INLINE void land(char *) {}
};

} // namespace gfxtune

#endif
