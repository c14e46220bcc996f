// What a kernel of `conv` takes. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_CONV_H
#define GFXTUNE_ARGUMENTS_CONV_H

#include <gfxtune/storage.h>

// Arrays over axes end with zeros. `bias` and `d0` to `d3` are the epilogue's operands.
typedef struct {
    // fwd: input, filter. bwd_data: output gradient, filter. bwd_weight: output gradient, input.
    const gfxtune_in *a, *b;
    gfxtune_out *out;
    void *workspace;
    int64_t n, c, k, groups;
    int64_t size[3], filter[3], stride[3], dilation[3], pad[3], pad_end[3], out_size[3];
    const void *bias, *d0, *d1, *d2, *d3;
} gfxtune_conv_args;

#endif
