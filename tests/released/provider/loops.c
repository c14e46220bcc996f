/* A provider in one file: f32 GEMM on the CPU, by loops over blocks of two sizes.
 *
 *     cc -O2 -shared -fPIC -I PREFIX/include loops.c -o loops.cpu.so
 *     GFXTUNE_PROVIDER_PATH=. gfxtune profile gemm m=64 n=64 k=64
 */
#include <gfxtune_provider.h>
#include <string.h>

static int64_t m, n, k, lda, ldb, ldc;

static bool is(const gfxtune_host *host, const char *field, const char *text) {
    return strcmp(host->text(host, field), text) == 0;
}

static bool list(const gfxtune_host *host) {
    if (!is(host, "dtype", "f32") || !is(host, "out", "f32") || !is(host, "layout", "rcr") ||
        !is(host, "batch", "1") || !is(host, "alpha", "1") || !is(host, "beta", "0"))
        return host->fail(host, "takes one plain f32 product in the layout rcr");
    m = host->integer(host, "m", 0);
    n = host->integer(host, "n", 0);
    k = host->integer(host, "k", 0);
    lda = host->integer(host, "lda", 0);
    ldb = host->integer(host, "ldb", 0);
    ldc = host->integer(host, "ldc", 0);
    host->offer(host, &(gfxtune_solution){.name = "block8", .id = 8});
    host->offer(host, &(gfxtune_solution){.name = "block64", .id = 64});
    return true;
}

static float dot(const float *a, const float *b) {
    float sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum += a[i] * b[i];
    return sum;
}

static bool run(const gfxtune_host *host, int64_t block, void *workspace, int64_t workspace_bytes) {
    (void)workspace, (void)workspace_bytes;
    const float *a = host->data(host, "a"), *b = host->data(host, "b");
    float *out = host->data(host, "out");
    for (int64_t left = 0; left < n; left += block)
        for (int64_t row = 0; row < m; row++)
            for (int64_t column = left; column < left + block && column < n; column++)
                out[row * ldc + column] = dot(a + row * lda, b + column * ldb);
    return true;
}

const gfxtune_provider gfxtune_provider_module = {
    .abi = GFXTUNE_PROVIDER_ABI, .ops = "gemm", .list = list, .run = run};
