// The ceilings of a CPU, on all of its threads.
#include <gfxtune/kernel.h>

#include "ceiling_arguments.h"

#include <string.h>
#include <time.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef gfxtune_real Reals __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Words __attribute__((vector_size(VECTOR_BYTES)));

// Enough independent sums to fill two pipelines, and few enough for 16 registers.
enum { SUMS = 12, PAGE_BYTES = 4096 };

static double thread_us(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return 1e6 * (double)used.tv_sec + 1e-3 * (double)used.tv_nsec;
}

// `work` gives the flops that one thread did.
static void run_on_all_threads(double (*work)(const gfxtune_ceiling_args *p),
                               const gfxtune_ceiling_args *p) {
    double flops = 0, busy_us = 0;
#pragma omp parallel reduction(+ : flops) reduction(max : busy_us)
    {
        double started_at = thread_us();
        flops += work(p);
        busy_us = thread_us() - started_at;
    }
    *p->report = (gfxtune_ceiling_report){flops, busy_us};
}

static double read_share(const gfxtune_ceiling_args *p) {
    const Words *words = p->memory;
    Words seen = {0};
#pragma omp for nowait
    for (int64_t i = 0; i < p->bytes / VECTOR_BYTES; i++)
        seen |= words[i];
    volatile Words kept = seen;
    (void)kept;
    return 0;
}

static double copy_share(const gfxtune_ceiling_args *p) {
    char *from = p->memory, *to = from + p->bytes / 2;
#pragma omp for nowait
    for (int64_t page = 0; page < p->bytes / 2 / PAGE_BYTES; page++)
        memcpy(to + page * PAGE_BYTES, from + page * PAGE_BYTES, PAGE_BYTES);
    return 0;
}

static double multiply_registers(const gfxtune_ceiling_args *p) {
    enum { LANES = VECTOR_BYTES / sizeof(gfxtune_real) };
    const volatile Reals *zeros = p->memory;
    Reals factor = *zeros, addend = *zeros, sums[SUMS];
    GFXTUNE_UNROLL
    for (int i = 0; i < SUMS; i++)
        sums[i] = *zeros;
    for (int64_t round = 0; round < p->rounds; round++) {
        GFXTUNE_UNROLL
        for (int i = 0; i < SUMS; i++)
            sums[i] = sums[i] * factor + addend;
    }
    GFXTUNE_UNROLL
    for (int i = 0; i < SUMS; i++) {
        volatile Reals kept = sums[i];
        (void)kept;
    }
    return 2.0 * SUMS * LANES * (double)p->rounds;
}

GFXTUNE_KERNEL void read_memory(gfxtune_ceiling_args p) {
    run_on_all_threads(read_share, &p);
}

GFXTUNE_KERNEL void copy_memory(gfxtune_ceiling_args p) {
    run_on_all_threads(copy_share, &p);
}

GFXTUNE_KERNEL void multiply_vectors(gfxtune_ceiling_args p) {
    run_on_all_threads(multiply_registers, &p);
}
