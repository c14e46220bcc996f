// The gradient of pooling on the CPU: up to CHANNELS neighbouring channels of one pixel at a time.
#include <gfxtune/pool_backward.h>

static void gather(const gfxtune_args *p, int64_t image, uint32_t pixel, int64_t channel) {
    int64_t count = gfxtune_min(CHANNELS, p->c - channel),
            windows = gfxtune_volume(p->out_size, GFXTUNE_AXES);
    gfxtune_real sums[CHANNELS] = {0};
    gfxtune_cover cover = gfxtune_cover_of(p, pixel);
    int32_t window[3];
    GFXTUNE_EACH_WINDOW(window, cover) {
        int64_t from = gfxtune_image_offset(
            p, windows, image, gfxtune_flatten(window, p->out_size, GFXTUNE_AXES), channel);
        gfxtune_real share = GFXTUNE_IS_MAX ? 1 : gfxtune_share(p, &cover, window);
        for (int64_t i = 0; i < count; i++)
            sums[i] += gfxtune_portion((gfxtune_real)gfxtune_read_in(p->a, from + i),
                                       GFXTUNE_IS_MAX ? p->indices[from + i] : 0, pixel, share);
    }
    int64_t to =
        gfxtune_image_offset(p, gfxtune_volume(p->size, GFXTUNE_AXES), image, pixel, channel);
    for (int64_t i = 0; i < count; i++)
        gfxtune_write_out(p->out, to + i, sums[i]);
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    int64_t pixels = gfxtune_volume(p.size, GFXTUNE_AXES), runs = gfxtune_ceil_div(p.c, CHANNELS);
#pragma omp parallel for schedule(static)
    for (int64_t item = 0; item < p.n * pixels * runs; item++) {
        int64_t within = item % (pixels * runs);
        gather(&p, item / (pixels * runs),
               (uint32_t)(GFXTUNE_CHANNELS_LAST ? within / runs : within % pixels),
               (GFXTUNE_CHANNELS_LAST ? within % runs : within / pixels) * CHANNELS);
    }
}
