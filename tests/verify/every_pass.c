// every_pass BACKEND PROVIDER GLOB COUNT PROBLEM...
//
// Gives each pass of verification to up to COUNT instances, spread over those that match, whether
// or not they could win or have failed an earlier pass. It prints a line for each instance and
// pass, and exits with 1 if any is wrong. $KERNELS is a folder of families, and $TOLERANCE, $SEED
// and $LIBRARIES are --tolerance, --seed and --library-path of `gfxtune run`.
#include "backend/devices.h"
#include "backend/runtime.h"
#include "base/clock.h"
#include "base/memory.h"
#include "harness/checks.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

static Error error;
static Checker checker;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "every_pass: %s\n", error.text);
        exit(EXIT_MACHINE);
    }
}

static double number_from(const char *variable, double fallback) {
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : fallback;
}

// Gives how many are wrong.
static int check_all(Harness *harness, const Subject *subjects, size_t count) {
    static const struct {
        const char *name;
        gfxtune_init init;
    } passes[] = {{"integers", GFXTUNE_INIT_INTEGER},
                  {"decimals", GFXTUNE_INIT_DECIMAL},
                  {"edges", GFXTUNE_INIT_EDGE}};
    int wrong = 0;
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        Conditions conditions = {.init = passes[pass].init,
                                 .seed = (int64_t)number_from("SEED", 123),
                                 .launches = 1,
                                 .verify = true,
                                 .awkward = pass == 0,
                                 .tolerance = number_from("TOLERANCE", 1)};
        double loaded_at = clock_seconds();
        require(harness_load(harness, &conditions, &error));
        printf("  inputs and reference: %.1f ms\n", 1e3 * (clock_seconds() - loaded_at));
        for (size_t i = 0; i < count; i++) {
            Outcome outcome;
            double started_at = clock_seconds();
            require(harness_check(harness, &subjects[i], &outcome, &error));
            printf("  %s %s %s (%.1f ms, error %.3g) %s\n", subjects[i].instance->name,
                   passes[pass].name, status_name(outcome.status),
                   1e3 * (clock_seconds() - started_at), outcome.max_error, outcome.detail);
            wrong += outcome.status != STATUS_OK && outcome.status != STATUS_UNSUPPORTED;
            require(!outcome.tainted || fail(&error, EXIT_FOUND, "memory is spoilt"));
        }
    }
    return wrong;
}

static int check_problem(Subject source, const char *glob, size_t most, const char *text) {
    static Problem problem;
    const Instance *instances = NULL;
    size_t listed = 0, count = 0;
    printf("%s\n", text);
    require(problem_parse(&problem, text, &error) &&
            source.provider->list(source.state, &problem, &instances, &listed, &error));
    Subject *subjects = allocate(listed + 1, sizeof *subjects);
    for (size_t i = 0; i < listed; i++)
        if (!instances[i].declined[0] && fnmatch(glob, instances[i].name, 0) == 0)
            subjects[count++] = (Subject){source.provider, source.state, i, &instances[i]};
    for (size_t i = 0; count > most && i < most; i++)
        subjects[i] = subjects[i * count / most];
    int wrong = 0;
    if (count) {
        Harness harness;
        require(harness_open(&harness, &checker, &problem, &error));
        wrong = check_all(&harness, subjects, count > most ? most : count);
        harness_close(&harness);
    }
    free(subjects);
    return wrong;
}

int main(int argc, char **argv) {
    static Device device;
    static Toolchain toolchain;
    static Strings folders;
    static Text about;
    setvbuf(stdout, NULL, _IOLBF, 0);
    require(argc > 5 ||
            fail(&error, EXIT_USAGE, "usage: every_pass BACKEND PROVIDER GLOB COUNT PROBLEM..."));
    if (getenv("KERNELS"))
        strings_add(&folders, getenv("KERNELS"));
    const char *library_path = getenv("LIBRARIES");
    runtime_prefer(argv[1], library_path);
    require(device_choose(argv[1], 0, &device, &error));
    const Backend *backend = backend_load(device.backend, &error);
    ProviderContext context = {&device, backend, &toolchain, &folders, library_path};
    require(backend && toolchain_open(&toolchain, &device, NULL, &error) &&
            backend->open(0, &error) &&
            checker_open(&checker, backend, &device, &toolchain, &error));
    Subject source = {.provider = provider_find(argv[2], &error)};
    require(source.provider &&
            provider_open(source.provider, &context, &source.state, &about, &error) &&
            (source.state || fail(&error, EXIT_MACHINE, "%s", text_string(&about))));
    int wrong = 0;
    for (int i = 5; i < argc; i++)
        wrong += check_problem(source, argv[3], strtoul(argv[4], NULL, 10), argv[i]);
    source.provider->close(source.state);
    checker_close(&checker);
    toolchain_close(&toolchain);
    return wrong ? EXIT_FOUND : EXIT_DONE;
}
