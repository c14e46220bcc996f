// A micro-kernel in plain C, for any processor.
#include <gfxtune/cpu_block.h>

static inline void multiply_panels(int64_t depth, const gfxtune_sum *left, const gfxtune_sum *right,
                                   gfxtune_sum *sums) {
    gfxtune_sum tile[MR][NR] = {{0}};
    for (int64_t k = 0; k < depth; k++) {
        GFXTUNE_UNROLL
        for (int64_t i = 0; i < MR; i++) {
#pragma omp simd
            for (int j = 0; j < NR; j++)
                tile[i][j] += left[i * LEFT_ROW + k * LEFT_K] * right[k * NR + j];
        }
    }
    for (int i = 0; i < MR; i++)
        for (int j = 0; j < NR; j++)
            sums[i * NR + j] += tile[i][j];
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    multiply_all(&p);
}
