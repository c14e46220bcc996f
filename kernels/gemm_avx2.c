// An MR x NR micro-kernel held in AVX2 registers.
#include <gfxtune/cpu_block.h>

#include <immintrin.h>

enum { LANES = 8, VECTORS = NR / LANES };

static inline void multiply_panels(int64_t depth, const float *left, const float *right,
                                   float *sums) {
    __m256 tile[MR][VECTORS];
    GFXTUNE_UNROLL
    for (int64_t i = 0; i < MR; i++) {
        GFXTUNE_UNROLL
        for (int64_t j = 0; j < VECTORS; j++)
            tile[i][j] = _mm256_load_ps(sums + i * NC + j * LANES);
    }
    for (int64_t k = 0; k < depth; k++, left += MR, right += NR) {
        GFXTUNE_UNROLL
        for (int64_t i = 0; i < MR; i++) {
            __m256 a = _mm256_set1_ps(left[i]);
            GFXTUNE_UNROLL
            for (int64_t j = 0; j < VECTORS; j++)
                tile[i][j] = _mm256_fmadd_ps(a, _mm256_load_ps(right + j * LANES), tile[i][j]);
        }
    }
    GFXTUNE_UNROLL
    for (int64_t i = 0; i < MR; i++) {
        GFXTUNE_UNROLL
        for (int64_t j = 0; j < VECTORS; j++)
            _mm256_store_ps(sums + i * NC + j * LANES, tile[i][j]);
    }
}

GFXTUNE_KERNEL void kernel(gfxtune_gemm_args p) {
    multiply_all(&p);
}
