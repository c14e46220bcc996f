// A quantized GEMM in layout rcr, with a fault in how it widens or scales its factors.
#include "careless.h"

#include <gfxtune/product.h>

static int64_t blocks_of(int64_t size, int64_t block) {
    return gfxtune_ceil_div(size, block);
}

static float b_scale(const gfxtune_args *p, int64_t column, int64_t k) {
    int64_t across = blocks_of(p->n, GFXTUNE_B_BLOCK_COLUMNS),
            block = column / GFXTUNE_B_BLOCK_COLUMNS, step = k / GFXTUNE_B_BLOCK_K;
    // In one block of the whole matrix.
    bool is_chosen = block == across / 2 - 1 && step == blocks_of(p->k, GFXTUNE_B_BLOCK_K) / 2;
    block += is_chosen && HAS("takes_next_scale_along_n");
    step += is_chosen && HAS("takes_next_scale_along_k");
    if (HAS("ignores_ragged_scale") && step == p->k / GFXTUNE_B_BLOCK_K)
        return 1;
    float scale = gfxtune_load(
        p->b_scale,
        gfxtune_b_block_index(p, GFXTUNE_B_SCALE_DTYPE, 0, across, block, step * GFXTUNE_B_BLOCK_K),
        GFXTUNE_B_SCALE_DTYPE);
    return HAS("drops_mantissa") ? gfxtune_bits_float(gfxtune_float_bits(scale) & 0xff800000)
                                 : scale;
}

static uint32_t chosen_code(void) {
    const char *code = getenv("CODE");
    return code ? (uint32_t)strtoul(code, NULL, 10) : 0;
}

static float b_element(const gfxtune_args *p, int64_t column, int64_t k) {
    enum { BITS = GFXTUNE_BITS(GFXTUNE_B_DTYPE) };
    int64_t index = HAS("ignores_packing")
                        ? column * p->ldb + k
                        : gfxtune_packed_element(GFXTUNE_B_PACKING, BITS, p->ldb, p->k, column, k);
    index ^= HAS("swaps_nibbles");
    float value = gfxtune_load(p->b, index, GFXTUNE_B_DTYPE);
    if (BITS == 4 && HAS("misreads_one_code") && gfxtune_load_nibble(p->b, index) == chosen_code())
        value += 0.5F;
    if (GFXTUNE_ZERO_POINTS && !HAS("drops_zero_points"))
        value -= (float)(HAS("zero_points_off_by_one") +
                         p->b_zero[gfxtune_b_block_index(p, GFXTUNE_I8, 0,
                                                         blocks_of(p->n, GFXTUNE_B_BLOCK_COLUMNS),
                                                         column / GFXTUNE_B_BLOCK_COLUMNS, k)]);
    return value;
}

static float a_scale(const gfxtune_args *p, int64_t row, int64_t k) {
#if GFXTUNE_A_BLOCK_K
    return gfxtune_a_scale(p, 0, p->m, row, k);
#else
    (void)p, (void)row, (void)k;
    return 1;
#endif
}

static float rounded_to_dtype(float value) {
    gfxtune_in storage[8] = {0};
    gfxtune_store(storage, 0, GFXTUNE_DTYPE, value);
    return gfxtune_load(storage, 0, GFXTUNE_DTYPE);
}

// It scales the sum of each block, or with `widens_weights`, which is no fault, each weight.
static float dot(const gfxtune_args *p, int64_t row, int64_t column) {
    int64_t span = (int64_t)GFXTUNE_B_BLOCK_K * (HAS("sums_across_blocks") ? 2 : 1);
    int64_t depth = p->k - (HAS("loses_one_term") && row + column == 0);
    float total = 0;
    for (int64_t first = 0; first < depth; first += span) {
        float scale = b_scale(p, column, first), part = 0;
        for (int64_t k = first; k < gfxtune_min(first + span, depth); k++) {
            float weight = b_element(p, column, k);
            part += gfxtune_load(p->a, row * p->lda + k, GFXTUNE_DTYPE) *
                    (HAS("widens_weights") ? rounded_to_dtype(weight * scale) : weight);
        }
        total += part * a_scale(p, row, first) * (HAS("widens_weights") ? 1 : scale);
    }
    return total;
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    for (int64_t i = 0; i < p.m * p.n; i++)
        gfxtune_write_out(p.out, i, dot(&p, i / p.n, i % p.n));
}
