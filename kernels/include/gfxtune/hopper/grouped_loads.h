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

// Eight lanes take a line. The rows well past the last token keep what they held, and are never
// stored. A copier keeps its rows' numbers for the whole tile, or each copy would wait for a load
// from shared memory.
template <class S> struct GatheredTokens {
    static constexpr int piece = 16 / sizeof(gfxtune_in), pass = grouped_copiers / 8;
    static constexpr int passes = S::gathers_right ? S::columns / pass : 0;
    static constexpr int unbroken = S::columns > 64   ? 4
                                    : S::columns > 32 ? 2
                                                      : 1; // passes; a branch costs as much

    unsigned rows[passes ? passes : 1];

    GFXTUNE_INLINE GatheredTokens(const TileQueue<S> &queue, const GroupTile &tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < passes; i++)
            rows[i] = queue.a_row(tile, i * pass + copier() / 8);
    }

    GFXTUNE_INLINE void copy(const gfxtune_args &p, int tokens, char *to, int first_k) const {
        int k = first_k + copier() % 8 * piece;
        // Hidden, or the compiler would keep a register for each pass's part of these sums.
        const gfxtune_in *start = ptx::not_before_now(p.a + k);
        to += ptx::not_before_now(copier() / 8 * 128 + (copier() % 8 ^ copier() / 8) * 16);
        GFXTUNE_UNROLL
        for (int i = 0; i < passes; i++) {
            if (i > 0 && i % unbroken == 0 && i * pass >= tokens)
                break;
            const gfxtune_in *from = start + (uint64_t)rows[i] * (unsigned)p.k;
            GFXTUNE_UNROLL
            for (int line = 0; line < S::lines; line++)
                ptx::copy_async_if<16>(to + line * RightTileOf<S>::atom_bytes + i * pass * 128,
                                       from + line * line_length,
                                       k + line * line_length < (int)p.k);
        }
    }
};

#if GFXTUNE_A_BLOCK_K
// The tables of BlockScaledStep. A copier has at most one of the weights' scales.
template <class S> struct GroupedScales {
    typedef typename S::template Step<S>::Left Left;
    static_assert(S::lines * Left::runs <= grouped_copiers, "the blocks have too few columns");
    static constexpr int passes = (S::columns + grouped_copiers - 1) / grouped_copiers;
    static constexpr bool k_major = GFXTUNE_A_SCALE_LAYOUT == GFXTUNE_MK;

    const gfxtune_args &p;
    const float *own_scales;
    int stride; // from one block of k to the next
    const float *token_scales[passes];

    GFXTUNE_INLINE GroupedScales(const gfxtune_args &p, const TileQueue<S> &queue,
                                 const GroupTile &tile)
        : p(p) {
        unsigned row_stride = k_major ? gfxtune_ceil_div(p.k, GFXTUNE_A_BLOCK_K) : 1;
        GFXTUNE_UNROLL
        for (int i = 0; i < passes; i++) {
            unsigned row = queue.a_row(tile, min(i * grouped_copiers + copier(), S::columns - 1));
            token_scales[i] = (const float *)p.a_scale + (uint64_t)row * row_stride;
        }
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

    GFXTUNE_INLINE void copy(const GroupTile &tile, char *to, int k) const {
        if (copier() < S::lines * Left::runs)
            ptx::copy_async<4>(
                to + 4 * copier(),
                own_scales + block_at(k, copier() / Left::runs, GFXTUNE_B_BLOCK_K) * stride, 4);
        int64_t block_stride = k_major ? 1 : p.a_row_count;
        GFXTUNE_UNROLL
        for (int e = 0; e < passes * S::lines; e++) {
            int pass = e / S::lines, line = e % S::lines, token = pass * grouped_copiers + copier();
            if (token < tile.tokens)
                ptx::copy_async<4>(
                    to + Left::Table::bytes + 4 * (line * S::columns + token),
                    token_scales[pass] + block_at(k, line, GFXTUNE_A_BLOCK_K) * block_stride, 4);
        }
    }
};
#elif GFXTUNE_B_BLOCK_K
// The tables of WideningStep, in pieces of 16 bytes. What lies past an end repeats the last piece.
template <class S> struct GroupedScales {
    typedef typename S::template Step<S> Step;

    const gfxtune_args &p;

    GFXTUNE_INLINE GroupedScales(const gfxtune_args &p, const TileQueue<S> &, const GroupTile &)
        : p(p) {}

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

    GFXTUNE_INLINE void copy(const GroupTile &tile, char *to, int k) const {
        copy_table((const WeightScale *)p.b_scale, tile, to, k);
        if constexpr (GFXTUNE_ZERO_POINTS)
            copy_table(p.b_zero, tile, to + Step::Scales::zeros_at, k);
    }
};
#else
template <class S> struct GroupedScales {
    GFXTUNE_INLINE GroupedScales(const gfxtune_args &, const TileQueue<S> &, const GroupTile &) {}
    GFXTUNE_INLINE void copy(const GroupTile &, char *, int) const {}
};
#endif

} // namespace gfxtune

#endif
