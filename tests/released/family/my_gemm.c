// A user's first kernel: f32, rcr, and nothing but the documented arguments.
#include <gfxtune/kernel.h>

static void multiply_tile(const gfxtune_gemm_args *p, int64_t batch, int64_t top, int64_t left) {
    const float *a = (const float *)p->a + batch * p->stride_a;
    const float *b = (const float *)p->b + batch * p->stride_b;
    const float *c = (const float *)p->c + batch * p->stride_c;
    float *out = (float *)p->out + batch * p->stride_c;
    for (int64_t i = top; i < top + BM && i < p->m; i++) {
        for (int64_t j = left; j < left + BN && j < p->n; j++) {
            float sum = 0;
            for (int64_t k = 0; k < p->k; k++)
                sum += a[i * p->lda + k] * b[j * p->ldb + k];
            double old = p->beta != 0 ? p->beta * c[i * p->ldc + j] : 0;
            out[i * p->ldc + j] = (float)(p->alpha * sum + old);
        }
    }
}

GFXTUNE_KERNEL void kernel(gfxtune_gemm_args p) {
    for (int64_t batch = 0; batch < p.batch; batch++)
        for (int64_t top = 0; top < p.m; top += BM)
            for (int64_t left = 0; left < p.n; left += BN)
                multiply_tile(&p, batch, top, left);
}
