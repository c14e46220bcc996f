// What a kernel of `pool` takes. Members are only ever added at the end.
#ifndef GFXTUNE_ARGUMENTS_POOL_H
#define GFXTUNE_ARGUMENTS_POOL_H

#include <gfxtune/storage.h>

// Arrays over axes end with zeros.
typedef struct {
    const gfxtune_in *a;
    gfxtune_out *out;
    int32_t *indices; // only with GFXTUNE_INDICES
    void *workspace;
    int64_t n, c;
    int64_t size[3], window[3], stride[3], dilation[3], pad[3], pad_end[3], out_size[3];
} gfxtune_pool_args;

#endif
