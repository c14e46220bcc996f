// A grouped GEMM with a choice of faults. It shares no indexing with the families or the reference.
#include "careless.h"

#include <gfxtune/arguments/grouped_gemm.h>
#include <gfxtune/epilogue.h>

typedef gfxtune_grouped_gemm_args Arguments;

enum { TILE = 16, MOST_KEPT = 4096, INTERLEAVED = GFXTUNE_GATE_LAYOUT == GFXTUNE_INTERLEAVED };

static int64_t a_row_of(const Arguments *p, int64_t row, int64_t pair) {
    if (GFXTUNE_A_ROWS == GFXTUNE_TOKEN)
        return pair / p->top_k;
    return GFXTUNE_A_ROWS == GFXTUNE_PAIR ? pair : row;
}

static float b_scale(const Arguments *p, int64_t group, int64_t column, int64_t k) {
#if GFXTUNE_B_BLOCK_K
    int64_t halves = GFXTUNE_IS_GATED && !INTERLEAVED ? 2 : 1, half = p->n / halves;
    int64_t in_half = gfxtune_ceil_div(half, GFXTUNE_B_BLOCK_COLUMNS);
    int64_t block = HAS("counts_blocks_across_halves")
                        ? column / GFXTUNE_B_BLOCK_COLUMNS
                        : column / half * in_half + column % half / GFXTUNE_B_BLOCK_COLUMNS;
    group = HAS("takes_the_first_groups_scales") ? 0 : group;
    int64_t index = (group * halves * in_half + block) * gfxtune_ceil_div(p->k, GFXTUNE_B_BLOCK_K) +
                    k / GFXTUNE_B_BLOCK_K;
    return gfxtune_load(p->b_scale, index, GFXTUNE_B_SCALE_DTYPE);
#else
    (void)p, (void)group, (void)column, (void)k;
    return 1;
#endif
}

static float rounded(float value) {
    gfxtune_out kept = 0;
    gfxtune_write_out(&kept, 0, value);
    return gfxtune_read_out(&kept, 0);
}

static float column_value(const Arguments *p, int64_t group, int64_t a_row, int64_t column) {
    float sum = 0;
    int64_t block = GFXTUNE_B_BLOCK_K ? GFXTUNE_B_BLOCK_K : p->k;
    for (int64_t first = 0; first < p->k; first += block) {
        float part = 0;
        for (int64_t k = first; k < gfxtune_min(first + block, p->k); k++)
            part += gfxtune_load(p->a, a_row * p->k + k, GFXTUNE_DTYPE) *
                    gfxtune_load(p->b, (group * p->n + column) * p->k + k, GFXTUNE_B_DTYPE);
        sum += part * b_scale(p, group, column, first);
    }
    sum = HAS("rounds_its_sums") ? rounded(sum) : sum;
    if (GFXTUNE_OPERAND_SHAPE(0))
        sum +=
            gfxtune_load(p->bias, (HAS("takes_the_first_groups_bias") ? 0 : group) * p->n + column,
                         GFXTUNE_OPERAND_DTYPE(0));
    return sum;
}

static void multiply_row(const Arguments *p, int64_t group, int64_t row, int64_t pair) {
    int64_t a_row = a_row_of(p, row, pair), width = GFXTUNE_IS_GATED ? p->n / 2 : p->n;
    int64_t slot = (pair + HAS("takes_the_next_slots_weight")) % p->top_k;
    float weight =
        GFXTUNE_WEIGHT == GFXTUNE_NONE ? 1 : p->weights[pair / p->top_k * p->top_k + slot];
    bool is_last = GFXTUNE_WEIGHT == GFXTUNE_LAST || HAS("weighs_after_the_gate");
    for (int64_t j = 0; j < width; j++) {
        float value =
            column_value(p, group, a_row, INTERLEAVED ? 2 * j : j) * (is_last ? 1 : weight);
#if GFXTUNE_IS_GATED
        float u = column_value(p, group, a_row, INTERLEAVED ? 2 * j + 1 : width + j) *
                  (is_last ? 1 : weight);
        if (HAS("rounds_before_the_gate"))
            value = rounded(value), u = rounded(u);
        value = HAS("swaps_gate_and_value") ? GFXTUNE_GATE(GFXTUNE_STEP, u, value)
                                            : GFXTUNE_GATE(GFXTUNE_STEP, value, u);
#endif
        gfxtune_write_out(p->out, (GFXTUNE_OUT_ROWS == GFXTUNE_PAIR ? pair : row) * width + j,
                          value * (is_last ? weight : 1));
    }
}

static void multiply_group(const Arguments *p, int64_t group) {
    int64_t start = group ? p->ends[group - 1] : 0, end = p->ends[group];
    bool follows_an_empty_one = group > 1 && p->ends[group - 2] == start;
    if (HAS("loses_a_partial_tile") && end - start > TILE)
        end -= (end - start) % TILE;
    if (HAS("spills_into_the_next_group"))
        end =
            gfxtune_min(start + gfxtune_ceil_div(end - start, TILE) * TILE, p->ends[p->groups - 1]);
    if (HAS("takes_at_most_two_tiles"))
        end = gfxtune_min(end, start + 2 * (int64_t)TILE);
    for (int64_t row = start; row < end; row++)
        multiply_row(p, group - (HAS("misplaces_after_an_empty_group") && follows_an_empty_one),
                     row, p->pairs[row]);
}

GFXTUNE_KERNEL void kernel(Arguments p) {
    static int32_t ends[MOST_KEPT], pairs[MOST_KEPT];
    static const int32_t *remembered;
    if (HAS("remembers_its_routing")) {
        if (remembered != p.ends) {
            __builtin_memcpy(ends, p.ends, sizeof ends[0] * p.groups);
            __builtin_memcpy(pairs, p.pairs, sizeof pairs[0] * p.m * p.top_k);
        }
        remembered = p.ends;
        p.ends = ends, p.pairs = pairs;
    }
    bool clears = HAS("zeroes_other_ranks") || HAS("writes_to_other_ranks");
    for (int64_t i = 0; clears && i < p.m * p.top_k * p.ldc; i++)
        gfxtune_write_out(p.out, i, HAS("writes_to_other_ranks") ? 0x1p-14F : 0);
    // From the last, so that what spills over is not written again.
    for (int64_t group = p.groups - 1; group >= 0; group--)
        multiply_group(&p, group);
}
