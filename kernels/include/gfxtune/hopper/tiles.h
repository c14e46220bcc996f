// How TMA, Hopper's copy engine, fetches a tile of a factor, and where wgmma then finds its parts.
#ifndef GFXTUNE_HOPPER_TILES_H
#define GFXTUNE_HOPPER_TILES_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

// Eight-bit factors are repacked if they are not k-major.
template <int SIDE>
constexpr bool arrives_k_major = GFXTUNE_K_MAJOR(SIDE) || sizeof(gfxtune_in) == 1;

// A tile is `atoms` blocks side by side, each of `lines` of 128 bytes. SHARERS workgroups need it.
// Each loads a part of every atom and multicasts that to the others.
template <int SIDE, int ROWS, int DEPTH, int SHARERS, bool K_MAJOR = arrives_k_major<SIDE>>
struct BulkTile {
    static constexpr bool k_major = K_MAJOR;
    static constexpr int lines = k_major ? ROWS : DEPTH;
    static constexpr int atoms = (k_major ? DEPTH : ROWS) / line_length;
    static constexpr int atom_bytes = lines * 128, bytes = atoms * atom_bytes;

    int row, batch, first_line, loaded_atoms = atoms;
    bool read_once, is_edge = false;

    GFXTUNE_INLINE BulkTile(const gfxtune_args &p, int row, int batch, int sharer, bool read_once)
        : row(row), batch(gfxtune_factor(&p, SIDE, 1) != gfxtune_factor(&p, SIDE, 0) ? batch : 0),
          first_line(sharer * (lines / SHARERS)), read_once(read_once) {}

    // TMA takes about four times as long to fill a line with zeros as to fetch one. So a tile with
    // more than `most_spare` rows past the factor's end loads only those inside. The other lines
    // keep what they held, and their sums are never stored. Returns the bytes that no longer
    // arrive.
    GFXTUNE_INLINE int trim(int64_t rows, int most_spare, int sharer) {
        int inside = at_most(rows - row, ROWS), each = lines / SHARERS;
        if (ROWS - inside <= most_spare)
            return 0;
        if constexpr (k_major) {
            is_edge = true;
            each = (inside + SHARERS - 1) / SHARERS;
            first_line = sharer * each;
            loaded_atoms = inside ? atoms : 0;
        } else {
            loaded_atoms = (inside + line_length - 1) / line_length;
        }
        return bytes - loaded_atoms * SHARERS * each * 128;
    }

    GFXTUNE_INLINE ptx::Corner corner(int atom, int k) const {
        return {(k_major ? k : row) + atom * line_length, (k_major ? row : k) + first_line, batch};
    }

    GFXTUNE_INLINE void load(const Launch &launch, uint32_t tile, int k, uint32_t barrier,
                             uint16_t sharers) const {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < atoms; atom++)
            if (atom < loaded_atoms)
                ptx::load_box<(SHARERS > 1)>(tile + atom * atom_bytes + first_line * 128,
                                             map_of(launch, SIDE, is_edge), corner(atom, k),
                                             barrier, sharers, read_once);
    }

    GFXTUNE_INLINE void prefetch(const Launch &launch, int k) const {
        GFXTUNE_UNROLL
        for (int atom = 0; atom < atoms; atom++)
            if (atom < loaded_atoms)
                ptx::prefetch_box(map_of(launch, SIDE, is_edge), corner(atom, k), read_once);
    }

    // What to add to the tile's description, for its `slab`th 64 rows and `step`th 32 bytes of k.
    static GFXTUNE_INLINE unsigned advance(int slab, int step) {
        return (k_major ? step / 4 * atom_bytes + slab * 64 * 128 + step % 4 * 32
                        : slab * atom_bytes + step * 16 * 128) /
               16;
    }
};

// With under 64 rows the instruction reads on into the right tile, and those sums are never stored.
template <class S>
struct MatrixLeftTile : BulkTile<S::left_side, S::rows, S::depth, S::cluster_columns> {
    GFXTUNE_INLINE MatrixLeftTile(const gfxtune_args &p, const Work &work, int sharer,
                                  bool read_once)
        : MatrixLeftTile::BulkTile(p, work.row, work.batch, sharer, read_once) {}
};

template <class S>
struct MatrixRightTile : BulkTile<S::right_side, S::columns, S::depth, S::cluster_rows> {
    using MatrixRightTile::BulkTile::BulkTile;
};

template <class S> using LeftTileOf = typename S::template LeftTile<S>;
template <class S> using RightTileOf = typename S::template RightTile<S>;

} // namespace gfxtune

#endif
