// What a Hopper kernel is launched with, and how the copy engine fetches its tiles of each factor.
#ifndef GFXTUNE_HOPPER_TILES_H
#define GFXTUNE_HOPPER_TILES_H

#include <gfxtune/hopper/async.h>
#include <gfxtune/product.h>

#if GATHER == 2
#include <gfxtune/gpu/fold.h>
#endif

namespace gfxtune {

struct Launch {
    ptx::TensorMap factors[2], out; // A, then B
    gfxtune_args p;

    // A copy, which unlike `p` need not be read again after each barrier.
    GFXTUNE_INLINE gfxtune_args product() const {
#if GATHER == 2
        return folded(p);
#else
        return p;
#endif
    }

    GFXTUNE_INLINE gfxtune_sizes sizes() const {
        gfxtune_args arguments = product();
        return gfxtune_sizes_of(&arguments);
    }
};

constexpr int line_length = 128 / sizeof(gfxtune_in), tile_depth = KS * line_length;

// Eight-bit factors are repacked if they are not k-major.
template <int SIDE>
constexpr bool arrives_k_major = GFXTUNE_K_MAJOR(SIDE) || sizeof(gfxtune_in) == 1;

// A tile is `atoms` blocks side by side, each of `lines` of 128 bytes.
template <int SIDE, int ROWS, int SHARERS> struct BulkTile {
    static constexpr bool k_major = arrives_k_major<SIDE>;
    static constexpr int lines = k_major ? ROWS : tile_depth,
                         atoms = k_major ? KS : ROWS / line_length;
    static constexpr int atom_bytes = lines * 128, bytes = atoms * atom_bytes;

    int row, batch, first_line;
    bool read_once;

    GFXTUNE_INLINE BulkTile(const gfxtune_args &p, int row, int batch, int sharer, bool read_once)
        : row(row), batch(gfxtune_factor(&p, SIDE, 1) != gfxtune_factor(&p, SIDE, 0) ? batch : 0),
          first_line(sharer * (lines / SHARERS)), read_once(read_once) {}

    GFXTUNE_INLINE ptx::Corner corner(int atom, int k) const {
        return {(k_major ? k : row) + atom * line_length, (k_major ? row : k) + first_line, batch};
    }

    GFXTUNE_INLINE void load(const Launch &launch, uint32_t tile, int k, uint32_t barrier,
                             uint16_t sharers) const {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < atoms; atom++)
            ptx::load_box<(SHARERS > 1)>(tile + atom * atom_bytes + first_line * 128,
                                         launch.factors[SIDE], corner(atom, k), barrier, sharers,
                                         read_once);
    }

    // What to add to the tile's description, for its `slab`th 64 rows and `step`th 32 bytes of k.
    static GFXTUNE_INLINE unsigned advance(int slab, int step) {
        return (k_major ? step / 4 * atom_bytes + slab * 64 * 128 + step % 4 * 32
                        : slab * atom_bytes + step * 16 * 128) /
               16;
    }
};

#if WINDOWS
// A convolution's input, whose windows the copy engine walks. No line straddles two taps.
struct LeftTile : BulkTile<GFXTUNE_LEFT, BM, 1> {
    gfxtune_part window;
    int image, group;

    GFXTUNE_INLINE LeftTile(const gfxtune_args &p, int row, int group, int, bool)
        : BulkTile(p, row, group, 0, false), window(gfxtune_window_part(&p, row)),
          image(gfxtune_quotient(row, gfxtune_volume(p.out_size, GFXTUNE_AXES))), group(group) {}

    GFXTUNE_INLINE ptx::Tap tap_at(const gfxtune_args &p, int k) const {
        uint32_t tap = 0, channels = gfxtune_group_c(&p);
        int channel = group * channels + gfxtune_split_tap(&p, k, channels, &tap);
        gfxtune_part offset = gfxtune_tap_part(&p, k);
        // Channels past the last give the zeros that belong past the end of k.
        if (KS > 1 && tap >= gfxtune_volume(p.filter, GFXTUNE_AXES))
            return {(int)p.c, image, {window.at[0], window.at[1]}, {0, 0}};
        return {channel, image, {window.at[0], window.at[1]}, {offset.at[0], offset.at[1]}};
    }

    GFXTUNE_INLINE void load(const Launch &launch, uint32_t tile, int k, uint32_t barrier,
                             uint16_t) const {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < atoms; atom++)
            ptx::load_windows(tile + atom * atom_bytes, launch.factors[GFXTUNE_LEFT],
                              tap_at(launch.product(), k + atom * line_length), barrier);
    }
};
#else
// With BM under 64 the instruction reads on into the right tile, and those sums are never stored.
typedef BulkTile<GFXTUNE_LEFT, BM, CN> LeftTile;
#endif
typedef BulkTile<GFXTUNE_RIGHT, BN, CM> RightTile;

} // namespace gfxtune

#endif
