#include "worker/ceilings.h"

#include "backend/devices.h"
#include "base/number.h"
#include "compiler/source.h"
#include "ops/call.h"
#include "ops/dtype.h"

#include <ceilings/ceiling_arguments.h>
#include <math.h>
#include <stdlib.h>

enum { BLOCKS_PER_CU = 8, MIB = 1 << 20, GROWTH = 4, MOST_ROUNDS = 1 << 28 };
enum { REPORT_BYTES = sizeof(gfxtune_ceiling_report) };
// A launch is made larger until it takes this long, so that its start and end hardly count.
static const double least_moving_us = 300, least_multiplying_us = 1000;

typedef struct {
    const Backend *backend;
    const Device *device;
    void *module;
    gfxtune_ceiling_args arguments;
    gfxtune_ceiling_report report; // of the last launch
} Probe;

static int dtype_of(const Problem *problem) {
    return (int)problem_integer(problem, "dtype");
}

// The kernels have no instruction for 4-bit types.
static bool uses_matrix_cores(const Device *device, int dtype) {
    return dtype_info(dtype)->bits >= 8 && !device_is_cpu(device) &&
           matrix_core_dtypes(device->arch) >> dtype & 1;
}

// A CPU's kernels widen every floating-point type to f32.
static bool uses_vectors(const Device *device, int dtype) {
    return dtype == GFXTUNE_F32 || dtype == GFXTUNE_F64 ||
           (device_is_cpu(device) && dtype_info(dtype)->precision > 0);
}

// Only the type goes into the macros, so that all problems of a type share one build. The code is
// loaded if there is a place for the module.
static bool build(const ProviderContext *context, const Problem *problem, void **module,
                  Error *error) {
    int dtype = dtype_of(problem);
    bool has_cores = uses_matrix_cores(context->device, dtype);
    int compiled = has_cores || dtype == GFXTUNE_F64 ? dtype : GFXTUNE_F32;
    char *text = formatted("gemm m=2 n=2 k=2 dtype=%s", dtype_info(compiled)->name);
    char *path = built_in_kernel_path(device_is_cpu(context->device) ? "ceilings/cpu.c"
                                                                     : "ceilings/gpu.hip");
    Text source = {0}, macros = {0}, code = {0};
    Problem plain;
    bool ok = problem_parse(&plain, text, error) && source_flatten(path, &source, error);
    if (ok) {
        problem_macros(&plain, &macros);
        text_printf(&macros, "#define USES_MATRIX_CORES %d\n", has_cores);
        Unit unit = {source.data, source_digest(source.data, "gemm"), macros.data};
        ok = module ? toolchain_load(context->toolchain, &unit, context->backend, module, error)
                    : toolchain_build(context->toolchain, &unit, &code, error);
    }
    text_free(&code);
    text_free(&macros);
    text_free(&source);
    free(path);
    free(text);
    return ok;
}

bool ceilings_build(const ProviderContext *context, const Problem *problem, Error *error) {
    return build(context, problem, NULL, error);
}

// The best of a few launches: other work on the machine only ever slows one.
static bool time_kernel(Probe *probe, const char *entry, int launches, double *best_us,
                        Error *error) {
    const Backend *backend = probe->backend;
    LaunchShape shape = {{(unsigned)(BLOCKS_PER_CU * probe->device->cu_count), 1, 1},
                         {GFXTUNE_CEILING_THREADS, 1, 1}};
    void *kernel = NULL;
    bool ok = backend->find_kernel(probe->module, entry, 0, &kernel, error);
    *best_us = INFINITY;
    for (int i = 0; ok && i < launches; i++) {
        double time_us = INFINITY;
        ok = backend->start_clock(0, error) &&
             backend->launch(kernel, &shape, &probe->arguments, sizeof probe->arguments, error) &&
             backend->stop_clock(0, error) && backend->elapsed(0, &time_us, error) &&
             backend->read(&probe->report, probe->arguments.report, sizeof probe->report, error);
        *best_us = fmin(*best_us, probe->report.busy_us > 0 ? probe->report.busy_us : time_us);
    }
    return ok;
}

static void release_memory(Probe *probe) {
    if (probe->arguments.memory)
        probe->backend->release(probe->arguments.memory, probe->arguments.bytes + REPORT_BYTES);
    probe->arguments.memory = NULL;
}

static bool reserve_memory(Probe *probe, int64_t bytes, Error *error) {
    gfxtune_ceiling_args *arguments = &probe->arguments;
    release_memory(probe);
    void *memory = NULL;
    if (!probe->backend->allocate(bytes + REPORT_BYTES, &memory, error))
        return false;
    *arguments = (gfxtune_ceiling_args){memory, bytes, 1,
                                        (gfxtune_ceiling_report *)((char *)memory + bytes)};
    return probe->backend->fill(memory, 0, bytes + REPORT_BYTES, error);
}

// Reading alone is often faster than copying, and a thin product does little else.
static bool measure_memory(Probe *probe, double *rate, Error *error) {
    int64_t most = probe->backend->free_bytes() / 2;
    // Twice the cache, but a few cores of a large CPU have the use of only a part of its cache.
    int64_t share = 8 * (int64_t)MIB * probe->device->cu_count;
    int64_t bytes = round_up(clamp(2 * probe->device->cache_bytes, MIB, share), MIB);
    int launches = device_is_cpu(probe->device) ? 2 : 5;
    double read_us = 0, copy_us = 0;
    do {
        if (!reserve_memory(probe, bytes, error) ||
            !time_kernel(probe, "read_memory", launches, &read_us, error))
            return false;
        bytes *= GROWTH;
    } while (read_us < least_moving_us && bytes <= most);
    if (!time_kernel(probe, "copy_memory", launches, &copy_us, error))
        return false;
    *rate = 1e6 * (double)probe->arguments.bytes / fmin(read_us, copy_us);
    return true;
}

// Raises `rate` if this kernel beats it.
static bool measure_arithmetic(Probe *probe, const char *entry, double *rate, Error *error) {
    gfxtune_ceiling_args *arguments = &probe->arguments;
    double time_us = 0;
    arguments->rounds = 1;
    while (time_us < least_multiplying_us && arguments->rounds < MOST_ROUNDS) {
        arguments->rounds *= GROWTH;
        if (!time_kernel(probe, entry, 2, &time_us, error))
            return false;
    }
    *rate = fmax(*rate, 1e6 * probe->report.flops / time_us);
    return true;
}

bool ceilings_measure(const ProviderContext *context, const Problem *problem, bool with_memory,
                      PeakRates *rates, Error *error) {
    Probe probe = {context->backend, context->device};
    int dtype = dtype_of(problem);
    *rates = (PeakRates){0};
    bool ok = build(context, problem, &probe.module, error) &&
              (with_memory ? measure_memory(&probe, &rates->bytes, error)
                           : reserve_memory(&probe, MIB, error)) &&
              (!uses_vectors(probe.device, dtype) ||
               measure_arithmetic(&probe, "multiply_vectors", &rates->flops, error)) &&
              (!uses_matrix_cores(probe.device, dtype) ||
               measure_arithmetic(&probe, "multiply_matrices", &rates->flops, error));
    release_memory(&probe); // the module stays: on the CPU it may hold OpenMP's runtime
    return ok;
}
