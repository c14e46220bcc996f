// The kernels in this folder do the work around a bundle's products, and are not tuned. cpu.c and
// gpu.hip each have three, which all take a gfxtune_helper_args:
//
//     measure     finds the largest magnitudes, for a tensor that has a single scale
//     prepare     sorts an expert layer's pairs by group, quantizes rows, or does both
//     sum_slots   adds up each token's outputs
//
// None uses an atomic, so their results repeat exactly. Bundles size their launches with this file.
#ifndef GFXTUNE_HELPER_ARGUMENTS_H
#define GFXTUNE_HELPER_ARGUMENTS_H

#include <gfxtune/target.h>

// A thread takes a run of neighbouring elements at a time.
enum { GFXTUNE_HELPER_THREADS = 256, GFXTUNE_RUN = 8, GFXTUNE_MOST_MAXIMA = 256 };

enum { GFXTUNE_SCALE_BLOCKS, GFXTUNE_SCALE_TENSOR, GFXTUNE_SCALE_GIVEN };

// The router's choices, by pair. An id outside this rank's groups has no row.
typedef struct {
    const void *ids, *weights;
    int64_t id_bytes, weight_dtype;
    int64_t tokens, top_k, first_group, groups;
} gfxtune_routes;

// What a grouped product reads. Nothing is sorted if `ends` is NULL.
typedef struct {
    int32_t *ends, *pairs;
    float *weights;
} gfxtune_sorting;

// Nothing is quantized if `rows` is 0.
typedef struct {
    const void *input;
    void *codes, *scales;
    uint32_t *maxima; // what `measure` found, as the bits of floats
    int64_t input_dtype, dtype, scale_dtype, scaling;
    int64_t rows, k, block_rows, block_k;
    int64_t row_step, k_step; // from one block's scale to the next
    // An expert layer writes only some rows, and the others may hold anything.
    const int32_t *live_rows; // if not NULL, how many there are
    int64_t rows_are_pairs;   // those of other ranks are skipped
} gfxtune_quantizing;

typedef struct {
    const void *by_pair;
    void *out;
    int64_t dtype, n, applies_weights;
} gfxtune_summing;

typedef struct {
    gfxtune_routes routes;
    gfxtune_sorting sorting;
    gfxtune_quantizing quantizing;
    gfxtune_summing summing;
} gfxtune_helper_args;

GFXTUNE_INLINE int64_t gfxtune_pieces(int64_t length, int64_t piece) {
    return (length + piece - 1) / piece;
}

// With a single scale, a block is only a share of the work.
GFXTUNE_INLINE void gfxtune_share_one_scale(gfxtune_quantizing *q, int is_given) {
    q->scaling = is_given ? GFXTUNE_SCALE_GIVEN : GFXTUNE_SCALE_TENSOR;
    q->block_rows = 1;
    q->block_k = (int64_t)GFXTUNE_HELPER_THREADS * GFXTUNE_RUN;
    q->row_step = q->k_step = 0;
}

// The threads that share a block: a power of two.
GFXTUNE_INLINE int gfxtune_team_size(const gfxtune_quantizing *q) {
    int64_t runs = gfxtune_pieces(q->block_k < q->k ? q->block_k : q->k, GFXTUNE_RUN);
    int size = 1;
    while (size < runs && size < GFXTUNE_HELPER_THREADS)
        size *= 2;
    return size;
}

GFXTUNE_INLINE int64_t gfxtune_block_count(const gfxtune_quantizing *q) {
    return q->rows ? gfxtune_pieces(q->rows, q->block_rows) * gfxtune_pieces(q->k, q->block_k) : 0;
}

GFXTUNE_INLINE int64_t gfxtune_measure_grid(const gfxtune_helper_args *p) {
    int64_t rows = p->quantizing.rows;
    return rows < GFXTUNE_MOST_MAXIMA ? rows : (int64_t)GFXTUNE_MOST_MAXIMA;
}

// A workgroup for each group, and then those that quantize.
GFXTUNE_INLINE int64_t gfxtune_prepare_grid(const gfxtune_helper_args *p) {
    return (p->sorting.ends ? p->routes.groups : 0) +
           gfxtune_pieces(gfxtune_block_count(&p->quantizing),
                          GFXTUNE_HELPER_THREADS / gfxtune_team_size(&p->quantizing));
}

GFXTUNE_INLINE int64_t gfxtune_sum_grid(const gfxtune_helper_args *p) {
    return gfxtune_pieces(p->routes.tokens * gfxtune_pieces(p->summing.n, GFXTUNE_RUN),
                          GFXTUNE_HELPER_THREADS);
}

#endif
