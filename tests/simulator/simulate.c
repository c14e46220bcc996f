// simulate ARCH GLOBS COUNT PROBLEM...
//
// Compiles a sample of GPU kernels (see sample.h) for the host, and checks them there against the
// CPU's reference, or with $SIMULATE_CHECKS set, against the arch's own, simulated too. It gives
// verdicts only: it has no clock and no database.
#include "../kernels/sample.h"
#include "backend/devices.h"
#include "compilers.h"
#include "harness/checks.h"
#include "hopper_copies.h"
#include "workgroup.h"

#include <dlfcn.h>
#include <math.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>

static Harness harness;

// Its check of strstr measures the whole text at every call, which takes seconds over the sources.
// Where memory was allocated says nothing about a kernel, and every asynchronous copy allocates.
// Nor do leaks, which it would take a long time to look for.
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "intercept_strstr=0:malloc_context_size=0:quarantine_size_mb=4:detect_leaks=0";
}

// Inputs lie between guards that may be read as far as the harness is concerned, but not here.
static void forbid_guards(const Buffers *buffers) {
    ASAN_POISON_MEMORY_REGION(buffers->first_set.memory, (size_t)buffers->first_set.bytes);
    for (int i = 0; i < buffers->tensor_count; i++)
        if (buffers->tensors[i].role != TENSOR_UNUSED)
            ASAN_UNPOISON_MEMORY_REGION(buffers_tensor(buffers, 0, i),
                                        (size_t)tensor_bytes(&buffers->tensors[i]));
}

// hopper.hpp turns __cluster_dims__ into a function beside the kernel.
static unsigned cluster_size_of(void *kernel) {
    Dl_info found;
    simulate_require(dladdr(kernel, &found), "a kernel is in no module");
    void *module = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    unsigned (*size_of)(void) = NULL;
    *(void **)&size_of = dlsym(module, "cluster_size_of_kernel");
    dlclose(module);
    return size_of && equal(found.dli_sname, "kernel") ? size_of() : 1;
}

static bool launch_freely(void *kernel, const LaunchShape *shape, const void *argument,
                          size_t bytes, Error *error) {
    (void)error;
    simulated.grid_size = (Dim3){shape->grid[0], shape->grid[1], shape->grid[2]};
    simulated.block_size = (Dim3){shape->block[0], shape->block[1], shape->block[2]};
    simulated.shared_bytes = shape->shared_bytes;
    simulated.cluster_size = cluster_size_of(kernel);
    simulate_grid(kernel, argument, bytes, harness.conditions.init == GFXTUNE_INIT_DECIMAL);
    return true;
}

static bool launch(void *kernel, const LaunchShape *shape, const void *argument, size_t bytes,
                   Error *error) {
    const Buffers *buffers = &harness.buffers;
    forbid_guards(buffers);
    launch_freely(kernel, shape, argument, bytes, error);
    ASAN_UNPOISON_MEMORY_REGION(buffers->first_set.memory, (size_t)buffers->first_set.bytes);
    return true;
}

static bool no_time(int clock, double *microseconds, Error *error) {
    (void)clock, (void)error;
    *microseconds = NAN;
    return true;
}

// On integers and then on decimals, with the waves in opposite orders. $SIMULATE_EDGES adds a pass
// on edge values.
static bool check_instance(const Subject *subject, int *failures, Error *error) {
    static const int inits[] = {GFXTUNE_INIT_INTEGER, GFXTUNE_INIT_DECIMAL, GFXTUNE_INIT_EDGE};
    int passes = getenv("SIMULATE_EDGES") ? 3 : 2;
    Outcome outcome = {0};
    printf("  %s: ", subject->instance->name);
    for (int pass = 0; pass < passes && outcome.status == STATUS_OK; pass++) {
        Conditions conditions = {
            .init = inits[pass], .launches = 1, .verify = true, .awkward = !pass};
        if (!harness_load(&harness, &conditions, error) ||
            !harness_check(&harness, subject, &outcome, error))
            return false;
    }
    printf("%s %s\n", status_name(outcome.status), outcome.detail);
    *failures += outcome.status != STATUS_OK;
    return true;
}

static bool check_problem(Sample *sample, Checker *checker, const char *problem, int *failures,
                          Error *error) {
    printf("%s\n", problem);
    if (!sample_choose(sample, problem, error))
        return false;
    bool ok = harness_open(&harness, checker, &sample->problem, error);
    for (size_t i = 0; ok && i < sample->chosen_count; i++)
        ok = check_instance(sample_subject(sample, i), failures, error);
    harness_close(&harness);
    return ok;
}

static bool simulate_all(char **arguments, Error *error) {
    static Device device, checked;
    static Toolchain kernels, checks;
    static Backend host, simulator;
    static Checker checker;
    static Sample sample;
    host = *backend_load("cpu", error);
    host.elapsed = no_time;
    simulator = host;
    simulator.launch = launch;
    simulator.encode_tensor_map = encode_simulated_map;
    bool simulates_checks = getenv("SIMULATE_CHECKS") != NULL;
    host.launch = simulates_checks ? launch_freely : host.launch;
    if (!sample_device(arguments[0], &device, error))
        return false;
    // The checks' grids and scratch memory are sized by these.
    checked = device;
    checked.cu_count = 1;
    checked.cache_bytes = 0;
    bool ok =
        open_toolchains(&device, &kernels, &checks, error) &&
        checker_open(&checker, &host, &checked, simulates_checks ? &kernels : &checks, error) &&
        sample_open(&sample, (ProviderContext){&device, &simulator, &kernels}, arguments[1],
                    arguments[2], error);
    simulated.wave_size = (unsigned)device.wave_size;
    int failures = 0;
    for (char **problem = arguments + 3; ok && *problem; problem++)
        ok = check_problem(&sample, &checker, *problem, &failures, error);
    return ok && (!failures || fail(error, EXIT_FOUND, "%d instances failed", failures));
}

int main(int argc, char **argv) {
    Error error = {EXIT_USAGE, false, "usage: simulate ARCH GLOBS COUNT PROBLEM..."};
    setvbuf(stdout, NULL, _IONBF, 0); // a crash must leave its instance's name
    if (argc > 4 && simulate_all(argv + 1, &error))
        return EXIT_DONE;
    fprintf(stderr, "simulate: %s\n", error.text);
    return (int)error.status;
}
