// How a grouped GEMM fills a slot of the pipeline. TMA brings the weights, and the tokens if they
// are sorted. Two warps, the copiers, gather other tokens and bring the scales.
#ifndef GFXTUNE_HOPPER_GROUPED_LOADS_H
#define GFXTUNE_HOPPER_GROUPED_LOADS_H

#include <gfxtune/hopper/tile_queue.h>
#include <gfxtune/hopper/tiles.h>

namespace gfxtune {

constexpr int grouped_copiers = 64;

GFXTUNE_INLINE int copier() {
    return threadIdx.x % grouped_copiers;
}

template <class S>
GFXTUNE_INLINE void load_weights(const Launch &launch, const GroupTile &tile, uint32_t to, int k,
                                 uint32_t barrier) {
    typedef LeftTileOf<S> Left;
    Left left(launch.p, Work{tile.group, tile.row}, 0, tile.read_once);
    if constexpr (!GFXTUNE_HAS_HALVES) {
        left.load(launch, to, k, barrier, 0);
    } else {
        // The map's second axis is the two halves, so the rows of g and u arrive in turn.
        int row = tile.group * (int)launch.p.n + tile.row / 2;
        GFXTUNE_UNROLL
        for (int atom = 0; atom < Left::atoms; atom++)
            ptx::load_box<false>(to + atom * Left::atom_bytes, launch.factors[GFXTUNE_SIDE_B],
                                 {left.corner(atom, k).along, 0, row}, barrier, 0, tile.read_once);
    }
}

// Eight lanes take a line. The rows past the last token keep what they held, and are never stored.
template <class S>
GFXTUNE_INLINE void gather_tokens(const gfxtune_args &p, const TileQueue<S> &queue,
                                  const GroupTile &tile, char *to, int first_k) {
    constexpr int piece = 16 / sizeof(gfxtune_in), pass = grouped_copiers / 8;
    int k = first_k + copier() % 8 * piece;
    to += (copier() % 8 ^ copier() / 8) * 16;
    _Pragma("unroll 4") for (int token = copier() / 8; token < tile.tokens; token += pass) {
        const gfxtune_in *from = p.a + (int64_t)queue.a_row(tile, token) * (int)p.k + k;
        GFXTUNE_UNROLL
        for (int line = 0; line < S::lines; line++)
            ptx::copy_async_if<16>(to + line * RightTileOf<S>::atom_bytes + token * 128,
                                   from + line * line_length, k + line * line_length < (int)p.k);
    }
}

#if GFXTUNE_A_BLOCK_K
// The tables of BlockScaledStep. A copier has at most one of the weights' scales.
template <class S> struct GroupedScales {
    typedef typename S::template Step<S>::Left Left;
    static_assert(S::lines * Left::runs <= grouped_copiers, "the blocks have too few columns");

    const gfxtune_args &p;
    const float *own_scales;
    int stride; // from one block of k to the next

    GFXTUNE_INLINE GroupedScales(const gfxtune_args &p, const GroupTile &tile) : p(p) {
        constexpr int ways = S::left_ways, width = GFXTUNE_B_BLOCK_COLUMNS;
        int run = copier() % Left::runs;
        int column = min(tile.row + run / ways * Left::run, (int)p.n - ways) + run % ways;
        int64_t across = gfxtune_b_blocks(&p, width),
                block = gfxtune_b_block(&p, width, gfxtune_b_column(&p, column));
        int64_t first = gfxtune_b_block_index(&p, GFXTUNE_F32, tile.group, across, block, 0);
        own_scales = (const float *)p.b_scale + first;
        stride =
            gfxtune_b_block_index(&p, GFXTUNE_F32, tile.group, across, block, GFXTUNE_B_BLOCK_K) -
            first;
    }

    GFXTUNE_INLINE unsigned block_at(int first_k, int line, unsigned depth) const {
        return min(first_k + line * line_length, (int)p.k - 1) / depth;
    }

    GFXTUNE_INLINE void copy(const TileQueue<S> &queue, const GroupTile &tile, char *to,
                             int k) const {
        if (copier() < S::lines * Left::runs)
            ptx::copy_async<4>(
                to + 4 * copier(),
                own_scales + block_at(k, copier() / Left::runs, GFXTUNE_B_BLOCK_K) * stride, 4);
        constexpr bool k_major = GFXTUNE_A_SCALE_LAYOUT == GFXTUNE_MK;
        int64_t row_stride = k_major ? gfxtune_ceil_div(p.k, GFXTUNE_A_BLOCK_K) : 1,
                block_stride = k_major ? 1 : p.a_row_count;
        _Pragma("unroll 1") for (int token = copier(); token < tile.tokens;
                                 token += grouped_copiers) {
            const float *from = (const float *)p.a_scale + queue.a_row(tile, token) * row_stride;
            GFXTUNE_UNROLL
            for (int line = 0; line < S::lines; line++)
                ptx::copy_async<4>(to + Left::Table::bytes + 4 * (line * S::columns + token),
                                   from + block_at(k, line, GFXTUNE_A_BLOCK_K) * block_stride, 4);
        }
    }
};
#elif GFXTUNE_B_BLOCK_K
// The tables of WideningStep, in pieces of 16 bytes. What lies past an end repeats the last piece.
template <class S> struct GroupedScales {
    typedef typename S::template Step<S> Step;

    const gfxtune_args &p;

    GFXTUNE_INLINE GroupedScales(const gfxtune_args &p, const GroupTile &) : p(p) {}

    template <class T>
    GFXTUNE_INLINE void copy_table(const T *scales, const GroupTile &tile, char *to, int k) const {
        constexpr unsigned length = 16 / sizeof(T), pieces = S::rows / length,
                           in_way = pieces / S::left_ways;
        int span = (int)p.n / S::left_ways, blocks = gfxtune_ceil_div(p.k, GFXTUNE_B_BLOCK_K);
        scales += (int64_t)(tile.group * blocks) * (int)p.n;
        GFXTUNE_UNROLL
        for (unsigned i = copier(); i < S::depth / Step::block_depth * pieces;
             i += grouped_copiers) {
            int block = (k + i / pieces * Step::block_depth) / GFXTUNE_B_BLOCK_K,
                column = tile.row / S::left_ways + i % in_way * length;
            column = min(column, span - (int)length) + i % pieces / in_way * span;
            ptx::copy_async<16>(to + 16 * i,
                                scales + (int64_t)min(block, blocks - 1) * (int)p.n + column, 16);
        }
    }

    GFXTUNE_INLINE void copy(const TileQueue<S> &, const GroupTile &tile, char *to, int k) const {
        copy_table((const Widener::Scale *)p.b_scale, tile, to, k);
        if constexpr (GFXTUNE_ZERO_POINTS)
            copy_table(p.b_zero, tile, to + Step::Scales::zeros_at, k);
    }
};
#else
template <class S> struct GroupedScales {
    GFXTUNE_INLINE GroupedScales(const gfxtune_args &, const GroupTile &) {}
    GFXTUNE_INLINE void copy(const TileQueue<S> &, const GroupTile &, char *, int) const {}
};
#endif

} // namespace gfxtune

#endif
