// What a kernel of `gemm` takes. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_GEMM_H
#define GFXTUNE_ARGUMENTS_GEMM_H

#include <gfxtune/storage.h>

// `bias` and `d0` to `d3` are the epilogue's operands.
typedef struct {
    const gfxtune_in *a;
    const gfxtune_in_b *b;
    const gfxtune_out *c; // not to be read when beta is 0; may be `out`
    gfxtune_out *out;
    void *workspace;
    int64_t m, n, k, lda, ldb, ldc, batch, stride_a, stride_b, stride_c;
    double alpha, beta;
    const void *bias, *d0, *d1, *d2, *d3;
    int64_t folds; // the batch is also one product with batch * m rows
    const void *a_scale, *b_scale;
    const int8_t *b_zero;
} gfxtune_gemm_args;

#endif
