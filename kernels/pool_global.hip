// Pooling of whole planes. PARTS threads share the pixels of VEC channels, and then meet in shared
// memory. Neighbouring threads read neighbouring addresses in either layout.
#include <gfxtune/pool_run.h>

using namespace gfxtune;

constexpr int threads = 256, teams = threads / PARTS,
              partner_step = GFXTUNE_CHANNELS_LAST ? teams : 1;

GFXTUNE_KERNEL __launch_bounds__(threads) void kernel(gfxtune_pool_args p) {
    __shared__ PoolRun<VEC> runs[threads];
    unsigned part = threadIdx.x / partner_step % PARTS,
             team = GFXTUNE_CHANNELS_LAST ? threadIdx.x % teams : threadIdx.x / PARTS;
    unsigned pixels = gfxtune_volume(p.size, GFXTUNE_AXES), per_image = p.c / VEC,
             number = blockIdx.x * teams + team;
    int64_t image = number / per_image, channel = number % per_image * VEC;

    PoolRun<VEC> run;
    run.start(part);
    _Pragma("unroll 8") for (unsigned pixel = part; pixel < (image < p.n ? pixels : 0);
                             pixel += PARTS)
        run.add(
            load_pack<VEC>(p.a + gfxtune_pool_offset(&p, pixels, image, pixel, channel), VEC, true),
            pixel);
    for (unsigned half = PARTS / 2; half > 0; half /= 2) {
        if (part >= half && part < 2 * half)
            runs[threadIdx.x] = run;
        __syncthreads();
        GFXTUNE_UNROLL
        for (int i = 0; i < VEC; i++)
            if (part < half)
                run.at[i] =
                    gfxtune_pool_merge(run.at[i], runs[threadIdx.x + half * partner_step].at[i]);
    }
    if (part == 0 && image < p.n)
        run.store(p, (int64_t)number * VEC, [&](int) { return pixels; });
}
