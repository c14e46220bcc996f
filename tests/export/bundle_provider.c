// A bundle as a provider, so that the tuner's own verification judges what a program would get.
// Its one solution is named for the instance that the header finds.
#include "gfxtune_bundle.h"

// The two headers have a struct of this name each.
#define gfxtune_solution ProvidersSolution
#include <gfxtune_provider.h>
#include <stdio.h>

static gfxtune_bundle *bundle;
static gfxtune_gemm gemm;
static gfxtune_grouped_gemm grouped;
static char gate[256];
static gfxtune_conv conv;
static gfxtune_pool pool;
static gfxtune_contraction contraction;

static int64_t integer(const gfxtune_host *host, const char *field, int axis) {
    int64_t value = host->integer(host, field, axis);
    return value ? value : GFXTUNE_ZERO;
}

static void axes(const gfxtune_host *host, const char *field, int64_t *values, size_t count) {
    for (size_t axis = 0; axis < count; axis++)
        values[axis] = integer(host, field, (int)axis);
}

static double real(const gfxtune_host *host, const char *field) {
    double value = host->real(host, field);
    return value != 0 ? value : (double)GFXTUNE_ZERO;
}

#define INTEGER(p, field) (p).field = integer(host, #field, 0)
#define WORD(p, field) (p).field = (int)host->integer(host, #field, 0)
#define AXES(p, field) axes(host, #field, (p).field, sizeof(p).field / sizeof(int64_t))
#define COMMON(p) WORD(p, dtype), WORD(p, out), INTEGER(p, align)
#define SCALARS(p) (p).alpha = real(host, "alpha"), (p).beta = real(host, "beta")
#define IMAGES(p)                                                                                  \
    INTEGER(p, n), INTEGER(p, c), AXES(p, size), AXES(p, stride), AXES(p, dilation), AXES(p, pad), \
        AXES(p, pad_end), WORD(p, layout)

static bool is(const gfxtune_host *host, const char *op) {
    return strcmp(host->text(host, "op"), op) == 0;
}

static gfxtune_match find(const gfxtune_host *host) {
    int device = gfxtune_bundle_device(bundle);
    if (is(host, "grouped_gemm")) {
        COMMON(grouped), INTEGER(grouped, m), INTEGER(grouped, n), INTEGER(grouped, k);
        INTEGER(grouped, groups), INTEGER(grouped, top_k), INTEGER(grouped, all_groups);
        WORD(grouped, a_rows), WORD(grouped, out_rows), WORD(grouped, weight);
        grouped.skew = real(host, "skew");
        snprintf(gate, sizeof gate, "%s", host->text(host, "gate"));
        grouped.gate = gate;
        return gfxtune_find_grouped_gemm(device, &grouped);
    }
    if (is(host, "conv")) {
        COMMON(conv), IMAGES(conv), INTEGER(conv, k), AXES(conv, filter), INTEGER(conv, groups);
        return gfxtune_find_conv(device, &conv);
    }
    if (is(host, "pool")) {
        COMMON(pool), IMAGES(pool), AXES(pool, window), WORD(pool, mode), WORD(pool, ceil_mode);
        return gfxtune_find_pool(device, &pool);
    }
    if (is(host, "contraction")) {
        COMMON(contraction), SCALARS(contraction), AXES(contraction, m), AXES(contraction, n),
            AXES(contraction, k);
        AXES(contraction, a_strides), AXES(contraction, out_strides);
        return gfxtune_find_contraction(device, &contraction);
    }
    COMMON(gemm), SCALARS(gemm), INTEGER(gemm, m), INTEGER(gemm, n), INTEGER(gemm, k),
        WORD(gemm, layout);
    INTEGER(gemm, lda), INTEGER(gemm, ldb), INTEGER(gemm, ldc), INTEGER(gemm, batch);
    INTEGER(gemm, stride_a), INTEGER(gemm, stride_b), INTEGER(gemm, stride_c);
    WORD(gemm, b_dtype), AXES(gemm, b_block), WORD(gemm, zero_points), WORD(gemm, b_packing);
    return gfxtune_find_gemm(device, &gemm);
}

static bool open_bundle(const gfxtune_host *host) {
    return gfxtune_bundle_open(&bundle, 0, 0) == GFXTUNE_OK || host->fail(host, "no bundle");
}

static bool list(const gfxtune_host *host) {
    gfxtune_match match = find(host);
    if (match.instance)
        host->offer(host, &(ProvidersSolution){.name = match.instance});
    return true;
}

#define DATA(name) .name = host->data(host, #name)

static gfxtune_status launch(const gfxtune_host *host) {
    if (is(host, "grouped_gemm"))
        return gfxtune_run_grouped_gemm(bundle, &grouped,
                                        &(gfxtune_grouped_gemm_buffers){DATA(a), DATA(b), DATA(out),
                                                                        DATA(ends), DATA(pairs),
                                                                        DATA(weights)},
                                        NULL, 0, NULL);
    if (is(host, "conv"))
        return gfxtune_run_conv(bundle, &conv, &(gfxtune_conv_buffers){DATA(a), DATA(b), DATA(out)},
                                NULL, 0, NULL);
    if (is(host, "pool"))
        return gfxtune_run_pool(bundle, &pool, &(gfxtune_pool_buffers){DATA(a), DATA(out)}, NULL, 0,
                                NULL);
    if (is(host, "contraction"))
        return gfxtune_run_contraction(
            bundle, &contraction,
            &(gfxtune_contraction_buffers){DATA(a), DATA(b), DATA(c), DATA(out)}, NULL, 0, NULL);
    return gfxtune_run_gemm(
        bundle, &gemm,
        &(gfxtune_gemm_buffers){DATA(a), DATA(b), DATA(c), DATA(out), DATA(b_scale), DATA(b_zero)},
        NULL, 0, NULL);
}

static bool run(const gfxtune_host *host, int64_t id, void *workspace, int64_t workspace_bytes) {
    (void)id, (void)workspace, (void)workspace_bytes;
    gfxtune_status status = launch(host);
    return status == GFXTUNE_OK || host->fail(host, "%s", gfxtune_status_text(status));
}

const gfxtune_provider gfxtune_provider_module = {
    .abi = GFXTUNE_PROVIDER_ABI,
    .ops = "gemm grouped_gemm conv pool contraction",
    .handles = "b_dtype b_block zero_points b_packing a_rows out_rows gate weight",
    .open = open_bundle,
    .list = list,
    .run = run};
