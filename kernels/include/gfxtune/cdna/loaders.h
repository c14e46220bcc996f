// The loaders (see gpu/loaders.h) that CDNA has for plain matrices: BufferLoader, and these.
#ifndef GFXTUNE_CDNA_LOADERS_H
#define GFXTUNE_CDNA_LOADERS_H

#include <gfxtune/cdna/isa.h>
#include <gfxtune/gpu/buffer_loader.h>
#include <gfxtune/gpu/factor.h>
#include <gfxtune/gpu/tile_copy.h>

namespace gfxtune {

#ifdef __gfx950__
constexpr int direct_load_bytes = 16;
#else
constexpr int direct_load_bytes = 4;
#endif

// Straight to shared memory, so any number of tiles can be in flight.
template <class Tile, int THREADS, int SIDE>
struct DirectLoader : BufferWindow<Tile, THREADS, SIDE, direct_load_bytes> {
    typedef BufferWindow<Tile, THREADS, SIDE, direct_load_bytes> Window;
    using Window::count, Window::Window;
    static constexpr int pieces = count;
    static constexpr bool direct = true;

    unsigned first_lane = isa::uniform(threadIdx.x / GFXTUNE_WAVE_SIZE * GFXTUNE_WAVE_SIZE);

    template <bool EDGE> GFXTUNE_INLINE void fetch_piece(char *tile, int i) {
        isa::load_to_shared<direct_load_bytes>(tile + Window::place(i, first_lane), this->buffer,
                                               this->template offset<EDGE>(i));
    }

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < pieces; i++)
            fetch_piece<EDGE>(tile, i);
        this->skip(Tile::depth);
    }

    GFXTUNE_INLINE void land_piece(char *, int) {}
    GFXTUNE_INLINE void land(char *) {}
};

#if GFXTUNE_A_BLOCK_K
// The descriptor sees to it that a word of the tile's scales is an aligned word of the tensor.
template <class Tile, int THREADS, int SIDE>
struct DirectScaleLoader : ScaleWindow<Tile, THREADS, SIDE> {
    typedef ScaleWindow<Tile, THREADS, SIDE> Window;
    using Window::Window;

    isa::Buffer buffer = isa::buffer(this->scales, 1U << 31);
    unsigned first_lane = isa::uniform(threadIdx.x / GFXTUNE_WAVE_SIZE * GFXTUNE_WAVE_SIZE);

    GFXTUNE_INLINE void fetch(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < Window::count; i++)
            isa::load_to_shared<4>(tile + Tile::scales_offset + 4 * Window::word(i, first_lane),
                                   buffer, this->offset(i, 0));
    }

    GFXTUNE_INLINE void land(char *) {}
};

template <class Tile, int THREADS, int SIDE>
using DirectFactorLoader =
    ScaledLoader<Tile, DirectLoader<Tile, THREADS, SIDE>, DirectScaleLoader<Tile, THREADS, SIDE>>;
#else
template <class Tile, int THREADS, int SIDE>
using DirectFactorLoader = DirectLoader<Tile, THREADS, SIDE>;
#endif

} // namespace gfxtune

#endif
