// A forward NHWC convolution with too few channels for wide loads, as a first layer has, becomes
// one that takes them. Along the last axis each `stride` pixels fold into one, whose channels are
// padded to 16 bytes. The kernel `fold` writes that filter, and then that input, to the workspace.
#ifndef GFXTUNE_FOLD_H
#define GFXTUNE_FOLD_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/product.h>

namespace gfxtune {

constexpr int folded_axis = GFXTUNE_AXES - 1, folded_run = widest_access / sizeof(gfxtune_in);

GFXTUNE_INLINE gfxtune_args folded(gfxtune_args p) {
    unsigned stride = p.stride[folded_axis];
    p.c = gfxtune_ceil_div(p.c * stride, folded_run) * folded_run;
    p.filter[folded_axis] = ((unsigned)p.filter[folded_axis] + stride - 1) / stride;
    p.size[folded_axis] = p.out_size[folded_axis] + p.filter[folded_axis] - 1;
    p.stride[folded_axis] = 1;
    p.pad[folded_axis] = 0;
    p.b = (const gfxtune_in *)p.workspace;
    p.a = p.b + p.k * gfxtune_volume(p.filter, GFXTUNE_AXES) * p.c;
    return p;
}

// A thread for each 16 bytes.
GFXTUNE_INLINE void write_folded(const gfxtune_args &p) {
    gfxtune_args to = folded(p);
    unsigned per_pixel = to.c / folded_run, filter_runs = (to.a - to.b) / folded_run;
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= filter_runs + p.n * gfxtune_volume(to.size, GFXTUNE_AXES) * per_pixel)
        return;
    bool in_filter = index < filter_runs;
    unsigned number = in_filter ? index : index - filter_runs, pixel = number / per_pixel,
             pixels = in_filter ? to.filter[folded_axis] : to.size[folded_axis];
    int channel = number % per_pixel * folded_run, channels = p.c * p.stride[folded_axis],
        length = p.c * (in_filter ? p.filter[folded_axis] : p.size[folded_axis]),
        first = pixel % pixels * channels + channel - (in_filter ? 0 : p.pad[folded_axis] * p.c);
    const gfxtune_in *line = (in_filter ? p.b : p.a) + (int64_t)(pixel / pixels) * length;
    Pack<gfxtune_in, folded_run> run;
    GFXTUNE_UNROLL
    for (int i = 0; i < folded_run; i++)
        run.at[i] =
            channel + i < channels && first + i >= 0 && first + i < length ? line[first + i] : 0;
    ((Pack<gfxtune_in, folded_run> *)p.workspace)[index] = run;
}

} // namespace gfxtune

#endif
