// simulate_helpers ARCH: runs a bundle's GPU helpers on the simulator, with the waves in both
// orders, and compares what they write with the CPU's helpers. tests/python checks those.
#include "../simulator/compilers.h"
#include "../simulator/workgroup.h"
#include "backend/arch.h"
#include "backend/devices.h"
#include "base/memory.h"
#include "compiler/source.h"

#include <gfxtune/convert.h>
#include <helpers/helper_arguments.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// As in simulate.c: the check of strstr takes seconds over the sources.
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "intercept_strstr=0";
}

typedef struct {
    int tokens, top_k, groups, id_bytes, k, input_dtype, dtype, block_rows, block_k, scale_dtype;
    enum { TOKENS, PAIRS, SORTED } rows;
    int scaling;
} Case;

// Ragged blocks, teams of each size, rows that no run divides, and more pairs than threads.
static const Case cases[] = {
    {1, 4, 5, 8, 264, GFXTUNE_BF16, GFXTUNE_F8, 1, 128, GFXTUNE_F32, TOKENS},
    {9, 2, 3, 4, 96, GFXTUNE_F16, GFXTUNE_F4, 1, 32, GFXTUNE_E8M0, PAIRS},
    {3, 2, 2, 4, 2200, GFXTUNE_F32, GFXTUNE_I8, 1, 2200, GFXTUNE_F16, SORTED},
    {7, 3, 4, 8, 301, GFXTUNE_BF16, GFXTUNE_BF8, 4, 300, GFXTUNE_BF16, PAIRS},
    {5, 1, 1, 4, 42, GFXTUNE_F32, GFXTUNE_F4, 1, 16, GFXTUNE_F8, TOKENS},
    {3, 2, 2, 8, 2056, GFXTUNE_BF16, GFXTUNE_F8, 0, 0, GFXTUNE_F32, PAIRS, GFXTUNE_SCALE_TENSOR},
    {2, 2, 2, 4, 24, GFXTUNE_F16, GFXTUNE_I8, 0, 0, GFXTUNE_F32, TOKENS, GFXTUNE_SCALE_GIVEN},
    {300, 7, 3, 4, 8, GFXTUNE_BF16, GFXTUNE_F8, 1, 8, GFXTUNE_F32, TOKENS},
};

enum { FIRST_GROUP = 2, ENDS = 0, PAIR_LIST, WEIGHTS, CODES, SCALES, SUMS, MAXIMA, OUTPUTS };

typedef struct {
    void *data[OUTPUTS];
    size_t bytes[OUTPUTS];
} Outputs;

static const Backend *host;
static Error error;

static uint32_t draw(void) {
    static uint32_t state = 1;
    return (state = state * 1664525 + 1013904223) >> 8;
}

static size_t bytes_of(int64_t count, int64_t dtype) {
    return (size_t)count * GFXTUNE_BITS(dtype) / 8;
}

static void *draw_reals(int64_t count, int dtype) {
    void *array = allocate(bytes_of(count, dtype), 1);
    for (int64_t i = 0; i < count; i++)
        gfxtune_store(array, i, dtype, ((float)(draw() % 2001) - 1000) / (float)(8 << draw() % 6));
    return array;
}

// Some are other ranks', and some are -1.
static void *draw_ids(const Case *c) {
    char *ids = allocate((size_t)c->tokens * (size_t)c->top_k, (size_t)c->id_bytes);
    for (int64_t pair = 0; pair < (int64_t)c->tokens * c->top_k; pair++) {
        int64_t id = pair ? (int64_t)(draw() % (unsigned)(c->groups + 4)) - 1 : FIRST_GROUP;
        memcpy(ids + pair * c->id_bytes, &id, (size_t)c->id_bytes);
    }
    return ids;
}

static gfxtune_helper_args draw_inputs(const Case *c) {
    int64_t pairs = (int64_t)c->tokens * c->top_k, rows = c->rows == TOKENS ? c->tokens : pairs;
    void *input = draw_reals(pairs * c->k, c->input_dtype);
    gfxtune_helper_args p = {{draw_ids(c), draw_reals(pairs, c->input_dtype), c->id_bytes,
                              c->input_dtype, c->tokens, c->top_k, FIRST_GROUP, c->groups},
                             .quantizing = {input, NULL, NULL, NULL, c->input_dtype, c->dtype,
                                            c->scale_dtype, c->scaling, rows, c->k, c->block_rows,
                                            c->block_k,
                                            c->block_k ? gfxtune_pieces(c->k, c->block_k) : 0, 1},
                             .summing = {input, NULL, c->input_dtype, c->k, c->tokens % 2}};
    p.quantizing.rows_are_pairs = c->rows == PAIRS;
    if (c->scaling)
        gfxtune_share_one_scale(&p.quantizing, c->scaling == GFXTUNE_SCALE_GIVEN);
    return p;
}

// Each has its exact size, so that the sanitizer sees a stray write.
static Outputs attach_outputs(const Case *c, gfxtune_helper_args *p) {
    gfxtune_quantizing *q = &p->quantizing;
    size_t pair_bytes = bytes_of((int64_t)c->tokens * c->top_k, GFXTUNE_I32);
    Outputs o = {.bytes = {bytes_of(c->groups, GFXTUNE_I32), pair_bytes, pair_bytes,
                           bytes_of(q->rows * q->k, q->dtype),
                           bytes_of(c->scaling ? 1 : gfxtune_block_count(q), q->scale_dtype),
                           bytes_of((int64_t)c->tokens * c->k, c->input_dtype),
                           bytes_of(gfxtune_measure_grid(p), GFXTUNE_I32)}};
    for (int i = 0; i < OUTPUTS; i++)
        o.data[i] = memset(allocate(o.bytes[i], 1), 0x3f, o.bytes[i]);
    p->sorting = (gfxtune_sorting){o.data[ENDS], o.data[PAIR_LIST], o.data[WEIGHTS]};
    q->codes = o.data[CODES];
    q->scales = o.data[SCALES];
    q->maxima = o.data[MAXIMA];
    p->summing.out = o.data[SUMS];
    return o;
}

enum { ON_CPU = -1 };

static void launch(void *module, int order, const char *entry, int64_t grid,
                   const gfxtune_helper_args *p) {
    void *kernel = NULL;
    simulate_require(host->find_kernel(module, entry, 0, &kernel, &error), entry);
    simulated.grid_size = (Dim3){(unsigned)grid, 1, 1};
    simulated.block_size = (Dim3){GFXTUNE_HELPER_THREADS, 1, 1};
    simulated.cluster_size = 1;
    void (*function)(gfxtune_helper_args);
    memcpy((void *)&function, (void *)&kernel, sizeof function);
    if (order == ON_CPU)
        function(*p);
    else
        simulate_grid(kernel, p, sizeof *p, order);
}

static Outputs run(void *module, int order, const Case *c, gfxtune_helper_args p) {
    static const int32_t live_rows = 4;
    Outputs outputs = attach_outputs(c, &p);
    p.quantizing.live_rows = c->rows == SORTED ? &live_rows : NULL;
    if (c->scaling == GFXTUNE_SCALE_TENSOR)
        launch(module, order, "measure", gfxtune_measure_grid(&p), &p);
    launch(module, order, "prepare", gfxtune_prepare_grid(&p), &p);
    launch(module, order, "sum_slots", gfxtune_sum_grid(&p), &p);
    return outputs;
}

static int compare_pairs(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

// The CPU's are in this order.
static void order_each_group(const Outputs *outputs, int groups) {
    const int32_t *ends = outputs->data[ENDS];
    for (int group = 0, start = 0; group < groups; start = ends[group++])
        qsort((int32_t *)outputs->data[PAIR_LIST] + start, (size_t)(ends[group] - start),
              sizeof(int32_t), compare_pairs);
}

static int count_differences(const Outputs *one, const Outputs *other, const char *what) {
    static const char *const names[] = {"ends",   "pairs", "weights", "codes",
                                        "scales", "sums",  "maxima"};
    int count = 0;
    for (int i = 0; i < OUTPUTS; i++)
        if (memcmp(one->data[i], other->data[i], one->bytes[i]) != 0)
            count += printf("  the %s differ %s\n", names[i], what) > 0;
    return count;
}

static int check(const Case *c, void *gpu, void *cpu) {
    gfxtune_helper_args p = draw_inputs(c);
    Outputs all[] = {run(cpu, ON_CPU, c, p), run(gpu, 0, c, p), run(gpu, 1, c, p)};
    printf("%d tokens, k = %d\n", c->tokens, c->k);
    int count = count_differences(&all[1], &all[2], "with the order of the waves");
    order_each_group(&all[1], c->groups);
    count += count_differences(&all[0], &all[1], "from the CPU's");
    for (size_t i = 0; i < COUNT_OF(all) * OUTPUTS; i++)
        free(all[i / OUTPUTS].data[i % OUTPUTS]);
    free((void *)p.routes.ids);
    free((void *)p.routes.weights);
    free((void *)p.quantizing.input);
    return count;
}

static bool load(const char *name, const Toolchain *toolchain, void **module) {
    char *path = built_in_kernel_path(name);
    Text source = {0};
    bool ok = source_flatten(path, &source, &error) &&
              toolchain_load(toolchain, &(Unit){source.data, source_digest(source.data, ""), ""},
                             host, module, &error);
    text_free(&source);
    free(path);
    return ok;
}

int main(int argc, char **argv) {
    static Device device;
    static Toolchain kernels, checks;
    static void *gpu, *cpu;
    host = backend_load("cpu", &error);
    if (argc != 2 || !arch_device(argv[1], &device, &error) ||
        !open_toolchains(&device, &kernels, &checks, &error) ||
        !load("helpers/gpu.hip", &kernels, &gpu) || !load("helpers/cpu.c", &checks, &cpu))
        return fprintf(stderr, "simulate_helpers ARCH: %s\n", error.text) > 0;
    simulated.wave_size = (unsigned)device.wave_size;
    int differences = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        differences += check(&cases[i], gpu, cpu);
    return differences != 0;
}
