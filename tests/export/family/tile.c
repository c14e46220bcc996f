// Traps on whatever its descriptor rules out.
#include <gfxtune/kernel.h>

GFXTUNE_KERNEL void kernel(gfxtune_gemm_args p) {
    if (p.m % BM || (BM > 1 && ((uintptr_t)p.a | (uintptr_t)p.b | (uintptr_t)p.out) % 16))
        __builtin_trap();
    for (int64_t i = 0; i < p.m * p.n; i++) {
        float sum = SPLIT > 1 ? ((float *)p.workspace)[i] : 0;
        for (int64_t k = 0; k < p.k; k++)
            sum += gfxtune_read_in(p.a, i / p.n * p.lda + k) *
                   gfxtune_read_in(p.b, i % p.n * p.ldb + k);
        gfxtune_write_out(p.out, i / p.n * p.ldc + i % p.n, (float)p.alpha * sum);
    }
}
