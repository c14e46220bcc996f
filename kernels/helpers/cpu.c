// The helpers on the CPU, where a team is one thread.
#include "shares.h"

// Fewer elements do not repay waking the other threads.
enum { PARALLEL_ELEMENTS = 1 << 15 };

GFXTUNE_KERNEL void measure(gfxtune_helper_args p) {
    int64_t count = gfxtune_measure_grid(&p);
#pragma omp parallel for if (p.quantizing.rows * p.quantizing.k > PARALLEL_ELEMENTS)
    for (int64_t i = 0; i < count; i++)
        p.quantizing.maxima[i] = largest_in_rows(&p, i, count, 0, 1);
}

// A counting sort. Each group's end is first its start, and moves as its pairs are placed.
static void sort_pairs(const gfxtune_routes *routes, const gfxtune_sorting *sorted) {
    int64_t count = routes->tokens * routes->top_k;
    for (int64_t group = 0; group < routes->groups; group++)
        sorted->ends[group] = 0;
    for (int64_t pair = 0; pair < count; pair++)
        if (group_of(routes, pair) + 1 < routes->groups)
            sorted->ends[group_of(routes, pair) + 1]++;
    for (int64_t group = 1; group < routes->groups; group++)
        sorted->ends[group] += sorted->ends[group - 1];
    for (int64_t pair = 0; pair < count; pair++) {
        sorted->weights[pair] = weight_of(routes, pair);
        if (group_of(routes, pair) < routes->groups)
            sorted->pairs[sorted->ends[group_of(routes, pair)]++] = (int32_t)pair;
    }
}

GFXTUNE_KERNEL void prepare(gfxtune_helper_args p) {
    if (p.sorting.ends)
        sort_pairs(&p.routes, &p.sorting);
    int64_t count = gfxtune_block_count(&p.quantizing);
#pragma omp parallel for if (p.quantizing.rows * p.quantizing.k > PARALLEL_ELEMENTS)
    for (int64_t block = 0; block < count; block++) {
        Share share = share_of_block(&p.quantizing, (uint32_t)block, 0, 1);
        quantize_share(&p, &share, largest_in_share(&p, &share, 0, 1), true);
    }
}

GFXTUNE_KERNEL void sum_slots(gfxtune_helper_args p) {
    int64_t count = p.routes.tokens * gfxtune_pieces(p.summing.n, GFXTUNE_RUN);
#pragma omp parallel for if (count * GFXTUNE_RUN > PARALLEL_ELEMENTS)
    for (int64_t run = 0; run < count; run++)
        sum_share(&p, run);
}
