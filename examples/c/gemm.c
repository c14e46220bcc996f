// gemm M N K: runs a bf16 linear layer from a bundle, checks it and times it. The bundle must have
// been tuned on some bf16 GEMMs, of any sizes.
#include "device.h"

#include <math.h>
#include <time.h>

enum { CHECKED_ELEMENTS = 4096, MOST_SETS = 64, ROUNDS = 15 };

static float widen(uint16_t half) {
    union {
        uint32_t bits;
        float value;
    } number = {(uint32_t)half << 16};
    return number.value;
}

// Between 1/16 and 1 in size, with either sign.
static uint16_t *random_matrix(size_t count) {
    static uint32_t state = 1;
    uint16_t *matrix = calloc(count + 1, sizeof *matrix);
    CHECK(!matrix);
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        matrix[i] = (uint16_t)(0x3d80 + (state >> 16 & 0x1ff) + (state >> 16 & 0x8000));
    }
    return matrix;
}

static void *device_copy(const void *host, size_t bytes) {
    void *memory = device_memory(bytes);
    COPY(memory, host, bytes);
    return memory;
}

static int is_correct(const gfxtune_gemm *p, const uint16_t *a, const uint16_t *b,
                      const void *device_out) {
    int64_t count = p->m * p->n, wrong = 0;
    uint16_t *out = malloc(2 * (size_t)count);
    CHECK(!out);
    COPY(out, device_out, 2 * (size_t)count);
    for (int64_t i = count - 1; i >= 0; i -= count / CHECKED_ELEMENTS | 1) {
        double sum = 0;
        for (int64_t k = 0; k < p->k; k++)
            sum += (double)widen(a[i / p->n * p->k + k]) * widen(b[i % p->n * p->k + k]);
        wrong += !(fabs(widen(out[i]) - sum) <= fabs(sum) / 128 + 1e-6 * (double)p->k);
    }
    free(out);
    return wrong == 0;
}

typedef struct {
    gfxtune_bundle *bundle;
    gfxtune_gemm problem;
    gfxtune_gemm_buffers sets[MOST_SETS];
    int set_count;
    void *workspace, *stream;
    size_t workspace_bytes;
} Job;

static void run(const Job *job, int times) {
    for (int i = 0; i < times; i++) {
        gfxtune_status status =
            gfxtune_run_gemm(job->bundle, &job->problem, &job->sets[i % job->set_count],
                             job->workspace, job->workspace_bytes, job->stream);
        if (status != GFXTUNE_OK) {
            fprintf(stderr, "%s\n", gfxtune_status_text(status));
            exit(1);
        }
    }
}

#ifdef GPU
// As the tuner times: a graph of calls, with the clock started while the device is busy.
static void time_bursts(const Job *job, int times, double rounds[ROUNDS]) {
    Graph graph;
    Replay replay;
    Event start, stop;
    CHECK(CREATE_EVENT(&start) || CREATE_EVENT(&stop));
    CHECK(GPU(StreamBeginCapture)(job->stream, CAPTURE_MODE));
    run(job, times);
    CHECK(GPU(StreamEndCapture)(job->stream, &graph));
    CHECK(GPU(GraphInstantiateWithFlags)(&replay, graph, 0));
    for (int i = 0; i < ROUNDS; i++) {
        float milliseconds;
        CHECK(GPU(GraphLaunch)(replay, job->stream) || GPU(EventRecord)(start, job->stream) ||
              GPU(GraphLaunch)(replay, job->stream) || GPU(EventRecord)(stop, job->stream));
        WAIT(job->stream);
        CHECK(GPU(EventElapsedTime)(&milliseconds, start, stop));
        rounds[i] = 1e3 * milliseconds / times;
    }
}
#else
#define time_bursts time_plain_calls
#endif

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static void time_plain_calls(const Job *job, int times, double rounds[ROUNDS]) {
    for (int i = 0; i < ROUNDS; i++) {
        double start = now_us();
        run(job, times);
        WAIT(job->stream);
        rounds[i] = (now_us() - start) / times;
    }
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

typedef void Timer(const Job *job, int times, double rounds[ROUNDS]);

// A round takes at least `round_us`, and goes through all the sets equally often.
static double median_us(const Job *job, Timer *timer, double round_us, double call_us) {
    double rounds[ROUNDS];
    timer(job, job->set_count * (int)ceil(round_us / fmax(call_us, 1) / job->set_count), rounds);
    qsort(rounds, ROUNDS, sizeof rounds[0], compare);
    return rounds[ROUNDS / 2];
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s M N K\n", argv[0]);
        return 2;
    }
    static Job job;
    gfxtune_gemm *p = &job.problem;
    *p = (gfxtune_gemm){.m = strtol(argv[1], NULL, 10),
                        .n = strtol(argv[2], NULL, 10),
                        .k = strtol(argv[3], NULL, 10),
                        .dtype = GFXTUNE_BF16};
    gfxtune_status status = gfxtune_bundle_open(&job.bundle, 0, 0);
    gfxtune_match match = gfxtune_find_gemm(gfxtune_bundle_device(job.bundle), p);
    if (!match.instance) {
        fprintf(stderr, "%s\n", gfxtune_status_text(status ? status : GFXTUNE_NO_INSTANCE));
        return 1;
    }
    job.stream = open_stream();
    job.workspace_bytes = match.workspace_bytes;
    job.workspace = device_memory(match.workspace_bytes + 1);

    // Stored times are with cold caches, so the calls take turns on 256 MB of copies.
    size_t a_count = (size_t)(p->m * p->k), b_count = (size_t)(p->n * p->k);
    uint16_t *a = random_matrix(a_count), *b = random_matrix(b_count);
    job.set_count = (int)fmin(MOST_SETS, 1 + 128e6 / (double)(a_count + b_count));
    for (int i = 0; i < job.set_count; i++)
        job.sets[i] = (gfxtune_gemm_buffers){.a = device_copy(a, 2 * a_count),
                                             .b = device_copy(b, 2 * b_count),
                                             .out = device_memory(2 * (size_t)(p->m * p->n))};
    run(&job, job.set_count);
    WAIT(job.stream);
    double measured_us = median_us(&job, time_bursts, 250, match.time_us);
    // Long enough to bring a card to its power limit.
    double sustained_us = median_us(&job, time_plain_calls, 10e3, match.time_us);
    int correct = is_correct(p, a, b, job.sets[0].out);
    printf("%s %s: %s, %.2f us; the table says %.2f us, a ratio of %.3f; %.2f us sustained\n",
           match.exact ? "tuned" : "untuned", match.instance, correct ? "correct" : "WRONG",
           measured_us, match.time_us, measured_us / match.time_us, sustained_us);
    gfxtune_bundle_close(job.bundle);
    free(a);
    free(b);
    return !correct;
}
