// retime BACKEND: for each line "PROBLEM|INSTANCE|INSTANCE...", prints the built-in instances'
// times in microseconds, from fresh samples that are cold and interleaved, as those of a final are.
#include "backend/devices.h"
#include "base/memory.h"
#include "bench/bench.h"
#include "search/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 9, MOST_LAUNCHES = 32 };
static const double sample_us = 500;

static Error error;
static Checker checker;
static Subject provider;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "retime: %s\n", error.text);
        exit(1);
    }
}

static Subject prepared(const char *name, const Instance *instances, size_t count) {
    Subject subject = provider;
    while (subject.index < count && !equal(instances[subject.index].name, name))
        subject.index++;
    require((subject.index < count && !instances[subject.index].declined[0]) ||
            fail(&error, EXIT_USAGE, "%s does not apply", name));
    subject.instance = &instances[subject.index];
    require(subject.provider->prepare(subject.state, subject.index, &error));
    return subject;
}

static double sample(Bench *bench, const Subject *subject) {
    Outcome outcome = {0};
    require(bench_sample(bench, subject, false, &outcome, &error) &&
            (outcome.status == STATUS_OK || fail(&error, EXIT_FOUND, "%s", outcome.detail)));
    return outcome.time_us;
}

// The first launch of each is not timed.
static void load(Bench *bench, const Subject *subjects, size_t count) {
    Conditions conditions = {.init = GFXTUNE_INIT_DECIMAL, .seed = 7, .launches = 1, .cold = true};
    Outcome outcome = {0};
    require(bench_load(bench, &conditions, &error));
    for (size_t i = 0; i < count; i++)
        require(bench_check(bench, &subjects[i], &outcome, &error));
    conditions.launches = (int)fmin(ceil(sample_us / sample(bench, subjects)), MOST_LAUNCHES);
    require(bench_load(bench, &conditions, &error));
}

static void retime(const Strings *parts) {
    Problem problem;
    Bench bench;
    const Instance *instances = NULL;
    size_t listed = 0, count = parts->count - 1;
    require(problem_parse(&problem, parts->items[0], &error) &&
            provider.provider->list(provider.state, &problem, &instances, &listed, &error) &&
            bench_open(&bench, &checker, &problem, &error));
    Subject *subjects = allocate(count, sizeof *subjects);
    Samples *samples = allocate(count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        subjects[i] = prepared(parts->items[i + 1], instances, listed);
    load(&bench, subjects, count);
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t i = round; i < round + count; i++)
            samples_add(&samples[i % count], sample(&bench, &subjects[i % count]));
    for (size_t i = 0; i < count; i++)
        printf("%g%c", samples_median(&samples[i]), i + 1 < count ? ' ' : '\n');
    fflush(stdout);
    bench_close(&bench);
    free(samples);
    free(subjects);
}

int main(int argc, char **argv) {
    static Device device;
    static Toolchain toolchain;
    require(device_choose(argc > 1 ? argv[1] : "auto", 0, &device, &error));
    const Backend *backend = backend_load(device.backend, &error);
    ProviderContext context = {&device, backend, &toolchain};
    provider.provider = provider_find("gfxtune", &error);
    require(backend && toolchain_open(&toolchain, &device, NULL, &error) &&
            backend->open(0, &error) &&
            checker_open(&checker, backend, &device, &toolchain, &error) &&
            provider_open(provider.provider, &context, &provider.state, &(Text){0}, &error));
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        Strings parts = {0};
        line[strcspn(line, "\n")] = '\0';
        strings_add_split(&parts, line, '|');
        if (parts.count > 1)
            retime(&parts);
        strings_free(&parts);
    }
    return 0;
}
