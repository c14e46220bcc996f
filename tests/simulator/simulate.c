// simulate ARCH GLOB COUNT PROBLEM...
//
// Compiles GPU kernels for the host and checks them there against the reference, on about COUNT of
// the instances that match GLOB and take each problem. It gives verdicts only: it has no clock and
// no database. $SIMULATE_KERNELS names a folder of families to run instead of the built-in ones.
#include "backend/arch.h"
#include "backend/devices.h"
#include "base/memory.h"
#include "base/random.h"
#include "bench/bench.h"
#include "compiler/source.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static Text prelude;
static const Backend *host;

static bool write_prelude(const Device *device, Error *error) {
    bool nvidia = equal(device->backend, "cuda");
    text_printf(&prelude, "#define SIMULATED_WAVE_SIZE %d\n", device->wave_size);
    text_printf(&prelude, "#define SIMULATED_F8_BIAS %d\n", equal(device->arch, "gfx942") ? 8 : 7);
    if (!source_flatten(nvidia ? SIMULATOR_FOLDER "/nvidia.hpp" : SIMULATOR_FOLDER "/amd.hpp",
                        &prelude, error))
        return false;
    if (nvidia) {
        text_printf(&prelude, "#define __CUDA_ARCH__ %s0\n", device->arch + strlen("sm_"));
        return true;
    }
    int generation_digits = (int)(strlen(device->arch) - strlen("gfx00"));
    text_printf(&prelude,
                "#define __AMDGCN__\n#define __HIPCC_RTC__\n#define __%s__\n#define __GFX%.*s__\n",
                device->arch, generation_digits, device->arch + strlen("gfx"));
    return true;
}

static bool identify(const char *arch, CompilerIdentity *identity, Error *error) {
    (void)arch, (void)error;
    text_add(&identity->name, "simulator");
    text_add(&identity->detail, prelude.data);
    return true;
}

static bool compile(const char *arch, const char *source, Text *code, Error *error) {
    (void)arch;
    char *whole = formatted("%s%s", prelude.data, source);
    bool ok = compile_with_program(
        SIMULATOR_CLANG,
        "-x c++ -std=c++17 -O1 -w -march=native -fno-strict-aliasing -fno-exceptions "
        "-fsanitize=alignment -fsanitize-trap=alignment -fPIC -shared",
        "-lm", whole, code, error);
    free(whole);
    return ok;
}

typedef struct {
    void *entry, *simulate;
} Kernel;

static bool find_kernel(void *module, const char *entry, unsigned shared_bytes, void **kernel,
                        Error *error) {
    static Kernel kernels[4096];
    static size_t count;
    if (count == COUNT_OF(kernels))
        return fail(error, EXIT_MACHINE, "too many kernels");
    Kernel *found = *kernel = &kernels[count++];
    return host->find_kernel(module, entry, shared_bytes, &found->entry, error) &&
           host->find_kernel(module, "simulate", 0, &found->simulate, error);
}

static bool launch(void *kernel, const LaunchShape *shape, const void *argument, size_t bytes,
                   Error *error) {
    (void)error;
    const Kernel *found = kernel;
    void (*simulate)(void *, const void *, const void *, size_t) = NULL;
    memcpy((void *)&simulate, (const void *)&found->simulate, sizeof simulate);
    simulate(found->entry, shape, argument, bytes);
    return true;
}

static bool no_time(double *microseconds, Error *error) {
    (void)error;
    *microseconds = NAN;
    return true;
}

typedef struct {
    Checker checker;
    Subject subject;
    const char *glob;
    size_t wanted;
    int failures;
} Simulation;

static bool check_instance(Simulation *simulation, Bench *bench, Error *error) {
    Outcome outcome = {0};
    for (int pass = 0; pass < 2 && outcome.status == STATUS_OK; pass++) {
        Conditions conditions = {.init = pass ? GFXTUNE_INIT_DECIMAL : GFXTUNE_INIT_INTEGER,
                                 .launches = 1,
                                 .verify = true,
                                 .awkward = !pass};
        if (!bench_load(bench, &conditions, error) ||
            !bench_check(bench, &simulation->subject, &outcome, error))
            return false;
    }
    printf("  %s: %s %s\n", simulation->subject.instance->name, status_name(outcome.status),
           outcome.detail);
    simulation->failures += outcome.status != STATUS_OK;
    return true;
}

static bool check_problem(Simulation *simulation, const char *text, Error *error) {
    Subject *subject = &simulation->subject;
    Problem problem;
    const Instance *instances = NULL;
    size_t count = 0, matching = 0, *order = NULL;
    if (!problem_parse(&problem, text, error) ||
        !subject->provider->list(subject->state, &problem, &instances, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!instances[i].declined[0] && fnmatch(simulation->glob, instances[i].name, 0) == 0)
            *APPEND(order, matching) = i;
    // Seeded by the arch and the problem, so that each tries other instances.
    Digest digest = digest_start();
    digest_add(&digest, text);
    digest_add(&digest, simulation->checker.device->arch);
    uint64_t seed = (uint64_t)digest.state;
    printf("%s\n", text);
    Bench bench = {0};
    bool ok = (matching || fail(error, EXIT_FOUND, "no instance takes %s", text)) &&
              bench_open(&bench, &simulation->checker, &problem, error);
    for (size_t i = 0; ok && matching && i < simulation->wanted; i++) {
        size_t pick = random_next(&seed) % matching;
        subject->index = order[pick];
        subject->instance = &instances[subject->index];
        order[pick] = order[--matching];
        ok = check_instance(simulation, &bench, error);
    }
    bench_close(&bench);
    free(order);
    return ok;
}

static bool simulate_all(char **arguments, Error *error) {
    static const Compiler compiler = {identify, compile};
    static Simulation simulation;
    static Device device;
    static Toolchain toolchain;
    static Backend backend;
    static Strings folders;
    host = backend_load("cpu", error);
    backend = *host;
    backend.find_kernel = find_kernel;
    backend.launch = launch;
    backend.elapsed = no_time;
    if (!arch_device(arguments[0], &device, error) || !write_prelude(&device, error) ||
        !toolchain_open(&toolchain, &device, &compiler, error))
        return false;
    static Device small; // keeps the checking kernels' grids short
    small = device;
    small.cu_count = 1;
    const char *folder = getenv("SIMULATE_KERNELS");
    if (folder)
        strings_add(&folders, folder);
    simulation = (Simulation){.subject.provider = provider_find(folder ? "user" : "gfxtune", error),
                              .glob = arguments[1],
                              .wanted = strtoul(arguments[2], NULL, 10)};
    ProviderContext context = {&device, &backend, &toolchain, &folders, NULL};
    Text about = {0};
    bool ok = checker_open(&simulation.checker, &backend, &small, &toolchain, error) &&
              simulation.subject.provider->open(&context, &simulation.subject.state, &about, error);
    for (char **problem = arguments + 3; ok && *problem; problem++)
        ok = check_problem(&simulation, *problem, error);
    return ok && (!simulation.failures ||
                  fail(error, EXIT_FOUND, "%d instances failed", simulation.failures));
}

int main(int argc, char **argv) {
    Error error = {EXIT_USAGE, false, "usage: simulate ARCH GLOB COUNT PROBLEM..."};
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 4 && simulate_all(argv + 1, &error))
        return EXIT_DONE;
    fprintf(stderr, "simulate: %s\n", error.text);
    return (int)error.status;
}
