// Pooling on the CPU: up to CHANNELS neighbouring channels of one window at a time.
#include <gfxtune/pool.h>

static void pool_one(const gfxtune_pool_args *p, int64_t image, uint32_t pixel, int64_t channel) {
    int32_t at[3] = {0};
    gfxtune_split_whole(pixel, p->out_size, GFXTUNE_AXES, at);
    gfxtune_window window = gfxtune_window_at(p, at);
    int64_t count = gfxtune_min(CHANNELS, p->c - channel),
            pixels = gfxtune_volume(p->size, GFXTUNE_AXES);
    gfxtune_pooled pooled[CHANNELS];
    for (int64_t i = 0; i < CHANNELS; i++)
        pooled[i] = gfxtune_pool_start(window.first);
    GFXTUNE_EACH_TAP (place, window) {
        const gfxtune_in *from = p->a + gfxtune_pool_offset(p, pixels, image, place, channel);
        for (int64_t i = 0; i < count; i++)
            gfxtune_pool_add(&pooled[i], (gfxtune_real)gfxtune_read_in(from, i), place);
    }
    int64_t offset =
        gfxtune_pool_offset(p, gfxtune_volume(p->out_size, GFXTUNE_AXES), image, pixel, channel);
    for (int64_t i = 0; i < count; i++) {
        p->out[offset + i] = gfxtune_pool_result(pooled[i], (gfxtune_real)window.divisor);
        if (GFXTUNE_INDICES)
            p->indices[offset + i] = pooled[i].index;
    }
}

GFXTUNE_KERNEL void kernel(gfxtune_pool_args p) {
    int64_t pixels = gfxtune_volume(p.out_size, GFXTUNE_AXES),
            runs = gfxtune_ceil_div(p.c, CHANNELS);
    int64_t slow = GFXTUNE_CHANNELS_LAST ? pixels : runs,
            fast = GFXTUNE_CHANNELS_LAST ? runs : pixels;
#pragma omp parallel for collapse(2) schedule(static)
    for (int64_t image = 0; image < p.n; image++)
        for (int64_t i = 0; i < slow; i++)
            for (int64_t j = 0; j < fast; j++)
                pool_one(&p, image, (uint32_t)(GFXTUNE_CHANNELS_LAST ? i : j),
                         (GFXTUNE_CHANNELS_LAST ? j : i) * CHANNELS);
}
