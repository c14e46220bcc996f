// An MR x NR micro-kernel held in AVX2 registers. The compiler fuses each multiply and add.
#include <gfxtune/cpu_block.h>

typedef gfxtune_sum Lanes __attribute__((vector_size(32), may_alias));

enum { LANES = sizeof(Lanes) / sizeof(gfxtune_sum), VECTORS = NR / LANES };

static inline void multiply_panels(int64_t depth, const gfxtune_sum *left, const gfxtune_sum *right,
                                   gfxtune_sum *sums) {
    Lanes tile[MR * VECTORS];
    GFXTUNE_UNROLL
    for (int64_t e = 0; e < (int64_t)MR * VECTORS; e++)
        tile[e] = ((const Lanes *)(sums + e / VECTORS * NC))[e % VECTORS];
    for (int64_t k = 0; k < depth; k++, left += MR, right += NR) {
        GFXTUNE_UNROLL
        for (int64_t e = 0; e < (int64_t)MR * VECTORS; e++)
            tile[e] += left[e / VECTORS] * ((const Lanes *)right)[e % VECTORS];
    }
    GFXTUNE_UNROLL
    for (int64_t e = 0; e < (int64_t)MR * VECTORS; e++)
        ((Lanes *)(sums + e / VECTORS * NC))[e % VECTORS] = tile[e];
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    multiply_all(&p);
}
