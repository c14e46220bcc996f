// Left tiles of a convolution's input, where that is no plain matrix.
#ifndef GFXTUNE_HOPPER_CONV_TILES_H
#define GFXTUNE_HOPPER_CONV_TILES_H

#include <gfxtune/gpu/loaders.h>
#include <gfxtune/hopper/tiles.h>

namespace gfxtune {

// TMA walks the windows, in its im2col mode. No line straddles two taps.
template <class S> struct WindowTile : MatrixLeftTile<S> {
    gfxtune_part window;
    int image, group;

    GFXTUNE_INLINE WindowTile(const gfxtune_args &p, const Work &work, int, bool)
        : MatrixLeftTile<S>(p, work, 0, false), window(gfxtune_window_part(&p, work.row)),
          image(gfxtune_quotient(work.row, gfxtune_volume(p.out_size, GFXTUNE_AXES))),
          group(work.batch) {}

    GFXTUNE_INLINE ptx::Tap<2> tap_at(const gfxtune_args &p, int k) const {
        uint32_t tap = 0, channels = gfxtune_group_c(&p);
        int channel = group * channels + gfxtune_split_tap(&p, k, channels, &tap);
        gfxtune_part offset = gfxtune_tap_part(&p, k);
        // Channels past the last give the zeros that belong past the end of k.
        if (S::lines > 1 && tap >= gfxtune_volume(p.filter, GFXTUNE_AXES))
            return {(int)p.c, image, {window.at[0], window.at[1]}, {0, 0}};
        return {channel, image, {window.at[0], window.at[1]}, {offset.at[0], offset.at[1]}};
    }

    GFXTUNE_INLINE void load(const Launch &launch, uint32_t tile, int k, uint32_t barrier,
                             uint16_t) const {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < S::lines; atom++)
            ptx::load_windows(tile + atom * WindowTile::atom_bytes, launch.factors[GFXTUNE_LEFT],
                              tap_at(S::product(launch), k + atom * line_length), barrier);
    }
};

// For a shape that `gathers`: four warps copy the tile piece by piece, with cp.async.
template <class S> struct GatheredTile : MatrixLeftTile<S> {
    Loader<SharedTile<S::rows, line_length, true>, 128, line_length / 8, GFXTUNE_LEFT> loader;

    GFXTUNE_INLINE GatheredTile(const gfxtune_args &p, const Work &work, int, bool)
        : MatrixLeftTile<S>(p, work, 0, false),
          loader(p, work.batch, gfxtune_sizes_of(&p).rows, work.row, work.first * S::depth,
                 (int)gfxtune_min(work.count * S::depth,
                                  gfxtune_sizes_of(&p).depth - work.first * S::depth)) {}

    // Each call takes the next slot of k.
    GFXTUNE_INLINE void gather(char *tile, uint32_t barrier) {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < S::lines; atom++)
            loader.template fetch<true>(tile + atom * GatheredTile::atom_bytes);
        ptx::arrive_after_copies(barrier);
    }
};

} // namespace gfxtune

#endif
