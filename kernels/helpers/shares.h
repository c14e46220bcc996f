// One thread's share of each helper, on the CPU and on GPUs alike.
#ifndef GFXTUNE_HELPERS_SHARES_H
#define GFXTUNE_HELPERS_SHARES_H

#include <gfxtune/convert.h>

#include "helper_arguments.h"

// How rows are read: in whole, aligned runs of a type, or else an element at a time.
enum { BY_ELEMENT = 0 };

// Calls the function with the access as its last argument, a constant, so that loops hold no
// switch.
#define WITH_ACCESS(access, function, ...)                                                         \
    ((access) == GFXTUNE_BF16  ? function(__VA_ARGS__, GFXTUNE_BF16)                               \
     : (access) == GFXTUNE_F16 ? function(__VA_ARGS__, GFXTUNE_F16)                                \
     : (access) == GFXTUNE_F32 ? function(__VA_ARGS__, GFXTUNE_F32)                                \
                               : function(__VA_ARGS__, BY_ELEMENT))

// `lengths` has the bits of every length that runs must divide.
GFXTUNE_INLINE int access_of(const void *from, const void *to, int64_t lengths, int64_t dtype) {
    bool is_whole = ((uint64_t)from | (uint64_t)to) % 16 == 0 && lengths % GFXTUNE_RUN == 0;
    return is_whole ? (int)dtype : BY_ELEMENT;
}

typedef struct {
    uint32_t words[4];
} __attribute__((aligned(16))) Vector;

typedef union {
    Vector vectors[2];
    float reals[GFXTUNE_RUN];
    uint16_t halves[GFXTUNE_RUN];
    uint8_t bytes[GFXTUNE_RUN];
    uint64_t all_bytes;
    uint32_t all_nibbles;
} Run;

// Leaving out the types that cannot occur keeps the kernels small.
GFXTUNE_INLINE float load_real(const void *array, int64_t index, int64_t dtype) {
    if (dtype == GFXTUNE_F32)
        return gfxtune_load(array, index, GFXTUNE_F32);
    return dtype == GFXTUNE_F16 ? gfxtune_load(array, index, GFXTUNE_F16)
                                : gfxtune_load(array, index, GFXTUNE_BF16);
}

// Elements from `count` on are zero.
GFXTUNE_INLINE Run load_run(const void *array, int64_t index, int64_t count, int64_t dtype,
                            int access) {
    Run held = {}, run;
    int vectors = access ? (int)GFXTUNE_BITS(access) / 16 : 0;
    GFXTUNE_UNROLL
    for (int i = 0; i < vectors; i++)
        held.vectors[i] = ((const Vector *)array)[(uint64_t)index / GFXTUNE_RUN * vectors + i];
    GFXTUNE_UNROLL
    for (int i = 0; i < GFXTUNE_RUN; i++) {
        if (access == GFXTUNE_F32)
            run.reals[i] = held.reals[i];
        else if (access == GFXTUNE_F16)
            run.reals[i] = gfxtune_f16_to_float(held.halves[i]);
        else if (access == GFXTUNE_BF16)
            run.reals[i] = gfxtune_bf16_to_float(held.halves[i]);
        else
            run.reals[i] = i < count ? load_real(array, index + i, dtype) : 0;
    }
    return run;
}

GFXTUNE_INLINE void store_whole_run(void *array, int64_t index, int dtype, const Run *run) {
    Run held = {};
    GFXTUNE_UNROLL
    for (int i = 0; i < GFXTUNE_RUN; i++) {
        if (dtype == GFXTUNE_F16)
            held.halves[i] = gfxtune_f16_from_float(run->reals[i]);
        else if (dtype == GFXTUNE_BF16)
            held.halves[i] = gfxtune_bf16_from_float(run->reals[i]);
        else if (dtype == GFXTUNE_F32)
            held.reals[i] = run->reals[i];
        else
            gfxtune_store(held.bytes, i, dtype, run->reals[i]);
    }
    uint64_t place = (uint64_t)index / GFXTUNE_RUN;
    int vectors = (int)GFXTUNE_BITS(dtype) / 16;
    GFXTUNE_UNROLL
    for (int i = 0; i < vectors; i++)
        ((Vector *)array)[place * vectors + i] = held.vectors[i];
    if (GFXTUNE_BITS(dtype) == 8)
        ((uint64_t *)array)[place] = held.all_bytes;
    else if (GFXTUNE_BITS(dtype) == 4)
        ((uint32_t *)array)[place] = held.all_nibbles;
}

GFXTUNE_INLINE void store_elements(void *array, int64_t index, int64_t count, int64_t dtype,
                                   Run run) {
#if GFXTUNE_GPU
#pragma unroll 1
#endif
    for (int i = 0; i < count && i < GFXTUNE_RUN; i++) {
        gfxtune_store(array, index + i, (int)dtype, run.reals[0]);
        GFXTUNE_UNROLL // shifting keeps the run in registers, where an index would not
        for (int j = 1; j < GFXTUNE_RUN; j++)
            run.reals[j - 1] = run.reals[j];
    }
}

// The pair's group on this rank, or `groups` if it has none.
GFXTUNE_INLINE int64_t group_of(const gfxtune_routes *routes, int64_t pair) {
    int64_t id = routes->id_bytes == 8 ? ((const int64_t *)routes->ids)[pair]
                                       : ((const int32_t *)routes->ids)[pair];
    uint64_t group = (uint64_t)id - (uint64_t)routes->first_group;
    return group < (uint64_t)routes->groups ? (int64_t)group : routes->groups;
}

GFXTUNE_INLINE float weight_of(const gfxtune_routes *routes, int64_t pair) {
    return load_real(routes->weights, pair, routes->weight_dtype);
}

GFXTUNE_INLINE bool is_live(const gfxtune_helper_args *p, int64_t row) {
    if (p->quantizing.rows_are_pairs)
        return group_of(&p->routes, row) < p->routes.groups;
    return !p->quantizing.live_rows || row < *p->quantizing.live_rows;
}

// Of a block, the rows and positions of k that one thread takes.
typedef struct {
    int64_t first_row, end_row, row_step, first, end, step;
    int64_t scale; // its index
} Share;

// There are fewer than 2^31 blocks, and GPUs divide 32 bits much faster.
GFXTUNE_INLINE Share share_of_block(const gfxtune_quantizing *q, uint32_t block, int member,
                                    int team) {
    uint32_t along = ((uint32_t)q->k + (uint32_t)q->block_k - 1) / (uint32_t)q->block_k;
    int64_t down = block / along, across = block % along;
    Share share = {down * q->block_rows,
                   gfxtune_min((down + 1) * q->block_rows, q->rows),
                   1,
                   across * q->block_k + (int64_t)member * GFXTUNE_RUN,
                   gfxtune_min((across + 1) * q->block_k, q->k),
                   (int64_t)team * GFXTUNE_RUN,
                   down * q->row_step + across * q->k_step};
    return share;
}

GFXTUNE_INLINE uint32_t larger_bits(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// Magnitudes order as their bits do, with NaN above all, so that it reaches the scale.
GFXTUNE_INLINE uint32_t find_largest(const gfxtune_helper_args *p, const Share *share, int access) {
    const gfxtune_quantizing *q = &p->quantizing;
    uint32_t largest = 0;
    for (int64_t row = share->first_row; row < share->end_row; row += share->row_step) {
        int64_t end = is_live(p, row) ? share->end : 0;
        for (int64_t k = share->first; k < end; k += share->step) {
            Run run = load_run(q->input, row * q->k + k, end - k, q->input_dtype, access);
            GFXTUNE_UNROLL
            for (int i = 0; i < GFXTUNE_RUN; i++)
                largest = larger_bits(largest, gfxtune_float_bits(run.reals[i]) & 0x7fffffff);
        }
    }
    return largest;
}

GFXTUNE_INLINE float largest_code(int64_t dtype) {
    if (dtype == GFXTUNE_F8)
        return gfxtune_f8_largest(GFXTUNE_FNUZ);
    if (dtype == GFXTUNE_BF8)
        return 57344;
    return dtype == GFXTUNE_I8 ? 127 : 6;
}

// As it will be stored. A power of two is rounded up, so that nothing saturates.
GFXTUNE_INLINE float scale_for(const gfxtune_quantizing *q, uint32_t largest) {
    if (largest >= 0x7f800000)
        return gfxtune_bits_float(0x7fc00000);
    float scale = gfxtune_bits_float(largest) / largest_code(q->dtype);
    if (q->scale_dtype == GFXTUNE_F16)
        return gfxtune_f16_to_float(gfxtune_f16_from_float(scale > 0x1p-14F ? scale : 0x1p-14F));
    if (q->scale_dtype == GFXTUNE_F8)
        return gfxtune_f8_to_float(
            gfxtune_f8_from_float(scale > 0x1p-6F ? scale : 0x1p-6F, GFXTUNE_FNUZ), GFXTUNE_FNUZ);
    scale = scale > 0x1p-126F ? scale : 0x1p-126F;
    if (q->scale_dtype == GFXTUNE_E8M0)
        return gfxtune_bits_float((gfxtune_float_bits(scale) + 0x7fffff) & 0x7f800000);
    return q->scale_dtype == GFXTUNE_BF16 ? gfxtune_bf16_to_float(gfxtune_bf16_from_float(scale))
                                          : scale;
}

GFXTUNE_INLINE void write_codes(const gfxtune_helper_args *p, const Share *share, float scale,
                                int access) {
    const gfxtune_quantizing *q = &p->quantizing;
    for (int64_t row = share->first_row; row < share->end_row; row += share->row_step) {
        int64_t end = is_live(p, row) ? share->end : 0;
        for (int64_t k = share->first; k < end; k += share->step) {
            int64_t index = row * q->k + k;
            Run run = load_run(q->input, index, end - k, q->input_dtype, access);
            GFXTUNE_UNROLL
            for (int i = 0; i < GFXTUNE_RUN; i++)
                run.reals[i] /= scale;
            if (!access)
                store_elements(q->codes, index, end - k, q->dtype, run);
            else if (q->dtype == GFXTUNE_F8)
                store_whole_run(q->codes, index, GFXTUNE_F8, &run);
            else if (q->dtype == GFXTUNE_BF8)
                store_whole_run(q->codes, index, GFXTUNE_BF8, &run);
            else if (q->dtype == GFXTUNE_I8)
                store_whole_run(q->codes, index, GFXTUNE_I8, &run);
            else
                store_whole_run(q->codes, index, GFXTUNE_F4, &run);
        }
    }
}

GFXTUNE_INLINE int quantizing_access(const gfxtune_quantizing *q) {
    return access_of(q->input, q->codes, q->k | q->block_k, q->input_dtype);
}

// Of every `stride`th row from this one, for `measure`.
GFXTUNE_INLINE uint32_t largest_in_rows(const gfxtune_helper_args *p, int64_t row, int64_t stride,
                                        int member, int team) {
    const gfxtune_quantizing *q = &p->quantizing;
    Share share = {
        row, q->rows, stride, (int64_t)member * GFXTUNE_RUN, q->k, (int64_t)team * GFXTUNE_RUN, 0};
    return WITH_ACCESS(quantizing_access(q), find_largest, p, &share);
}

// The team's largest of these decides the block's scale.
GFXTUNE_INLINE uint32_t largest_in_share(const gfxtune_helper_args *p, const Share *share,
                                         int member, int team) {
    const gfxtune_quantizing *q = &p->quantizing;
    if (q->scaling == GFXTUNE_SCALE_BLOCKS)
        return WITH_ACCESS(quantizing_access(q), find_largest, p, share);
    uint32_t largest = 0;
    for (int i = member; q->scaling == GFXTUNE_SCALE_TENSOR && i < gfxtune_measure_grid(p);
         i += team)
        largest = larger_bits(largest, q->maxima[i]);
    return largest;
}

GFXTUNE_INLINE void quantize_share(const gfxtune_helper_args *p, const Share *share,
                                   uint32_t largest, bool leads) {
    const gfxtune_quantizing *q = &p->quantizing;
    bool is_given = q->scaling == GFXTUNE_SCALE_GIVEN;
    float scale =
        is_given ? gfxtune_load(q->scales, 0, (int)q->scale_dtype) : scale_for(q, largest);
    WITH_ACCESS(quantizing_access(q), write_codes, p, share, scale);
    bool is_first = !share->first && !share->first_row;
    if (q->scaling == GFXTUNE_SCALE_BLOCKS ? leads : is_first && !is_given)
        gfxtune_store(q->scales, share->scale, (int)q->scale_dtype, scale);
}

GFXTUNE_INLINE void sum_run(const gfxtune_helper_args *p, int64_t token, int64_t column,
                            int access) {
    const gfxtune_summing *s = &p->summing;
    Run sum = {};
    // Another rank's pair reads the first row and drops it: a branch would hold up the next loads.
#if GFXTUNE_GPU
#pragma unroll 4
#endif
    for (int64_t slot = 0; slot < p->routes.top_k; slot++) {
        int64_t pair = token * p->routes.top_k + slot;
        bool is_local = group_of(&p->routes, pair) < p->routes.groups;
        int64_t index = (is_local ? pair : 0) * s->n + column;
        Run run = load_run(s->by_pair, index, s->n - column, s->dtype, access);
        float weight = s->applies_weights ? p->sorting.weights[pair] : 1;
        GFXTUNE_UNROLL
        for (int i = 0; i < GFXTUNE_RUN; i++)
            sum.reals[i] += is_local ? weight * run.reals[i] : 0;
    }
    if (access)
        store_whole_run(s->out, token * s->n + column, access, &sum);
    else
        store_elements(s->out, token * s->n + column, s->n - column, s->dtype, sum);
}

// Runs are numbered along each token's row.
GFXTUNE_INLINE void sum_share(const gfxtune_helper_args *p, int64_t run) {
    const gfxtune_summing *s = &p->summing;
    int64_t runs = gfxtune_pieces(s->n, GFXTUNE_RUN), token = run / runs;
    if (token < p->routes.tokens)
        WITH_ACCESS(access_of(s->by_pair, s->out, s->n, s->dtype), sum_run, p, token,
                    run % runs * GFXTUNE_RUN);
}

#endif
