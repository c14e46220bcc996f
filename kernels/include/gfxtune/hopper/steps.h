// A step is what a consumer does with one filled slot of the pipeline. It has
//
//   multiply(pipeline, sums, warp)
//   runs_on: wgmma adds straight into the sums, and may still be running when `multiply` returns.
//       The step then releases the slot before this one. Otherwise it releases this one, and finds
//       the sums zeroed at the start of a tile.
//   sum_factor: by which a step that runs on has its finished sums multiplied
//   Scales: what else the slot must hold; see scales.h
#ifndef GFXTUNE_HOPPER_STEPS_H
#define GFXTUNE_HOPPER_STEPS_H

#include <gfxtune/hopper/tiles.h>
#include <gfxtune/hopper/wgmma.h>

namespace gfxtune {

struct NoScales {
    static constexpr int bytes = 0;
};

template <int SLABS, int COUNT>
GFXTUNE_INLINE void finish_products(gfxtune_sum (&sums)[SLABS][COUNT]) {
    ptx::await_products<0>();
    GFXTUNE_UNROLL
    for (int slab = 0; slab < SLABS; slab++)
        ptx::settle(sums[slab]);
}

// Starts the product of SLABS slabs from `slab` on, over `lines` of the slot from `line` on.
// It leaves out their first SKIPPED steps, of four to a line. Without `keeps`, it replaces the
// sums.
template <class S, int SKIPPED = 0, class Ring, int SLABS, int COUNT>
GFXTUNE_INLINE void start_products(const Ring &ring, gfxtune_sum (&sums)[SLABS][COUNT],
                                   unsigned slab, int line, int lines, bool keeps) {
    typedef LeftTileOf<S> Left;
    typedef RightTileOf<S> Right;
    uint64_t left =
        ptx::describe_factor(ring.start + 16 * Left::advance(slab, 0), Left::atom_bytes);
    uint64_t right = ptx::describe_factor(ring.start + Left::bytes, Right::atom_bytes);
    unsigned distance = ring.slot * (Ring::slot_bytes / 16);
    ptx::begin_products();
    GFXTUNE_UNROLL
    for (int i = 0; i < (4 * lines - SKIPPED) * SLABS; i++) {
        int step = 4 * line + SKIPPED + i / SLABS;
        ptx::multiply<GFXTUNE_DTYPE, Left::k_major, Right::k_major>(
            sums[i % SLABS], ptx::moved_on(left, distance + Left::advance(i % SLABS, step)),
            ptx::moved_on(right, distance + Right::advance(0, step)), keeps || i >= SLABS);
    }
    ptx::close_products();
}

template <class S, int SKIPPED> struct PlainStep {
    // The instruction keeps only about 14 bits of an f8 sum, so we add up short stretches of k.
    static constexpr bool runs_on = GFXTUNE_DTYPE != GFXTUNE_F8;
    static constexpr float sum_factor = 1;
    typedef NoScales Scales;
    static_assert(runs_on || SKIPPED == 0, "stretches are multiplied whole");

    template <class Ring, int COUNT>
    static GFXTUNE_INLINE void multiply(const Ring &ring, gfxtune_sum (&sums)[S::slabs][COUNT],
                                        unsigned warp) {
        if constexpr (runs_on) {
            start_products<S, SKIPPED>(ring, sums, S::first_slab(warp), 0, S::lines,
                                       ring.consumed > 0);
            ptx::await_products<1>();
            ring.release_previous();
        } else {
            add_up_stretches(ring, sums, warp);
        }
    }

    template <class Ring, int COUNT>
    static GFXTUNE_INLINE void
    add_up_stretches(const Ring &ring, gfxtune_sum (&sums)[S::slabs][COUNT], unsigned warp) {
        constexpr int stretch = S::lines < 2 ? S::lines : 2;
        GFXTUNE_UNROLL
        for (int line = 0; line < S::lines; line += stretch) {
            gfxtune_sum part[S::slabs][COUNT];
            start_products<S>(ring, part, S::first_slab(warp), line, stretch, false);
            finish_products(part);
            if (line + stretch == S::lines)
                ring.release(ring.slot);
            GFXTUNE_UNROLL
            for (int e = 0; e < S::slabs * COUNT; e++)
                sums[e % S::slabs][e / S::slabs] += part[e % S::slabs][e / S::slabs];
        }
    }
};

} // namespace gfxtune

#endif
