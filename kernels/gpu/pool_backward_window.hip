// Any window. A thread takes VEC channels of one pixel, in the order of the input's memory.
#include <gfxtune/gpu/pool_gradients.h>

using namespace gfxtune;

GFXTUNE_KERNEL __launch_bounds__(256) void kernel(gfxtune_args p) {
    uint32_t pixels = gfxtune_volume(p.size, GFXTUNE_AXES),
             windows = gfxtune_volume(p.out_size, GFXTUNE_AXES);
    uint32_t runs = GFXTUNE_CHANNELS_LAST ? p.c / VEC : 1;
    int64_t count = p.n * (p.c / VEC) * pixels;
    for (int64_t item = (int64_t)blockIdx.x * 256 + threadIdx.x; item < count;
         item += (int64_t)gridDim.x * 256) {
        // In NCHW, `image` counts planes.
        int64_t point = count >> 31 ? item / runs : gfxtune_quotient(item, runs);
        int64_t image = count >> 31 ? point / pixels : gfxtune_quotient(point, pixels);
        uint32_t pixel = point - image * pixels, channel = (item - point * runs) * VEC;
        gfxtune_real sums[VEC] = {};
        gfxtune_cover cover = gfxtune_cover_of(&p, pixel);
        int32_t window[3];
        GFXTUNE_EACH_WINDOW(window, cover) {
            gfxtune_real share = GFXTUNE_IS_MAX ? 1 : gfxtune_share(&p, &cover, window);
            if (share == 0)
                continue;
            WindowGradients<VEC> gradients;
            gradients.load(p,
                           (image * windows + gfxtune_flatten(window, p.out_size, GFXTUNE_AXES)) *
                                   runs * VEC +
                               channel);
            gradients.give(sums, pixel, share);
        }
        store_gradients<VEC>(p.out + item * VEC, sums, VEC);
    }
}
