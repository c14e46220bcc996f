// What a kernel of `contraction` takes. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_CONTRACTION_H
#define GFXTUNE_ARGUMENTS_CONTRACTION_H

#include <gfxtune/storage.h>

// Arrays over axes end with zeros. `bias` and `d0` to `d3` are the epilogue's operands.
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
