// One window covers each plane, so nearly all of the work is writing. A thread stores RUNS runs of
// VEC elements, and in NCHW a run may cross into the next plane.
#include <gfxtune/gpu/pool_gradients.h>

using namespace gfxtune;

GFXTUNE_KERNEL __launch_bounds__(256) void kernel(gfxtune_args p) {
    uint32_t pixels = gfxtune_volume(p.size, GFXTUNE_AXES), planes = p.n * p.c,
             count = planes * pixels;
    gfxtune_real share = GFXTUNE_ACTIVATION(reciprocal)((gfxtune_real)pixels);
    GFXTUNE_UNROLL
    for (int run = 0; run < RUNS; run++) {
        uint32_t first = ((blockIdx.x * RUNS + run) * 256 + threadIdx.x) * VEC;
        if (first >= count)
            return;
        gfxtune_real sums[VEC] = {};
        if (GFXTUNE_CHANNELS_LAST) {
            uint32_t point = gfxtune_quotient(first, p.c), image = gfxtune_quotient(point, pixels);
            WindowGradients<VEC> gradients;
            gradients.load(p, first + (image - point) * (uint32_t)p.c);
            gradients.give(sums, point - image * pixels, share);
        } else {
            uint32_t plane = gfxtune_quotient(first, pixels), pixel = first - plane * pixels;
            WindowGradients<1> own, next;
            own.load(p, plane);
            next.load(p, plane + 1 < planes ? plane + 1 : plane);
            GFXTUNE_UNROLL
            for (int i = 0; i < VEC; i++) {
                if (pixel + i < pixels)
                    own.give(sums + i, pixel + i, share);
                else
                    next.give(sums + i, pixel + i - pixels, share);
            }
        }
        store_gradients<VEC>(p.out + first, sums, at_most(count - first, VEC));
    }
}
