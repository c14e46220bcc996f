// tuning_sustained M N K [M N K]...: calls a bundle's bf16 GEMM without pause, as a server would.
// Once the card is warm, it prints the mean microseconds of a call over one second of plain calls,
// and then, where a launch's own delay could show, over one second of replaying them in a graph. It
// shares no timing code with the tuner.
#include "../examples/c/device.h"

#include <math.h>
#include <time.h>

// The calls take turns on as many copies of their tensors as fit, so that the caches stay cold.
enum { POOL_ELEMENTS = 1 << 29, BLOCK_ELEMENTS = 1 << 24, MOST_SETS = 32, ALIGNED_ELEMENTS = 128 };
enum { RECORDED_CALLS = 4 * MOST_SETS, WORKSPACE_BYTES = 1 << 30 };

typedef struct {
    gfxtune_bundle *bundle;
    void *stream, *workspace;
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

typedef struct {
    const Server *server;
    const gfxtune_gemm *p;
    gfxtune_match match;
} Layer;

static void call(const Layer *layer, int64_t count) {
    const Server *server = layer->server;
    const gfxtune_gemm *p = layer->p;
    int64_t a = padded(p->m * p->k), b = padded(p->n * p->k), out = padded(p->m * p->n);
    int64_t sets = (int64_t)fmin(MOST_SETS, POOL_ELEMENTS / fmax((double)(a + b), (double)out));
    CHECK(sets == 0);
    for (int64_t i = 0; i < count; i++) {
        const uint16_t *inputs = server->inputs + i % sets * (a + b);
        gfxtune_gemm_buffers buffers = {
            .a = inputs, .b = inputs + a, .out = server->outputs + i % sets * out};
        CHECK(gfxtune_run_gemm(server->bundle, p, &buffers, server->workspace,
                               layer->match.workspace_bytes, server->stream));
    }
}

static double plain_us(const Layer *layer, double seconds) {
    int64_t calls = (int64_t)ceil(1e6 * seconds / layer->match.time_us);
    double started_at = now_us();
    call(layer, calls);
    WAIT(layer->server->stream);
    return (now_us() - started_at) / (double)calls;
}

#ifdef GPU
static Replay record(const Layer *layer) {
    Graph graph;
    Replay replay;
    CHECK(GPU(StreamBeginCapture)(layer->server->stream, CAPTURE_MODE));
    call(layer, RECORDED_CALLS);
    CHECK(GPU(StreamEndCapture)(layer->server->stream, &graph));
    CHECK(GPU(GraphInstantiateWithFlags)(&replay, graph, 0));
    return replay;
}

static double replayed_us(const Layer *layer, Replay replay) {
    int64_t replays = (int64_t)ceil(1e6 / layer->match.time_us / RECORDED_CALLS);
    double started_at = now_us();
    for (int64_t i = 0; i < replays; i++)
        CHECK(GPU(GraphLaunch)(replay, layer->server->stream));
    WAIT(layer->server->stream);
    return (now_us() - started_at) / (double)(replays * RECORDED_CALLS);
}
#else
typedef int Replay;
#define record(layer) 0
#define replayed_us(layer, replay) ((void)(replay), plain_us(layer, 1))
#endif

static void print_times(const Server *server, const gfxtune_gemm *p) {
    static const double warming_seconds = 0.25, longest_replayed_us = 60;
    Layer layer = {server, p, gfxtune_find_gemm(gfxtune_bundle_device(server->bundle), p)};
    CHECK(!layer.match.exact || layer.match.workspace_bytes > WORKSPACE_BYTES);
    Replay replay = record(&layer);
    plain_us(&layer, warming_seconds);
    double plain = plain_us(&layer, 1);
    printf("%.4f %.4f\n", plain,
           layer.match.time_us < longest_replayed_us ? replayed_us(&layer, replay) : plain);
}

int main(int count, char **words) {
    static Server server;
    CHECK(gfxtune_bundle_open(&server.bundle, 0, 0));
    server.stream = open_stream();
    server.workspace = device_memory(WORKSPACE_BYTES);
    server.inputs = random_pool();
    server.outputs = device_memory(2 * (size_t)POOL_ELEMENTS);
    for (int i = 1; i + 2 < count; i += 3) {
        gfxtune_gemm problem = {.m = strtol(words[i], NULL, 10),
                                .n = strtol(words[i + 1], NULL, 10),
                                .k = strtol(words[i + 2], NULL, 10),
                                .dtype = GFXTUNE_BF16};
        print_times(&server, &problem);
    }
    gfxtune_bundle_close(server.bundle);
    return 0;
}
