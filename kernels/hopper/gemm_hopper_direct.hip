// 4-bit weights with a few rows of 16-bit activations. The weights go straight from memory to
// registers, so a launch has no mbarriers or tensor maps to set up. A workgroup's warps share out
// k, and add up their sums in a fixed order.
//
// A product does not depend on the order of k. So each of the four lanes that share a column takes
// 32 whole positions of it, and the same positions of its token. It then needs only their scales.
#include <gfxtune/gpu/pack.h>
#include <gfxtune/hopper/async.h>
#include <gfxtune/hopper/widener.h>
#include <gfxtune/product.h>

using namespace gfxtune;

constexpr int own_columns = BM / 8, token_blocks = BN / 8; // of a lane; its columns are neighbours
constexpr int step_depth = 128, round_depth = WARPS * STEPS * step_depth;
constexpr int own_blocks = GFXTUNE_B_BLOCK_K == 16 ? 2 : 1;

constexpr bool folds = FoldingWidener::is_usable;
// Where a whole step has one scale, it is cheaper to scale the sums than the weights.
constexpr bool scales_sums = !folds && GFXTUNE_B_BLOCK_K % step_depth == 0;

typedef Pack<uint32_t, 4> Words;
typedef float Sums[own_columns / 2][token_blocks][4];
typedef Words Tokens[token_blocks][4];

// A lane's weights in one step. Columns go in twos, from `first` on.
struct Weights {
    Words codes[own_columns];
    Arriving<WeightScale, own_columns> scales[own_blocks];
    Arriving<int8_t, own_columns> zeros[own_blocks];

    GFXTUNE_INLINE uint32_t scales_of(int first, int block) const {
        return scale_pair(scales[block].arrived().at[first], scales[block].arrived().at[first + 1]);
    }

    GFXTUNE_INLINE OffsetWidener offset_widener(int first, int block) const {
        int own[2] = {};
        GFXTUNE_UNROLL
        for (int i = 0; GFXTUNE_ZERO_POINTS && i < 2; i++)
            own[i] = zeros[block].arrived().at[first + i];
        return OffsetWidener(scales_of(first, block), own);
    }

    // Pair i of word w is at positions 8i + 2w, and so meets word w of the token's i-th 16 bytes.
    template <class Widen>
    GFXTUNE_INLINE void multiply(float (&sums)[token_blocks][4], int first, const Tokens &tokens,
                                 Widen widen) const {
        GFXTUNE_UNROLL
        for (int e = 0; e < 8; e++) {
            int i = e / 2, word = e % 2 * 2;
            uint32_t left[4];
            GFXTUNE_UNROLL
            for (int j = 0; j < 4; j++)
                left[j] =
                    widen(e * own_blocks / 8, j % 2, codes[first + j % 2].at[word + j / 2], i);
            GFXTUNE_UNROLL
            for (int block = 0; block < token_blocks; block++)
                ptx::mma<GFXTUNE_DTYPE>(sums[block], left, tokens[block][i].at + word);
        }
    }

    GFXTUNE_INLINE void add_with_offsets(Sums &sums, const Tokens &tokens) const {
        GFXTUNE_UNROLL
        for (int pair = 0; pair < own_columns / 2; pair++) {
            OffsetWidener wideners[] = {offset_widener(2 * pair, 0),
                                        offset_widener(2 * pair, own_blocks - 1)};
            float part[token_blocks][4] = {};
            multiply(scales_sums ? part : sums[pair], 2 * pair, tokens,
                     [&](int block, int row, uint32_t word, int i) {
                         return scales_sums ? wideners[block].unscaled_pair(row, word, i)
                                            : wideners[block].pair(row, word, i);
                     });
            GFXTUNE_UNROLL
            for (int e = 0; scales_sums && e < token_blocks * 4; e++) {
                gfxtune_in scale = wideners[0].scales >> e / 2 % 2 * 16;
                sums[pair][e / 4][e % 4] += part[e / 4][e % 4] * gfxtune_read_in(&scale, 0);
            }
        }
    }

    GFXTUNE_INLINE void add_folded(Sums &sums, const Tokens &tokens) const {
        uint32_t factors[own_columns / 2][own_blocks], overflows = 0;
        GFXTUNE_UNROLL
        for (int e = 0; e < own_columns / 2 * own_blocks; e++) {
            int pair = e / own_blocks, block = e % own_blocks;
            factors[pair][block] = FoldingWidener::fold(scales_of(2 * pair, block));
            overflows |= FoldingWidener::overflows(factors[pair][block]);
        }
        if (__builtin_expect(!FoldingWidener::always_fits && ptx::in_any_lane(overflows != 0), 0))
            return add_unfolded(sums, tokens);
        GFXTUNE_UNROLL
        for (int pair = 0; pair < own_columns / 2; pair++) {
            FoldingWidener wideners[own_blocks];
            GFXTUNE_UNROLL
            for (int block = 0; block < own_blocks; block++)
                wideners[block] = FoldingWidener(factors[pair][block]);
            multiply(sums[pair], 2 * pair, tokens, [&](int block, int row, uint32_t word, int i) {
                return wideners[block].pair(row, word, i);
            });
        }
    }

    GFXTUNE_INLINE void add_unfolded(Sums &sums, const Tokens &tokens) const {
        FoldingWidener plain(FoldingWidener::unit);
        GFXTUNE_UNROLL
        for (int pair = 0; pair < own_columns / 2; pair++)
            multiply(sums[pair], 2 * pair, tokens, [&](int block, int row, uint32_t word, int i) {
                return ptx::multiply_pairs<GFXTUNE_DTYPE>(
                    plain.pair(row, word, i), ptx::half_twice(scales_of(2 * pair, block), row));
            });
    }
};

struct Lane {
    const gfxtune_args &p;
    int depth = p.k, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int first_k = warp * STEPS * step_depth + lane % 4 * 32;
    int column = blockIdx.x * BM + lane / 4 * own_columns;
    const uint8_t *codes =
        (const uint8_t *)gfxtune_factor(&p, GFXTUNE_SIDE_B, blockIdx.y) + column * (p.ldb / 2);
    int64_t first_scale = blockIdx.y * p.n * gfxtune_ceil_div(depth, GFXTUNE_B_BLOCK_K) + column;

    GFXTUNE_INLINE int64_t scale_at(unsigned k) const {
        return first_scale + (uint64_t)(k / GFXTUNE_B_BLOCK_K) * (unsigned)p.n;
    }

    // The launch ahead may still be writing our inputs, but L2 is coherent.
    GFXTUNE_INLINE void prefetch() const {
        GFXTUNE_UNROLL
        for (int i = 0; i < PREFETCH * STEPS; i++) {
            int k = min(first_k + i / STEPS * round_depth + i % STEPS * step_depth, depth - 32);
            GFXTUNE_UNROLL
            for (int j = 0; j < own_columns; j++)
                ptx::prefetch_line(codes + j * (p.ldb / 2) + k / 2);
            ptx::prefetch_line((const WeightScale *)p.b_scale + scale_at(k));
        }
    }

    // Past the end it repeats the last weights, which meet zeros.
    GFXTUNE_INLINE void load(Weights (&steps)[STEPS], int from_k) const {
        GFXTUNE_UNROLL
        for (int step = 0; step < STEPS; step++) {
            unsigned k = min(from_k + step * step_depth, depth - 32);
            Weights &to = steps[step];
            GFXTUNE_UNROLL
            for (int j = 0; j < own_columns; j++)
                ptx::load_once(to.codes[j].at, codes + j * (p.ldb / 2) + k / 2);
            GFXTUNE_UNROLL
            for (int block = 0; block < own_blocks; block++) {
                int64_t at = scale_at(k + 16 * block);
                to.scales[block].load((const WeightScale *)p.b_scale + at, own_columns, true);
                if constexpr (GFXTUNE_ZERO_POINTS)
                    to.zeros[block].load(p.b_zero + at, own_columns, true);
            }
        }
    }

    // Tokens past the last repeat it; their sums are never stored.
    GFXTUNE_INLINE void load_tokens(Tokens &to, int k) const {
        GFXTUNE_UNROLL
        for (int e = 0; e < token_blocks * 4; e++) {
            const gfxtune_in *row = gfxtune_factor(&p, GFXTUNE_SIDE_A, blockIdx.y) +
                                    min(e / 4 * 8 + lane / 4, (int)p.m - 1) * p.lda;
            to[e / 4][e % 4] = k < depth ? ((const Words *)(row + k))[e % 4] : Words{};
        }
    }

    GFXTUNE_INLINE void multiply_round(Sums &sums, const Weights (&steps)[STEPS], int k) const {
        GFXTUNE_UNROLL
        for (int step = 0; step < STEPS; step++) {
            Tokens tokens;
            load_tokens(tokens, k + step * step_depth);
            if constexpr (folds)
                steps[step].add_folded(sums, tokens);
            else
                steps[step].add_with_offsets(sums, tokens);
        }
    }

    GFXTUNE_INLINE bool has_round(int k) const {
        return k - lane % 4 * 32 < depth; // the same for the whole warp
    }

    // One round is multiplied while the next is on its way.
    GFXTUNE_INLINE void accumulate(Sums &sums) const {
        Weights rounds[2][STEPS];
        load(rounds[0], first_k);
        _Pragma("unroll 1") for (int k = first_k; has_round(k);) {
            GFXTUNE_UNROLL
            for (int turn = 0; turn < 2 && has_round(k); turn++, k += round_depth) {
                if (has_round(k + round_depth))
                    load(rounds[1 - turn], k + round_depth);
                multiply_round(sums, rounds[turn], k);
            }
        }
    }
};

GFXTUNE_KERNEL __launch_bounds__(32 * WARPS) void kernel(const __grid_constant__ gfxtune_args p) {
    __shared__ float partials[WARPS][BN][BM + 1];
    Lane own{p};
    own.prefetch();
    ptx::await_launch_ahead();
    if (EARLY)
        ptx::admit_next_launch();
    Sums sums = {};
    own.accumulate(sums);
    if (!EARLY)
        ptx::admit_next_launch();
    GFXTUNE_UNROLL
    for (int e = 0; e < own_columns * token_blocks * 2; e++) {
        int column = e % own_columns, block = e / own_columns / 2, odd = e / own_columns % 2;
        partials[own.warp][8 * block + own.lane % 4 * 2 + odd]
                [own.lane / 4 * own_columns + column] =
                    sums[column / 2][block][column % 2 * 2 + odd];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < p.m * BM; i += 32 * WARPS) {
        float sum = 0;
        GFXTUNE_UNROLL
        for (int warp = 0; warp < WARPS; warp++)
            sum += partials[warp][i / BM][i % BM];
        gfxtune_finish(&p, gfxtune_natural_place(&p, blockIdx.y, i / BM, blockIdx.x * BM + i % BM),
                       FoldingWidener::sum_factor * sum);
    }
}
