// A loader (see loaders.h) on AMD's buffer instructions, for matrices. The hardware's range
// check takes the place of every branch at an edge. The descriptor sees to it that 16 bytes lie
// wholly inside or outside the factor, and that a tile's lines span less than 2 GiB:
// where rows are gathered (see stored_rows.h), that is the whole factor.
#ifndef GFXTUNE_BUFFER_LOADER_H
#define GFXTUNE_BUFFER_LOADER_H

#include <gfxtune/gpu/amd_isa.h>
#include <gfxtune/gpu/scaled_tile.h>
#include <gfxtune/gpu/stored_rows.h>
#include <gfxtune/packing.h>
#include <gfxtune/product.h>

namespace gfxtune {

// The part of a factor that the next tile covers, as `count` loads of LANE_BYTES by each thread.
// Only the buffer moves along k, which is scalar work: a lane's offsets in it stay the same.
//
// Lanes fill the tile in their order, so the swizzle is applied to what they read. Loads that would
// pass the tile's end start over at its beginning, so that every wave makes the same number.
template <class Tile, int THREADS, int SIDE, int LANE_BYTES> struct BufferWindow {
    static constexpr unsigned element = sizeof(gfxtune_in), outside = 1U << 31;
    static constexpr unsigned line_bytes = Tile::line_length * element;
    static constexpr unsigned bytes = Tile::lines * line_bytes, step = THREADS * LANE_BYTES;
    static constexpr int count = (bytes + step - 1) / step;
    static constexpr int packing = SIDE == GFXTUNE_SIDE_B ? GFXTUNE_B_PACKING : GFXTUNE_NONE;
    // AITER's shuffle interleaves 16 lines, 16 bytes at a time.
    static constexpr unsigned interleaved = packing == GFXTUNE_AITER ? 16 : 1;

    isa::Buffer buffer;
    unsigned pitch, rows, offsets[count];
    int k_left;

    GFXTUNE_INLINE BufferWindow(const gfxtune_args &p, int64_t batch, int64_t all_rows,
                                int64_t first_row, int64_t first_k, int64_t depth)
        : pitch(gfxtune_leading(&p, SIDE) * element / elements_per_unit),
          rows(at_most(all_rows - first_row, Tile::rows)), k_left(depth) {
        const char *factor = (const char *)gfxtune_factor(&p, SIDE, batch);
        int64_t origin = is_gathered<SIDE> ? 0 : first_row;
        int64_t start = Tile::k_major ? origin * pitch + first_k * element * interleaved
                                      : first_k * pitch + origin * element;
        buffer = isa::buffer(factor + start, 0);
        skip(0);
        GFXTUNE_UNROLL
        for (int i = 0; i < count; i++) {
            if constexpr (is_gathered<SIDE>)
                offsets[i] = gathered_source(p, first_row, all_rows, i);
            else
                offsets[i] = Tile::k_major || position(i) < rows * element
                                 ? source(line(i), position(i))
                                 : outside;
        }
    }

    // The byte of the tile, padding aside, at which a thread's i'th load lands.
    static GFXTUNE_INLINE unsigned place(int i, unsigned thread = threadIdx.x) {
        unsigned byte = i * step + thread * LANE_BYTES;
        return (i + 1) * step <= bytes ? byte : byte % bytes;
    }
    static GFXTUNE_INLINE unsigned line(int i) {
        return place(i) / line_bytes;
    }
    // The byte of that line which belongs there. The swizzle is its own inverse.
    static GFXTUNE_INLINE unsigned position(int i) {
        return place(i) % line_bytes ^ Tile::swizzle(line(i)) * 16;
    }

    GFXTUNE_INLINE unsigned source(unsigned line, unsigned position) const {
        if constexpr (packing == GFXTUNE_AITER)
            return gfxtune_packed_element(packing, 8, pitch, 0, line, position);
        return line * pitch + position;
    }

    GFXTUNE_INLINE unsigned gathered_source(const gfxtune_args &p, int64_t first_row,
                                            int64_t all_rows, int i) const {
        unsigned row = Tile::k_major ? line(i) : position(i) / element;
        unsigned stored = stored_row<SIDE>(p, first_row + row, all_rows);
        unsigned offset =
            Tile::k_major ? source(stored, position(i)) : source(line(i), stored * element);
        return row < rows ? offset : outside;
    }

    // Only a tile at the EDGE may pass the end of k.
    template <bool EDGE> GFXTUNE_INLINE unsigned offset(int i) const {
        bool inside = !EDGE || !Tile::k_major || (int)(position(i) / element) < k_left;
        return inside ? offsets[i] : outside;
    }

    // Moves along k. The buffer ends with the tile's last line inside the factor.
    GFXTUNE_INLINE void skip(int depth) {
        isa::move(buffer, (int64_t)depth * (Tile::k_major ? element * interleaved : pitch));
        end_after(k_left - depth);
    }

    GFXTUNE_INLINE void end_after(int depth) {
        unsigned lines = Tile::k_major ? rows : depth < Tile::depth ? depth : Tile::depth;
        isa::resize(buffer,
                    depth > 0 ? Tile::k_major && is_gathered<SIDE> ? outside : lines * pitch : 0);
        k_left = depth;
    }
};

// Sixteen bytes a lane, which wait in registers.
template <class Tile, int THREADS, int SIDE>
struct BufferLoader : BufferWindow<Tile, THREADS, SIDE, 16> {
    typedef BufferWindow<Tile, THREADS, SIDE, 16> Window;
    using Window::count, Window::Window;
    static constexpr int pieces = count, padding = Tile::line_bytes - Window::line_bytes;
    static constexpr bool direct = false;

    isa::Words waiting[count];

    template <bool EDGE> GFXTUNE_INLINE void fetch_piece(char *, int i) {
        waiting[i] = isa::load(this->buffer, this->template offset<EDGE>(i));
    }

    GFXTUNE_INLINE void land_piece(char *tile, int i) {
        auto padded = [](unsigned place) { return place + place / Window::line_bytes * padding; };
        if ((i + 1) * Window::step <= Window::bytes) // the second term folds into the instruction
            tile = tile + padded(Window::place(0)) + padded(i * Window::step);
        else
            tile += padded(Window::place(i));
        *(isa::Words *)tile = in_order(waiting[i]);
    }

    // Our own packing permutes 4-bit elements within 16 bytes.
    static GFXTUNE_INLINE isa::Words in_order(isa::Words packed) {
        if constexpr (Window::packing != GFXTUNE_GFXTUNE || elements_per_unit == 1)
            return packed;
        isa::Words words = {};
        GFXTUNE_UNROLL
        for (int k = 0; k < 32; k++) {
            int place = gfxtune_packed_element(Window::packing, 4, 0, 32, 0, k);
            words[k / 8] |= ((unsigned)packed[place / 8] >> place % 8 * 4 & 15) << k % 8 * 4;
        }
        return words;
    }

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < pieces; i++)
            fetch_piece<EDGE>(tile, i);
        this->skip(Tile::depth);
    }

    GFXTUNE_INLINE void land(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < pieces; i++)
            land_piece(tile, i);
    }
};

} // namespace gfxtune

#endif
