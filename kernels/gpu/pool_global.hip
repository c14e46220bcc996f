// Pooling of whole planes. PARTS threads share the pixels, and then meet in shared memory. A load
// takes VEC channels in NHWC, and VEC pixels in NCHW.
#include <gfxtune/gpu/pool_run.h>

using namespace gfxtune;

constexpr int threads = 256, teams = threads / PARTS,
              partner_step = GFXTUNE_CHANNELS_LAST ? teams : 1;

constexpr int channels = GFXTUNE_CHANNELS_LAST ? VEC : 1;

GFXTUNE_INLINE void pool_channels(PoolRun<VEC> &run, const gfxtune_pool_args &p, unsigned number,
                                  unsigned pixels, unsigned part) {
    unsigned per_image = p.c / VEC;
    int64_t image = number / per_image, channel = number % per_image * VEC;
    _Pragma("unroll 8") for (unsigned pixel = part; pixel < pixels; pixel += PARTS) run.add(
        load_pack<VEC>(p.a + gfxtune_pool_offset(&p, pixels, image, pixel, channel), VEC, true),
        pixel);
}

// Loads are aligned, so those at the plane's ends also bring pixels of its neighbours.
GFXTUNE_INLINE void pool_plane(gfxtune_pooled &pooled, const gfxtune_pool_args &p, unsigned number,
                               unsigned pixels, unsigned part) {
    int64_t start = (int64_t)number * pixels;
    unsigned skipped = start % VEC;
    const gfxtune_in *from = p.a + (start - skipped);
    unsigned available = gfxtune_min((p.n * p.c - number) * pixels, pixels + VEC) + skipped;
    _Pragma("unroll 2") for (unsigned at = part * VEC; at < skipped + pixels; at += PARTS * VEC) {
        Arriving<gfxtune_in, VEC> values;
        values.load(from + at, available - at, at + VEC <= available);
        GFXTUNE_UNROLL
        for (int i = 0; i < VEC; i++)
            if (unsigned pixel = at + i - skipped; pixel < pixels)
                gfxtune_pool_add(&pooled, gfxtune_read_in(values.arrived().at, i), pixel);
    }
}

GFXTUNE_KERNEL __launch_bounds__(threads) void kernel(gfxtune_pool_args p) {
    __shared__ PoolRun<channels> runs[threads];
    unsigned part = threadIdx.x / partner_step % PARTS,
             team = GFXTUNE_CHANNELS_LAST ? threadIdx.x % teams : threadIdx.x / PARTS;
    unsigned pixels = gfxtune_volume(p.size, GFXTUNE_AXES), number = blockIdx.x * teams + team;
    bool exists = number < p.n * p.c / channels;

    PoolRun<channels> run;
    run.start(part);
    if (exists) {
#if GFXTUNE_LAYOUT == GFXTUNE_NHWC || VEC == 1
        pool_channels(run, p, number, pixels, part);
#else
        pool_plane(run.at[0], p, number, pixels, part);
#endif
    }
    for (unsigned half = PARTS / 2; half > 0; half /= 2) {
        if (part >= half && part < 2 * half)
            runs[threadIdx.x] = run;
        __syncthreads();
        GFXTUNE_UNROLL
        for (int i = 0; i < channels; i++)
            if (part < half)
                run.at[i] =
                    gfxtune_pool_merge(run.at[i], runs[threadIdx.x + half * partner_step].at[i]);
    }
    if (part == 0 && exists)
        run.store(p, (int64_t)number * channels, [&](int) { return pixels; });
}
