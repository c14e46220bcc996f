// Feeds a ring of slots from a pair of loaders (see gpu/loaders.h), a piece at a time, so that the
// main loop can spread the work among its matrix instructions.
#ifndef GFXTUNE_FEED_H
#define GFXTUNE_FEED_H

#include <gfxtune/target.h>

namespace gfxtune {

// Any loader will do, as a single piece. If its loads pass through registers, it runs a tile
// further ahead: a piece lands, and its registers take the same piece of the next tile.
template <class Left, class Right, int DEPTH, class = void> struct Feed {
    static constexpr bool in_pieces = false;
    template <class Loader> static constexpr int pieces = 1;

    template <class Loader> static GFXTUNE_INLINE void fetch_first(Loader &loader, char *tile) {
        loader.template fetch<true>(tile);
    }
    template <class Loader> static GFXTUNE_INLINE void refill(Loader &loader, char *tile, int) {
        loader.land(tile);
        loader.template fetch<true>(tile);
    }
};

// Loaders with `pieces` also have fetch_piece<EDGE>(tile, i), land_piece(tile, i), skip(depth),
// end_after(depth) and k_left. They give the last tile of k first. Only that one can be ragged, so
// the main loop needs no test for the edge.
template <class Left, class Right, int DEPTH>
struct Feed<Left, Right, DEPTH, decltype((void)(Left::pieces + Right::pieces))> {
    static constexpr bool in_pieces = true;
    template <class Loader> static constexpr int pieces = Loader::pieces + 1; // and moving on

    template <class Loader> static GFXTUNE_INLINE void fetch_first(Loader &loader, char *tile) {
        int before_last = loader.k_left > 0 ? (loader.k_left - 1) / DEPTH * DEPTH : 0;
        loader.skip(before_last);
        loader.template fetch<true>(tile);
        loader.skip(-before_last - DEPTH);
        loader.end_after(before_last);
    }
    template <class Loader> static GFXTUNE_INLINE void refill(Loader &loader, char *tile, int i) {
        if (i == Loader::pieces)
            return loader.skip(DEPTH);
        loader.land_piece(tile, i);
        loader.template fetch_piece<false>(tile, i);
    }
};

} // namespace gfxtune

#endif
