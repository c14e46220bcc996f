// Runs an expert layer with int8 activations on one rank of two, and checks it against plain loops.
#include "gfxtune_bundle.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { TOKENS = 5, TOP_K = 2, GROUPS = 3, FIRST = 3, K = 16, WIDTH = 8, N = 11, GUARD = 64 };

static _Alignas(16) float input[TOKENS][K], down[GROUPS][N][WIDTH], out[TOKENS][N];
static _Alignas(16) signed char up[GROUPS][2 * WIDTH][K];
static const int ids[TOKENS][TOP_K] = {{3, 5}, {0, 5}, {1, 2}, {5, -1}, {5, 3}};
static float weights[TOKENS][TOP_K];

static int small_number(void) {
    static unsigned state = 1;
    return (int)((state = state * 1664525 + 1013904223) >> 29) - 4;
}

static void fill(void) {
    for (int i = 0; i < TOKENS * K; i++)
        input[i / K][i % K] = (float)small_number();
    input[0][0] = 127; // so the scale that the layer finds is 1, and a static one of 0.5 saturates
    for (int i = 0; i < GROUPS * 2 * WIDTH * K; i++)
        up[i / K / (2 * WIDTH)][i / K % (2 * WIDTH)][i % K] = (signed char)small_number();
    for (int i = 0; i < GROUPS * N * WIDTH; i++)
        down[i / WIDTH / N][i / WIDTH % N][i % WIDTH] = (float)small_number();
    for (int i = 0; i < TOKENS * TOP_K; i++)
        weights[i / TOP_K][i % TOP_K] = (float)(1 + i % 3) / 2;
}

// The weight comes before the gate, as in Llama 4.
static double expected(int token, int column, double largest) {
    double sum = 0;
    for (int slot = 0; slot < TOP_K; slot++) {
        int group = ids[token][slot] - FIRST;
        for (int j = 0; group >= 0 && j < WIDTH; j++) {
            double g = 0, u = 0;
            for (int k = 0; k < K; k++) {
                double x = weights[token][slot] * fmin(input[token][k], largest);
                g += x * up[group][j][k];
                u += x * up[group][WIDTH + j][k];
            }
            sum += fmax(g, 0) * u * down[group][column][j];
        }
    }
    return sum;
}

static void check(double largest) {
    for (int i = 0; i < TOKENS * N; i++) {
        double wanted = expected(i / N, i % N, largest);
        assert(fabs(out[i / N][i % N] - wanted) <= 1e-5 * fabs(wanted));
    }
}

int main(void) {
    gfxtune_grouped_gemm both = {.m = TOKENS, .groups = GROUPS, .top_k = TOP_K, .all_groups = 6};
    gfxtune_experts layer = {both, both, .first_group = FIRST};
    layer.up.n = (int64_t)2 * WIDTH, layer.up.k = K, layer.down.n = N, layer.down.k = WIDTH;
    layer.up.dtype = GFXTUNE_I8, layer.up.out = GFXTUNE_F32;
    layer.up.epilogue = "acc*d0", layer.up.d0_shape = GFXTUNE_SHAPE_SCALAR;
    layer.up.gate = "relu(g)*u", layer.up.weight = GFXTUNE_BEFORE_GATE;
    layer.up.a_rows = GFXTUNE_TOKEN, layer.down.out_rows = GFXTUNE_PAIR;
    gfxtune_experts_buffers buffers = {input, ids, weights, out, {.b = up}, {.b = down}};
    gfxtune_bundle *bundle = NULL;
    size_t bytes = 0;
    fill();
    assert(!gfxtune_bundle_open(&bundle, 0, 0) &&
           !gfxtune_experts_workspace(bundle, &layer, &bytes));
    unsigned char *workspace = memset(malloc(bytes + GUARD), 0xff, bytes + GUARD); // NaN
    assert(gfxtune_run_experts(bundle, &layer, &buffers, workspace, bytes, NULL) == GFXTUNE_OK);
    check(127);

    static const _Alignas(16) float static_scale = 0.5F;
    buffers.up.d0 = &static_scale;
    assert(gfxtune_run_experts(bundle, &layer, &buffers, workspace, bytes, NULL) == GFXTUNE_OK);
    check(63.5);
    for (int i = 0; i < GUARD; i++)
        assert(workspace[bytes + i] == 0xff);

    assert(gfxtune_run_experts(bundle, &layer, &buffers, NULL, 0, NULL) == GFXTUNE_NO_WORKSPACE);
    assert(gfxtune_run_experts(bundle, &layer, &buffers, workspace, 256, NULL) ==
           GFXTUNE_NO_WORKSPACE);
    buffers.down.b = NULL;
    assert(gfxtune_run_experts(bundle, &layer, &buffers, workspace, bytes, NULL) ==
           GFXTUNE_NULL_POINTER);
    layer.input_dtype = GFXTUNE_F64;
    assert(gfxtune_experts_workspace(bundle, &layer, &bytes) == GFXTUNE_BAD_QUANTIZATION);
    layer.down.k++;
    assert(gfxtune_experts_workspace(bundle, &layer, &bytes) == GFXTUNE_BAD_LAYER);
    layer.up.gate = "silu(g)*u";
    assert(gfxtune_experts_workspace(bundle, &layer, &bytes) == GFXTUNE_NO_INSTANCE);
    free(workspace);
    gfxtune_bundle_close(bundle);
    return 0;
}
