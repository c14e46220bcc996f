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

// Where a whole step has one scale, it is cheaper to scale the sums than the weights.
constexpr bool scales_sums = GFXTUNE_B_BLOCK_K % step_depth == 0;
// An f8 scale is small enough to take all but 2^8 of f4's own factor, which saves a product.
constexpr bool folds_factor = !scales_sums && GFXTUNE_B_DTYPE == GFXTUNE_F4 &&
                              GFXTUNE_B_SCALE_DTYPE == GFXTUNE_F8 && GFXTUNE_DTYPE == GFXTUNE_BF16;

typedef Pack<uint32_t, 4> Words;
typedef float Sums[own_columns / 2][token_blocks][4];

// A lane's weights in one step.
struct Weights {
    Words codes[own_columns];
    Arriving<Widener::Scale, own_columns> scales[own_blocks];
    Arriving<int8_t, own_columns> zeros[own_blocks];

    GFXTUNE_INLINE Widener widener(int column, int block) const {
        Widener result(scales[block].arrived().at[column],
                       GFXTUNE_ZERO_POINTS ? zeros[block].arrived().at[column] : 0);
        if (folds_factor)
            result.scale = ptx::multiply_pairs<GFXTUNE_BF16>(
                result.scale, Widener::f4_factor - (8 << 7) * Widener::both);
        return result;
    }
};

GFXTUNE_INLINE uint32_t widened(const Widener &widener, uint32_t word, int i) {
    if constexpr (folds_factor)
        return ptx::multiply_pairs<GFXTUNE_BF16>(Widener::placed_f4(word, i), widener.scale);
    return scales_sums ? widener.unscaled_pair(word, i) : widener.pair(word, i);
}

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
            ptx::prefetch_line((const Widener::Scale *)p.b_scale + scale_at(k));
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
                to.scales[block].load((const Widener::Scale *)p.b_scale + at, own_columns, true);
                if constexpr (GFXTUNE_ZERO_POINTS)
                    to.zeros[block].load(p.b_zero + at, own_columns, true);
            }
        }
    }

    // Tokens past the last repeat it; their sums are never stored.
    GFXTUNE_INLINE void load_tokens(Words (&to)[token_blocks][4], int k) const {
        GFXTUNE_UNROLL
        for (int e = 0; e < token_blocks * 4; e++) {
            const gfxtune_in *row = gfxtune_factor(&p, GFXTUNE_SIDE_A, blockIdx.y) +
                                    min(e / 4 * 8 + lane / 4, (int)p.m - 1) * p.lda;
            to[e / 4][e % 4] = k < depth ? ((const Words *)(row + k))[e % 4] : Words{};
        }
    }

    // Pair i of word w is at positions 8i + 2w, and so meets word w of the token's i-th 16 bytes.
    static GFXTUNE_INLINE void multiply(float (&sums)[token_blocks][4], const Weights &weights,
                                        int first, const Words (&tokens)[token_blocks][4]) {
        float part[token_blocks][4] = {};
        Widener wideners[2];
        GFXTUNE_UNROLL
        for (int e = 0; e < 8; e++) {
            int i = e / 2, word = e % 2 * 2;
            GFXTUNE_UNROLL
            for (int half = 0; half < 2 && e % (8 / own_blocks) == 0; half++)
                wideners[half] = weights.widener(first + half, e / 4);
            uint32_t left[4];
            GFXTUNE_UNROLL
            for (int j = 0; j < 4; j++)
                left[j] =
                    widened(wideners[j % 2], weights.codes[first + j % 2].at[word + j / 2], i);
            GFXTUNE_UNROLL
            for (int block = 0; block < token_blocks; block++)
                ptx::mma<GFXTUNE_DTYPE>(scales_sums ? part[block] : sums[block], left,
                                        tokens[block][i].at + word);
        }
        GFXTUNE_UNROLL
        for (int e = 0; scales_sums && e < token_blocks * 4; e++) {
            gfxtune_in scale = wideners[e / 2 % 2].scale;
            sums[e / 4][e % 4] += part[e / 4][e % 4] * gfxtune_read_in(&scale, 0);
        }
    }

    GFXTUNE_INLINE void multiply_round(Sums &sums, const Weights (&steps)[STEPS], int k) const {
        GFXTUNE_UNROLL
        for (int step = 0; step < STEPS; step++) {
            Words tokens[token_blocks][4];
            load_tokens(tokens, k + step * step_depth);
            GFXTUNE_UNROLL
            for (int pair = 0; pair < own_columns / 2; pair++)
                multiply(sums[pair], steps[step], 2 * pair, tokens);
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
                       folds_factor ? 256 * sum : sum);
    }
}
