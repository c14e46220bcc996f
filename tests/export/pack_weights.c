// pack_weights ours|aiter: packs the weights of the dump in this folder, and runs the product.
#include "gfxtune_bundle.h"

#include <assert.h>
#include <stdio.h>

enum { BATCH = 2, M = 3, N = 48, K = 64, BLOCKS = 2, ROOM = 1 << 15, NPY_HEADER = 128 };

typedef union {
    _Alignas(16) unsigned char bytes[ROOM];
    float reals[ROOM / sizeof(float)];
} Buffer;

static Buffer dumped, a, plain[3], packed[3], out;

static void load(Buffer *buffer, const char *path) {
    FILE *file = fopen(path, "rb");
    assert(file);
    assert(fseek(file, NPY_HEADER, SEEK_SET) == 0 && fread(buffer, 1, ROOM, file) > 0);
    fclose(file);
}

// From [batch, k, n] to k-major.
static int dumped_index(int index, int depth) {
    return index / (N * depth) * N * depth + index % depth * N + index / depth % N;
}

static void load_weights(int is_ours) {
    load(&dumped, "b.npy");
    for (int i = 0; i < BATCH * N * K; i++) {
        unsigned code = dumped.bytes[dumped_index(i, K)];
        plain[0].bytes[is_ours ? i / 2 : i] |=
            (unsigned char)(is_ours ? (code & 15) << i % 2 * 4 : code);
    }
    load(&dumped, "b_scale.npy");
    for (int i = 0; i < BATCH * N * BLOCKS; i++) {
        const unsigned char *scale = &dumped.bytes[sizeof(float) * (size_t)dumped_index(i, BLOCKS)];
        if (is_ours)
            memcpy(&plain[1].reals[i], scale, sizeof(float));
        else
            plain[1].bytes[i] = (unsigned char)(scale[3] << 1 | scale[2] >> 7);
    }
    if (is_ours)
        load(&dumped, "b_zero.npy");
    for (int i = 0; i < BATCH * N * BLOCKS; i++)
        plain[2].bytes[i] = dumped.bytes[dumped_index(i, BLOCKS)];
}

int main(int count, char **arguments) {
    int is_ours = count > 1 && strcmp(arguments[1], "ours") == 0;
    gfxtune_gemm p = {.n = N,
                      .k = K,
                      .dtype = GFXTUNE_F16,
                      .out = GFXTUNE_F32,
                      .batch = BATCH,
                      .b_block = {1, 32}};
    p.b_dtype = is_ours ? GFXTUNE_I4 : GFXTUNE_I8;
    p.b_scale_dtype = is_ours ? GFXTUNE_F32 : GFXTUNE_E8M0;
    p.zero_points = is_ours;
    load_weights(is_ours);
    gfxtune_bundle *bundle = NULL;
    assert(gfxtune_bundle_open(&bundle, 0, 0) == GFXTUNE_OK);
    gfxtune_weights from = {&plain[0], &plain[1], &plain[2]};
    gfxtune_packed_weights to = {&packed[0], &packed[1], &packed[2]};
    assert(gfxtune_pack_gemm(bundle, &p, &from, &to) == GFXTUNE_NO_INSTANCE);
    p.b_packing = is_ours ? GFXTUNE_GFXTUNE : GFXTUNE_AITER;
    assert(gfxtune_gemm_scale_bytes(bundle, &p) ==
           (size_t)BATCH * (is_ours ? N * BLOCKS * 4 : 256 * 8));
    assert(gfxtune_pack_gemm(bundle, &p, &from, &to) == GFXTUNE_OK);

    p.m = M;
    load(&a, "a.npy");
    gfxtune_gemm_buffers buffers = {.a = &a, .b = to.b, .out = &out, .b_zero = to.b_zero};
    assert(gfxtune_run_gemm(bundle, &p, &buffers, NULL, 0, NULL) == GFXTUNE_NULL_POINTER);
    buffers.b_scale = to.b_scale;
    assert(gfxtune_run_gemm(bundle, &p, &buffers, NULL, 0, NULL) == GFXTUNE_OK);
    load(&dumped, "out.npy");
    gfxtune_bundle_close(bundle);
    return memcmp(out.bytes, dumped.bytes, sizeof(float) * BATCH * M * N) != 0;
}
