// tuning_sustained M N K [M N K]...: calls a bundle's bf16 GEMM without pause for two seconds, as a
// server would, and prints the mean microseconds of a call in the second one. It shares no timing
// code with the tuner.
#include "../examples/c/device.h"

#include <math.h>
#include <time.h>

// The calls take turns on as many copies of their tensors as fit, so that the caches stay cold.
enum { POOL_ELEMENTS = 1 << 29, BLOCK_ELEMENTS = 1 << 24, MOST_SETS = 32, ALIGNED_ELEMENTS = 128 };

typedef struct {
    gfxtune_bundle *bundle;
    void *stream;
    uint16_t *inputs, *outputs;
} Server;

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

// Uniform in (-1, 1): the power that a product draws depends on its numbers.
static uint16_t *random_pool(void) {
    static uint16_t block[BLOCK_ELEMENTS];
    for (size_t i = 0; i < BLOCK_ELEMENTS; i++) {
        union {
            float value;
            uint32_t bits;
        } number = {(float)(2 * drand48() - 1)};
        block[i] = (uint16_t)(number.bits >> 16);
    }
    uint16_t *pool = device_memory(2 * (size_t)POOL_ELEMENTS);
    for (size_t i = 0; i < POOL_ELEMENTS; i += BLOCK_ELEMENTS)
        COPY(pool + i, block, sizeof block);
    return pool;
}

static int64_t padded(int64_t elements) {
    return (elements + ALIGNED_ELEMENTS - 1) / ALIGNED_ELEMENTS * ALIGNED_ELEMENTS;
}

static double sustained_us(const Server *server, const gfxtune_gemm *p) {
    gfxtune_match match = gfxtune_find_gemm(gfxtune_bundle_device(server->bundle), p);
    int64_t a = padded(p->m * p->k), b = padded(p->n * p->k), out = padded(p->m * p->n);
    int64_t sets = (int64_t)fmin(MOST_SETS, POOL_ELEMENTS / fmax((double)(a + b), (double)out));
    CHECK(!match.exact || sets == 0);
    void *workspace = device_memory(match.workspace_bytes + 1);
    int64_t calls = (int64_t)ceil(1e6 / match.time_us);
    double started_at = 0;
    for (int second = 0; second < 2; second++) {
        started_at = now_us();
        for (int64_t i = 0; i < calls; i++) {
            const uint16_t *inputs = server->inputs + i % sets * (a + b);
            gfxtune_gemm_buffers buffers = {
                .a = inputs, .b = inputs + a, .out = server->outputs + i % sets * out};
            CHECK(gfxtune_run_gemm(server->bundle, p, &buffers, workspace, match.workspace_bytes,
                                   server->stream));
        }
        WAIT(server->stream);
    }
    return (now_us() - started_at) / (double)calls;
}

int main(int count, char **words) {
    static Server server;
    CHECK(gfxtune_bundle_open(&server.bundle, 0, 0));
    server.stream = open_stream();
    server.inputs = random_pool();
    server.outputs = device_memory(2 * (size_t)POOL_ELEMENTS);
    for (int i = 1; i + 2 < count; i += 3) {
        gfxtune_gemm problem = {.m = strtol(words[i], NULL, 10),
                                .n = strtol(words[i + 1], NULL, 10),
                                .k = strtol(words[i + 2], NULL, 10),
                                .dtype = GFXTUNE_BF16};
        printf("%.4f\n", sustained_us(&server, &problem));
    }
    gfxtune_bundle_close(server.bundle);
    return 0;
}
