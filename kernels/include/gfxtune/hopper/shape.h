// The shape of a product on Hopper. Everything in this folder is a template over one, so a kernel
// may hold several. Derive a struct from HopperOptions, and pass HopperShape<ThatStruct>.
//
// `rows` and `columns` follow the wgmma instruction: its left factor gives rows, in slabs of 64,
// and its right factor gives columns, in steps of 8. They are the output's rows and columns, unless
// the shape is `swapped`.
#ifndef GFXTUNE_HOPPER_SHAPE_H
#define GFXTUNE_HOPPER_SHAPE_H

#include <gfxtune/hopper/async.h>
#include <gfxtune/product.h>

namespace gfxtune {

// A kernel's argument: the descriptor's TMA tensor maps, then the operation's struct.
struct Launch {
    ptx::TensorMap factors[2], out; // A, then B
#if EDGE_MAPS
    ptx::TensorMap edges[2]; // as `factors`, with boxes that fit their last tile
#endif
    gfxtune_args p;
};

// Thin products with scales are held up by their producer, and trimming would slow it further.
#if EDGE_MAPS && !GFXTUNE_B_BLOCK_K
constexpr bool trims = true;

GFXTUNE_INLINE const ptx::TensorMap &map_of(const Launch &launch, int side, bool is_edge) {
    return is_edge ? launch.edges[side] : launch.factors[side];
}
#else
constexpr bool trims = false;

GFXTUNE_INLINE const ptx::TensorMap &map_of(const Launch &launch, int side, bool) {
    return launch.factors[side];
}
#endif

// One workgroup's tile of the output, and the slots of k that it multiplies.
struct Work {
    int batch, row, column, first, count;
};

// Elements in a line, which is 128 bytes of k.
constexpr int line_length = 128 / sizeof(gfxtune_in);

GFXTUNE_INLINE constexpr int common_divisor(int a, int b) {
    return b ? common_divisor(b, a % b) : a;
}

template <bool FIRST, class A, class B> struct Pick {
    typedef A Type;
};
template <class A, class B> struct Pick<false, A, B> {
    typedef B Type;
};
template <bool FIRST, class A, class B> using Either = typename Pick<FIRST, A, B>::Type;

template <class S> struct MatrixLeftTile;
template <class S> struct MatrixRightTile;
template <class S, int SKIPPED = 0> struct PlainStep;

struct HopperOptions {
    static constexpr int rows = 128, columns = 128;             // of a workgroup's tile
    static constexpr int lines = 1;                             // of k, in a slot of the pipeline
    static constexpr int cluster_rows = 1, cluster_columns = 1; // workgroups that share their loads
    static constexpr int slices = 1;                            // of k, in a split workgroup
    static constexpr int shared_bytes = 227 * 1024;
    static constexpr int buffers = 2;        // for each warp's results; 0 in a split workgroup
    static constexpr int widest_store = 128; // bytes in a row of such a buffer
    static constexpr int band = 2048;        // rows that persistent workgroups cross together
    static constexpr int prefetch_bytes = 0; // of left tiles, while the launch ahead is ending

    static constexpr bool pingpong = false; // two warp groups take tiles in turn
    static constexpr bool swapped = false;  // computes the transpose of the output
    static constexpr bool stream_k = false; // see stream_k.h
    static constexpr bool ahead = false;    // see block_scaled_step.h
    static constexpr bool gathers = false;  // four warps copy the left tile, and not TMA

    // For a workgroup with producers of its own.
    static constexpr int copiers = 0;            // threads that fill each slot beside TMA
    static constexpr bool gathers_right = false; // they copy the right tile
    static constexpr int left_ways = 1; // the left tile's rows come in turn from this many places

    template <class S> using LeftTile = MatrixLeftTile<S>;
    template <class S> using RightTile = MatrixRightTile<S>;
    template <class S> using Step = PlainStep<S>;

    // A copy, which unlike `p` need not be read again after each barrier.
    static GFXTUNE_INLINE gfxtune_args product(const Launch &launch) {
        return launch.p;
    }
};

template <class O> struct HopperShape : O {
    // Warp groups of four warps consume the tiles. Each multiplies one or two slabs.
    static constexpr int groups = O::rows == 192 ? 3 : O::rows > 64 || O::pingpong ? 2 : 1;
    static constexpr int consumer_warps = 4 * groups, tile_groups = O::pingpong ? 1 : groups;
    static constexpr int slabs = O::rows > 64 * tile_groups ? 2 : 1;
    static constexpr int peers = O::cluster_rows * O::cluster_columns;
    static constexpr int cluster_size = peers * O::slices;
    static constexpr int depth = O::lines * line_length;
    static constexpr int left_side = O::swapped ? GFXTUNE_RIGHT : GFXTUNE_LEFT;
    static constexpr int right_side = O::swapped ? GFXTUNE_LEFT : GFXTUNE_RIGHT;

    // Of its warp's 16 rows in a slab, a lane holds sums[slab][4 * j + 2 * half + e] for
    // row 8 * half + lane / 4 and column 8 * j + lane % 4 * 2 + e.
    typedef gfxtune_sum Sums[slabs][O::columns / 2];

    static GFXTUNE_INLINE gfxtune_sizes sizes(const Launch &launch) {
        gfxtune_args arguments = O::product(launch);
        gfxtune_sizes all = gfxtune_sizes_of(&arguments);
        return O::swapped ? gfxtune_sizes{all.batch, all.columns, all.rows, all.depth} : all;
    }

    // Consumers are numbered first. Those who gather are the first threads, as their loader
    // expects. The shuffle lets the compiler see that the number is the same for the whole warp.
    static GFXTUNE_INLINE unsigned warp_number() {
        unsigned warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
        return !O::gathers ? warp : warp < 4 ? consumer_warps + warp : warp - 4;
    }

    static GFXTUNE_INLINE unsigned first_slab(unsigned warp) {
        return O::pingpong ? 0 : warp / 4 * slabs;
    }

    // The first of the 16 rows that a warp has in one of its slabs.
    static GFXTUNE_INLINE int warp_row(unsigned warp, int slab) {
        return (first_slab(warp) + slab) * 64 + warp % 4 * 16;
    }
};

} // namespace gfxtune

#endif
