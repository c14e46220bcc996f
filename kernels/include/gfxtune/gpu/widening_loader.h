// A loader (see loaders.h and feed.h) for weights of 4 or 8 bits beside 16-bit activations. It
// widens and scales each weight on its way to shared memory, so the main loops see an ordinary
// tile. The descriptor sees to it that B is k-major, in whole and aligned runs of 16 bytes.
#ifndef GFXTUNE_WIDENING_LOADER_H
#define GFXTUNE_WIDENING_LOADER_H

#include <gfxtune/gpu/shared_tile.h>
#include <gfxtune/gpu/stored_rows.h>

#ifndef __CUDA_ARCH__
#include <gfxtune/gpu/amd_isa.h>
#endif

namespace gfxtune {

constexpr int weight_bits = GFXTUNE_BITS(GFXTUNE_B_DTYPE);

// weight_in(word, i) is weight `i` of the word, in units of `weight_unit`, plus weight_bias(i).
constexpr float weight_unit = GFXTUNE_B_DTYPE == GFXTUNE_F4 ? 0x1p14F : 1;

GFXTUNE_INLINE float weight_bias(int i) {
    return GFXTUNE_B_DTYPE == GFXTUNE_I4 ? (float)(8 + (1 << (23 - i % 4 * 4))) : 0;
}

GFXTUNE_INLINE float weight_in(uint32_t word, int i) {
#if GFXTUNE_B_DTYPE == GFXTUNE_I4
    // Under the right exponent, the nibble counts ones where it lies.
    uint32_t half = (word ^ 0x88888888) >> i / 4 * 16, shift = i % 4 * 4;
    return gfxtune_bits_float((half & 15 << shift) | (127 + 23 - shift) << 23);
#elif GFXTUNE_B_DTYPE == GFXTUNE_F4
    // With its bits moved to where an f16 has them, it lacks only the difference of the biases.
    uint32_t pair = word >> i % 4 * 4, halves = (pair & 0x70007) << 9 | (pair & 0x80008) << 12;
    return gfxtune_f16_to_float((uint16_t)(halves >> i / 4 * 16));
#elif GFXTUNE_B_DTYPE == GFXTUNE_F8 &&                                                             \
    (defined(__gfx942__) || defined(__gfx950__) || defined(__GFX12__))
    return __builtin_amdgcn_cvt_f32_fp8((int)(word >> 8 * i), 0);
#else
    uint8_t byte = (uint8_t)(word >> 8 * i);
    return gfxtune_load(&byte, 0, GFXTUNE_B_DTYPE);
#endif
}

// Two weights, each rounded to the nearest gfxtune_in.
GFXTUNE_INLINE uint32_t rounded_pair(float low, float high) {
    constexpr bool is_exact =
        !GFXTUNE_B_BLOCK_K || (GFXTUNE_B_SCALE_DTYPE == GFXTUNE_E8M0 && !GFXTUNE_ZERO_POINTS);
    if constexpr (GFXTUNE_DTYPE == GFXTUNE_F16)
        return gfxtune_f16_from_float(low) | (uint32_t)gfxtune_f16_from_float(high) << 16;
#if defined(__CUDA_ARCH__)
    if constexpr (!is_exact)
        return gfxtune_bf16_from_float(low) | (uint32_t)gfxtune_bf16_from_float(high) << 16;
#elif defined(__gfx950__)
    return isa::bf16_pair(low, high);
#endif
    // A NaN must have no low bits that could carry.
    auto rounded = [](uint32_t bits) { return is_exact ? bits : bits + 0x7fff + (bits >> 16 & 1); };
    return rounded(gfxtune_float_bits(low)) >> 16 |
           (rounded(gfxtune_float_bits(high)) & 0xffff0000);
}

// A thread takes `pieces` runs of 16 bytes, all at one position of their columns. Columns past the
// end repeat the last one; their sums are never stored.
template <class Tile, int THREADS> struct WideningLoader {
    static constexpr int run = 128 / weight_bits, per_word = 32 / weight_bits;
    static constexpr int per_line = Tile::depth / run, line_step = THREADS / per_line;
    static constexpr int pieces = Tile::rows / line_step;
    static constexpr int scale_k = GFXTUNE_B_BLOCK_K % run ? GFXTUNE_B_BLOCK_K : run;
    static constexpr bool direct = false;
    static_assert(Tile::k_major && Tile::rows % line_step == 0, "threads must share a tile evenly");

    // What has been fetched stays as it is until it lands: any use would wait for the load.
    struct Run {
        Pack<uint32_t, 4> words;
        GFXTUNE_STORAGE(GFXTUNE_B_SCALE_DTYPE) scales[run / scale_k];
        int8_t zeros[run / scale_k];
        uint32_t inside; // all ones, or zero past the end of k
    };

    // In every packing, an index is the sum of a part for the column and a part for k.
    struct Column {
        const char *weights;
        int64_t scales, zeros;
    };

    const gfxtune_args &p;
    Column columns[pieces];
    Run waiting[pieces];
    int k, k_left;

    static GFXTUNE_INLINE unsigned line(int i) {
        return threadIdx.x / per_line + i * line_step;
    }
    static GFXTUNE_INLINE int position() {
        return threadIdx.x % per_line * run;
    }

    GFXTUNE_INLINE uint64_t byte_of(int64_t column, unsigned k) const {
        constexpr int packing = GFXTUNE_B_PACKING == GFXTUNE_AITER ? GFXTUNE_AITER : GFXTUNE_NONE;
        return (uint64_t)gfxtune_packed_element(packing, weight_bits, p.ldb, p.k, column, k) /
               (8 / weight_bits);
    }

    GFXTUNE_INLINE int64_t block_of(int dtype, int64_t batch, int64_t column, unsigned k) const {
#if GFXTUNE_B_BLOCK_K
        return gfxtune_b_block_index(&p, dtype, batch,
                                     gfxtune_b_blocks(&p, GFXTUNE_B_BLOCK_COLUMNS),
                                     gfxtune_b_block(&p, GFXTUNE_B_BLOCK_COLUMNS, column), k);
#else
        return 0;
#endif
    }

    GFXTUNE_INLINE WideningLoader(const gfxtune_args &p, int64_t batch, int64_t rows,
                                  int64_t first_row, int64_t first_k, int64_t depth)
        : p(p), k(first_k), k_left(depth) {
        GFXTUNE_UNROLL
        for (int i = 0; i < pieces; i++) {
            int64_t column = stored_row<GFXTUNE_SIDE_B>(p, first_row + line(i), rows);
            columns[i] = {(const char *)gfxtune_factor(&p, GFXTUNE_SIDE_B, batch) +
                              byte_of(column, 0),
                          block_of(GFXTUNE_B_SCALE_DTYPE, batch, column, 0),
                          block_of(GFXTUNE_I8, batch, column, 0)};
        }
    }

    GFXTUNE_INLINE bool is_regular() const {
        return true;
    }
    GFXTUNE_INLINE void skip(int depth) {
        k += depth;
        k_left -= depth;
    }
    GFXTUNE_INLINE void end_after(int depth) {
        k_left = depth;
    }

    // Past the end of k it reads the column's start again, which needs no branch.
    template <bool EDGE> GFXTUNE_INLINE void fetch_piece(char *, int i) {
        Run &fetched = waiting[i];
        fetched.inside = position() < k_left ? ~0U : 0;
        unsigned own_k = (k + position()) & fetched.inside;
        fetched.words = *(const Pack<uint32_t, 4> *)(columns[i].weights + byte_of(0, own_k));
        GFXTUNE_UNROLL
        for (int s = 0; GFXTUNE_B_BLOCK_K && s < run / scale_k; s++) {
            unsigned block_k = own_k + s * scale_k;
            fetched.scales[s] =
                ((const GFXTUNE_STORAGE(GFXTUNE_B_SCALE_DTYPE) *)
                     p.b_scale)[columns[i].scales + block_of(GFXTUNE_B_SCALE_DTYPE, 0, 0, block_k)];
            if (GFXTUNE_ZERO_POINTS)
                fetched.zeros[s] = p.b_zero[columns[i].zeros + block_of(GFXTUNE_I8, 0, 0, block_k)];
        }
    }

    static GFXTUNE_INLINE float scale_of(const Run &fetched, int block) {
        float scale =
            GFXTUNE_B_BLOCK_K ? gfxtune_load(fetched.scales, block, GFXTUNE_B_SCALE_DTYPE) : 1;
        uint32_t bits = gfxtune_float_bits(scale * weight_unit);
        return gfxtune_bits_float((gfxtune_is_nan(scale) ? 0x7fc00000 : bits) & fetched.inside);
    }

    // Before scaling.
    static GFXTUNE_INLINE float weight_of(const Run &fetched, int element) {
        int place = gfxtune_packed_element(GFXTUNE_B_PACKING, weight_bits, 0, run, 0, element);
        // Past the end of k, the scale of zero would not cancel a NaN or an infinity.
        uint32_t word =
            fetched.words.at[place / per_word] & (weight_bits == 8 ? fetched.inside : ~0U);
        float zero = GFXTUNE_ZERO_POINTS ? fetched.zeros[element / scale_k] : 0;
        return weight_in(word, place % per_word) - (weight_bias(place % per_word) + zero);
    }

    GFXTUNE_INLINE void land_piece(char *tile, int i) {
        float scales[run / scale_k];
        GFXTUNE_UNROLL
        for (int block = 0; block < run / scale_k; block++)
            scales[block] = scale_of(waiting[i], block);
        GFXTUNE_UNROLL
        for (int first = 0; first < run; first += 8) {
            Pack<uint32_t, 4> pairs;
            float scale = scales[first / scale_k];
            GFXTUNE_UNROLL
            for (int j = 0; j < 4; j++)
                pairs.at[j] = rounded_pair(weight_of(waiting[i], first + 2 * j) * scale,
                                           weight_of(waiting[i], first + 2 * j + 1) * scale);
            *(Pack<uint32_t, 4> *)(tile + Tile::line_offset(line(i), position() + first)) = pairs;
        }
    }

    template <bool EDGE> GFXTUNE_INLINE void fetch(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < pieces; i++)
            fetch_piece<EDGE>(tile, i);
        skip(Tile::depth);
    }

    GFXTUNE_INLINE void land(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < pieces; i++)
            land_piece(tile, i);
    }
};

} // namespace gfxtune

#endif
