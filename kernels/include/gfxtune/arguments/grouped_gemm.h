// What a kernel of `grouped_gemm` takes. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_GROUPED_GEMM_H
#define GFXTUNE_ARGUMENTS_GROUPED_GEMM_H

#include <gfxtune/storage.h>

// A pair is token * top_k + slot. A row is a local pair's place once they are sorted by group.
typedef struct {
    const gfxtune_in *a;
    const gfxtune_in_b *b;
    gfxtune_out *out; // what belongs to no row is left alone or zeroed
    void *workspace;
    const int32_t *ends;  // for each group, the row after its last
    const int32_t *pairs; // for each row; past the last it holds anything
    const float *weights; // for each pair
    int64_t m, n, k, groups, top_k, all_groups;
    int64_t a_row_count, lda, ldb, ldc, stride_b; // these follow from the sizes
    const void *bias, *d0, *d1, *d2, *d3;
    const void *a_scale, *b_scale;
    const int8_t *b_zero;
} gfxtune_grouped_gemm_args;

#endif
