// A thread for each window and each VEC channels, in the order of the output's memory.
#include <gfxtune/pool_run.h>

using namespace gfxtune;

GFXTUNE_INLINE void pool_one(const gfxtune_pool_args &p, uint32_t pixel, int64_t channel,
                             int64_t out_offset) {
    int32_t at[3];
    int64_t image = gfxtune_split(pixel, p.out_size, GFXTUNE_AXES, at);
    gfxtune_window window = gfxtune_window_at(&p, at);
    const gfxtune_in *plane =
        p.a + gfxtune_pool_offset(&p, gfxtune_volume(p.size, GFXTUNE_AXES), image, 0, channel);
    PoolRun<VEC> run;
    run.start(window.first);
    GFXTUNE_EACH_TAP (place, window)
        run.add(load_pack<VEC>(plane + place * (GFXTUNE_CHANNELS_LAST ? p.c : 1), VEC, true),
                place);
    run.store(p, out_offset, [&](int) { return window.divisor; });
}

GFXTUNE_KERNEL __launch_bounds__(THREADS) void kernel(gfxtune_pool_args p) {
    uint32_t pixels = gfxtune_volume(p.out_size, GFXTUNE_AXES),
             inner = GFXTUNE_CHANNELS_LAST ? p.c / VEC : pixels;
    int64_t count = p.n * (p.c / VEC) * pixels;
    for (int64_t index = (int64_t)blockIdx.x * THREADS + threadIdx.x; index < count;
         index += (int64_t)gridDim.x * THREADS) {
        int64_t outer = count >> 32 ? index / inner : (uint32_t)index / inner,
                rest = index - outer * inner;
        if (GFXTUNE_CHANNELS_LAST)
            pool_one(p, outer, rest * VEC, index * VEC);
        else // all planes are the channels of one image
            pool_one(p, rest, outer, index);
    }
}
