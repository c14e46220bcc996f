// The struct that each operation's kernels take. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_H
#define GFXTUNE_ARGUMENTS_H

#include <gfxtune/target.h>
#include <gfxtune/words.h>

// The storage of each type, by its number.
typedef float gfxtune_storage_2;
typedef uint16_t gfxtune_storage_3;
typedef uint16_t gfxtune_storage_4;
#define GFXTUNE_STORAGE_OF(number) gfxtune_storage_##number
#define GFXTUNE_STORAGE(dtype) GFXTUNE_STORAGE_OF(dtype)

typedef GFXTUNE_STORAGE(GFXTUNE_DTYPE) gfxtune_in;
typedef GFXTUNE_STORAGE(GFXTUNE_OUT) gfxtune_out;

typedef struct {
    const gfxtune_in *a, *b;
    const gfxtune_out *c; // not to be read when beta is 0; may be `out`
    gfxtune_out *out;
    void *workspace;
    int64_t m, n, k, lda, ldb, ldc, batch, stride_a, stride_b, stride_c;
    double alpha, beta;
} gfxtune_gemm_args;

#endif
