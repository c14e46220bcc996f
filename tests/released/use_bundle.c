// A program written against the first release's bundles.
#include "gfxtune_bundle.h"

#include <stdio.h>

enum { MOST_M = 19, N = 24, K = 32 };

static _Alignas(16) float a[MOST_M * K], b[N * K], out[MOST_M * N];

static int multiply(const gfxtune_bundle *bundle, int m) {
    gfxtune_gemm problem = {.m = m, .n = N, .k = K};
    gfxtune_gemm_buffers buffers = {a, b, NULL, out, NULL, NULL, NULL, NULL, NULL};
    gfxtune_status status = gfxtune_run_gemm(bundle, &problem, &buffers, NULL, 0, NULL);
    int wrong = 0;
    for (int i = 0; i < m * N; i++) {
        float sum = 0;
        for (int k = 0; k < K; k++)
            sum += a[i / N * K + k] * b[i % N * K + k];
        wrong += out[i] != sum;
    }
    printf("%s, %d wrong, exact %d\n", gfxtune_status_text(status), wrong,
           gfxtune_find_gemm(gfxtune_bundle_device(bundle), &problem).exact);
    return status != GFXTUNE_OK;
}

int main(void) {
    for (int i = 0; i < N * K; i++)
        a[i % (MOST_M * K)] = (float)(i % 7), b[i] = (float)(i % 5);
    gfxtune_bundle *bundle = NULL;
    if (gfxtune_bundle_open(&bundle, 0, GFXTUNE_NEAREST_CUS) != GFXTUNE_OK)
        return 1;
    gfxtune_pool pool = {.n = 1, .c = 4, .size = {6, 6}, .window = {2, 2}};
    gfxtune_pool_buffers buffers = {a, out, NULL};
    int failed = multiply(bundle, 8) || multiply(bundle, MOST_M) ||
                 gfxtune_run_pool(bundle, &pool, &buffers, NULL, 0, NULL) != GFXTUNE_NO_INSTANCE;
    gfxtune_bundle_close(bundle);
    return failed;
}
