// Moves tiles from global to shared memory in two steps, so that arithmetic hides the wait.
#ifndef GFXTUNE_TILE_COPY_H
#define GFXTUNE_TILE_COPY_H

#include <gfxtune/gpu/shared_tile.h>

namespace gfxtune {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define GFXTUNE_ASYNC_COPY 1
#else
#define GFXTUNE_ASYNC_COPY 0
#endif

GFXTUNE_INLINE void close_copy_group() {
#if GFXTUNE_ASYNC_COPY
    ptx::close_copy_group();
#endif
}

// Afterwards every thread sees all but the PENDING newest groups.
template <int PENDING> GFXTUNE_INLINE void await_copy_groups() {
#if GFXTUNE_ASYNC_COPY
    ptx::await_copy_groups<PENDING>();
#endif
    __syncthreads();
}

// One thread's share of a tile: `count` vectors, all at one position of their lines. `start` each,
// and `land` them later. They go straight to shared memory where the hardware can, else they wait
// in registers. In a tile that is `turned`, a vector's elements lie apart.
template <class Tile, int THREADS, int VECTOR> struct TileCopy {
    static constexpr int per_line = Tile::line_length / VECTOR, line_step = THREADS / per_line;
    static constexpr int count = (Tile::lines + line_step - 1) / line_step;
    static constexpr int vector_bytes = VECTOR * sizeof(gfxtune_in);
    static constexpr bool scatters = Tile::turned && VECTOR > 1;
    static constexpr bool direct = GFXTUNE_ASYNC_COPY && vector_bytes >= 4 && !scatters;
    static_assert(THREADS % per_line == 0, "a line is longer than the block");

    Pack<gfxtune_in, VECTOR> waiting[direct ? 1 : count];

    static GFXTUNE_INLINE int line(int i) {
        return threadIdx.x / per_line + i * line_step;
    }
    static GFXTUNE_INLINE int position() {
        return threadIdx.x % per_line * VECTOR;
    }
    static GFXTUNE_INLINE bool takes_part() {
        return line_step <= Tile::lines || line(0) < Tile::lines;
    }
    static GFXTUNE_INLINE char *place(char *tile, int i) {
        if constexpr (line_step % Tile::swizzle_period == 0)
            return tile + i * line_step * Tile::line_bytes + Tile::line_offset(line(0), position());
        return tile + Tile::line_offset(line(i), position());
    }

    // Elements from `valid` on are zero, and are not read.
    GFXTUNE_INLINE void start(char *tile, int i, const gfxtune_in *from, int valid) {
        if (!takes_part())
            return;
#if GFXTUNE_ASYNC_COPY
        if constexpr (direct)
            return ptx::copy_async<vector_bytes>(place(tile, i), from, valid * sizeof(gfxtune_in));
#endif
        if constexpr (scatters)
            waiting[i] = load_pack<VECTOR>(from, valid, valid == VECTOR);
        else if (VECTOR > 1 && valid > 0 && valid < VECTOR)
            waiting[direct ? 0 : i] = assemble(place(tile, i), from, valid);
        else
            waiting[direct ? 0 : i] =
                load_pack<VECTOR>(from, VECTOR > 1 ? 0 : valid, valid == VECTOR);
    }

    // A whole vector, or zeros. Then `from` may be anything.
    GFXTUNE_INLINE void start_if(char *tile, int i, const gfxtune_in *from, bool inside) {
#if GFXTUNE_ASYNC_COPY
        if constexpr (direct) {
            if (takes_part())
                ptx::copy_async_if<vector_bytes>(place(tile, i), from, inside);
            return;
        }
#endif
        start(tile, i, from, inside ? VECTOR : 0);
    }

    // Part of a vector is rare, so it is put together in its place, where that takes no registers.
    static GFXTUNE_INLINE Pack<gfxtune_in, VECTOR> assemble(char *place, const gfxtune_in *from,
                                                            int valid) {
        auto *vector = (Pack<gfxtune_in, VECTOR> *)place;
        *vector = {};
        _Pragma("unroll 1") for (int i = 0; i < valid; i++) vector->at[i] = from[i];
        return *vector;
    }

    GFXTUNE_INLINE void land(char *tile) {
        if constexpr (scatters) {
            GFXTUNE_UNROLL
            for (int i = 0; i < count * VECTOR; i++)
                if (takes_part())
                    *(gfxtune_in *)(place(tile, i / VECTOR) + Tile::line_offset(0, i % VECTOR)) =
                        waiting[i / VECTOR].at[i % VECTOR];
        } else if constexpr (!direct) {
            GFXTUNE_UNROLL
            for (int i = 0; i < count; i++)
                if (takes_part())
                    *(Pack<gfxtune_in, VECTOR> *)place(tile, i) = waiting[i];
        }
    }
};

} // namespace gfxtune

#endif
