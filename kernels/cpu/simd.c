// An MR x NR micro-kernel held in vector registers of VB bytes. The compiler fuses each multiply
// and add.
#include <gfxtune/cpu/block.h>

typedef gfxtune_sum Lanes __attribute__((vector_size(VB), may_alias));

enum { VECTORS = NR * sizeof(gfxtune_sum) / VB };

static inline void multiply_panels(int64_t depth, const gfxtune_sum *left, const gfxtune_sum *right,
                                   gfxtune_sum *sums) {
    Lanes tile[MR * VECTORS] = {{0}};
#pragma GCC unroll 4
    for (int64_t k = 0; k < depth; k++, left += LEFT_K, right += NR) {
        GFXTUNE_UNROLL
        for (int64_t e = 0; e < (int64_t)MR * VECTORS; e++)
            tile[e] += left[e / VECTORS * LEFT_ROW] * ((const Lanes *)right)[e % VECTORS];
    }
    GFXTUNE_UNROLL
    for (int64_t e = 0; e < (int64_t)MR * VECTORS; e++)
        ((Lanes *)sums)[e] += tile[e];
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    multiply_all(&p);
}
