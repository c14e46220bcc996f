// What a kernel of `pool_backward` takes. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_POOL_BACKWARD_H
#define GFXTUNE_ARGUMENTS_POOL_BACKWARD_H

#include <gfxtune/storage.h>

// The sizes are those of the forward pool. Arrays over axes end with zeros.
typedef struct {
    const gfxtune_in *a; // the output's gradient
    gfxtune_out *out;    // the input's
    const int32_t
        *indices; // for a maximum: where in its plane each lay, which is within its window
    void *workspace;
    int64_t n, c;
    int64_t size[3], window[3], stride[3], dilation[3], pad[3], pad_end[3], out_size[3];
} gfxtune_pool_backward_args;

#endif
