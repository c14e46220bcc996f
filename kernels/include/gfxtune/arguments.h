// The struct that each operation's kernels take. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_H
#define GFXTUNE_ARGUMENTS_H

#include <gfxtune/target.h>
#include <gfxtune/words.h>

// The storage of each type, by its number.
typedef double gfxtune_storage_1;
typedef float gfxtune_storage_2;
typedef uint16_t gfxtune_storage_3;
typedef uint16_t gfxtune_storage_4;
typedef uint8_t gfxtune_storage_5;
typedef int8_t gfxtune_storage_6;
typedef int32_t gfxtune_storage_7;
#define GFXTUNE_STORAGE_OF(number) gfxtune_storage_##number
#define GFXTUNE_STORAGE(dtype) GFXTUNE_STORAGE_OF(dtype)

typedef GFXTUNE_STORAGE(GFXTUNE_DTYPE) gfxtune_in;
typedef GFXTUNE_STORAGE(GFXTUNE_OUT) gfxtune_out;

// `bias` and `d0` to `d3` are the epilogue's operands. Arrays over axes end with zeros.
typedef struct {
    const gfxtune_in *a, *b;
    const gfxtune_out *c; // not to be read when beta is 0; may be `out`
    gfxtune_out *out;
    void *workspace;
    int64_t m, n, k, lda, ldb, ldc, batch, stride_a, stride_b, stride_c;
    double alpha, beta;
    const void *bias, *d0, *d1, *d2, *d3;
    int64_t folds; // the batch is also one product with batch * m rows
} gfxtune_gemm_args;

typedef struct {
    // fwd: input, filter. bwd_data: output gradient, filter. bwd_weight: output gradient, input.
    const gfxtune_in *a, *b;
    gfxtune_out *out;
    void *workspace;
    int64_t n, c, k, groups;
    int64_t size[3], filter[3], stride[3], dilation[3], pad[3], pad_end[3], out_size[3];
    const void *bias, *d0, *d1, *d2, *d3;
} gfxtune_conv_args;

typedef struct {
    const gfxtune_in *a;
    gfxtune_out *out;
    int32_t *indices; // only with GFXTUNE_INDICES
    void *workspace;
    int64_t n, c;
    int64_t size[3], window[3], stride[3], dilation[3], pad[3], pad_end[3], out_size[3];
} gfxtune_pool_args;

typedef struct {
    const gfxtune_in *a, *b;
    const gfxtune_out *c; // not to be read when beta is 0; may be `out` if their strides are equal
    gfxtune_out *out;
    void *workspace;
    int64_t m[4], n[4], k[4], a_strides[8], b_strides[8], c_strides[8], out_strides[8];
    double alpha, beta;
    const void *bias, *d0, *d1, *d2, *d3;
} gfxtune_contraction_args;

#endif
