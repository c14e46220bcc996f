// Three launches that meet in a workspace, which must start as zeros.
#include <gfxtune/kernel.h>

static void add_terms(const gfxtune_gemm_args *p, int64_t first) {
    float *sums = p->workspace;
    for (int64_t i = 0; i < p->m * p->n; i++) {
        // The first term is taken unasked, so `when` must keep this from running past k.
        int64_t k = first;
        do {
            sums[i] += gfxtune_read_in(p->a, i / p->n * p->lda + k) *
                       gfxtune_read_in(p->b, i % p->n * p->ldb + k);
            k += 2;
        } while (k < p->k);
    }
}

GFXTUNE_KERNEL void add_even_terms(gfxtune_gemm_args p) {
    add_terms(&p, 0);
}

GFXTUNE_KERNEL void add_odd_terms(gfxtune_gemm_args p) {
    add_terms(&p, 1);
}

GFXTUNE_KERNEL void scale(gfxtune_gemm_args p) {
    const float *sums = p.workspace;
    for (int64_t i = 0; i < p.m * p.n; i++)
        gfxtune_write_out(p.out, i / p.n * p.ldc + i % p.n, (float)p.alpha * sums[i]);
}
