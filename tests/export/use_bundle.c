// Runs the family `tile` from a bundle, as a program would. Its kernels trap when they are misused.
#include "gfxtune_bundle.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

enum { ROOM = 128 * 128, THREADS = 4 };

static gfxtune_bundle *bundle;
static _Thread_local int allocations;

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own, under the program's counting one
void *__libc_malloc(size_t size);

void *malloc(size_t size) {
    allocations++;
    return __libc_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier)

static void multiply(int m, int offset, size_t workspace_bytes) {
    enum { N = 24, K = 40 };
    _Alignas(16) float a[ROOM], b[ROOM], out[ROOM], workspace[ROOM];
    for (int i = 0; i < ROOM; i++)
        a[i] = (float)(i % 7), b[i] = (float)(i % 5), out[i] = workspace[i] = -1;
    gfxtune_gemm problem = {.m = m, .n = N, .k = K, .alpha = 2};
    gfxtune_gemm_buffers buffers = {.a = a, .b = b + offset, .out = out};
    int before = allocations;
    assert(gfxtune_run_gemm(bundle, &problem, &buffers, workspace, workspace_bytes, NULL) == 0);
    assert(allocations == before);
    for (int i = 0; i < m * N; i++) {
        float sum = 0;
        for (int k = 0; k < K; k++)
            sum += a[i / N * K + k] * b[offset + i % N * K + k];
        assert(out[i] == 2 * sum);
    }
    assert(out[(ptrdiff_t)m * N] == -1);
    assert((workspace[0] == 0) ==
           (m % 64 == 0 && !offset && workspace_bytes >= sizeof(float) * m * N));
}

static void *work(void *unused) {
    multiply(64, 0, ROOM);
    multiply(64, 0, 16);
    multiply(64, 1, 0);
    multiply(128, 0, ROOM);
    multiply(33, 0, 0);
    return unused;
}

static void check_refusals(void) {
    float x[4] = {0};
    gfxtune_gemm one = {.m = 1, .n = 1, .k = 1}, half = one, empty = {0};
    half.dtype = GFXTUNE_F16;
    gfxtune_gemm_buffers all = {.a = x, .b = x, .out = x + 1}, no_b = {.a = x, .out = x + 1};
    assert(gfxtune_run_gemm(bundle, &one, &all, NULL, 0, NULL) == GFXTUNE_OK);
    assert(gfxtune_run_gemm(bundle, &one, &no_b, NULL, 0, NULL) == GFXTUNE_NULL_POINTER);
    assert(gfxtune_run_gemm(bundle, &half, &all, NULL, 0, NULL) == GFXTUNE_NO_INSTANCE);
    assert(gfxtune_run_gemm(bundle, &empty, &all, NULL, 0, NULL) == GFXTUNE_NO_INSTANCE);
    all.a = (char *)x + 1;
    assert(gfxtune_run_gemm(bundle, &one, &all, NULL, 0, NULL) == GFXTUNE_NO_INSTANCE);
    assert(gfxtune_run_pool(bundle, &(gfxtune_pool){0}, &(gfxtune_pool_buffers){0}, NULL, 0, NULL));
}

int main(void) {
    assert(gfxtune_bundle_open(&bundle, 1, 0) == GFXTUNE_NO_DEVICE);
    assert(gfxtune_bundle_open(&bundle, 0, 0) == GFXTUNE_OK);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], NULL, work, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    check_refusals();
    gfxtune_bundle_close(bundle);
    return 0;
}
