// retime BACKEND: for each line "PROBLEM|RIVAL|RIVAL...", prints the rivals' times in microseconds,
// from fresh samples that are cold and interleaved, as those of a final are. A rival is
//
//   PROVIDER:INSTANCE
//   PROVIDER:INSTANCE:PLAIN   that instance on the problem PLAIN, then the epilogue by itself
//   copy                      a device copy of as many bytes
#include "backend/devices.h"
#include "base/clock.h"
#include "base/memory.h"
#include "baselines.h"
#include "search/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_ROUNDS = 5,
    USUAL_ROUNDS = 9,
    MOST_ROUNDS = 255,
    MOST_LAUNCHES = 32,
    MOST_PROVIDERS = 8
};
static const double sample_us = 500;
// A card under load takes a while to settle at its power limit.
static const double least_seconds = 0.2, ample_seconds = 1;

static Error error;
static Checker checker;
static ProviderContext context;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "retime: %s\n", error.text);
        exit(1);
    }
}

typedef struct {
    Subject subject;
    char *problem; // of its latest list
    const Instance *instances;
    size_t count;
} Source;

static Source *listed(const char *provider, const char *problem_text) {
    static Source sources[MOST_PROVIDERS];
    Source *source = sources;
    while (source->problem && !equal(source->subject.provider->name, provider))
        require(++source < sources + MOST_PROVIDERS ||
                fail(&error, EXIT_USAGE, "too many providers"));
    Subject *subject = &source->subject;
    if (!source->problem) {
        Text about = {0};
        subject->provider = provider_find(provider, &error);
        require(subject->provider &&
                provider_open(subject->provider, &context, &subject->state, &about, &error) &&
                (subject->state || fail(&error, EXIT_USAGE, "%s", text_string(&about))));
        text_free(&about);
    }
    if (!source->problem || !equal(source->problem, problem_text)) {
        static Problem problems[MOST_PROVIDERS];
        Problem *problem = &problems[source - sources];
        require(problem_parse(problem, problem_text, &error) &&
                subject->provider->list(subject->state, problem, &source->instances, &source->count,
                                        &error));
        free(source->problem);
        source->problem = duplicate(problem_text);
    }
    return source;
}

static Subject prepared(const char *provider, const char *name, const char *problem) {
    const Source *source = listed(provider, problem);
    Subject subject = source->subject;
    while (subject.index < source->count && !equal(source->instances[subject.index].name, name))
        subject.index++;
    require((subject.index < source->count && !source->instances[subject.index].declined[0]) ||
            fail(&error, EXIT_USAGE, "%s does not apply to %s", name, problem));
    subject.instance = &source->instances[subject.index];
    require(subject.provider->prepare(subject.state, subject.index, &error));
    return subject;
}

// On integers, which survive being rounded twice.
static void verify(Harness *harness, const Subject *subject) {
    Conditions conditions = {.init = GFXTUNE_INIT_INTEGER, .launches = 1, .verify = true};
    Outcome outcome = {0};
    require(harness_load(harness, &conditions, &error) &&
            harness_check(harness, subject, &outcome, &error) &&
            (outcome.status == STATUS_OK || fail(&error, EXIT_FOUND, "%s", outcome.detail)));
}

static Subject rival_of(Harness *harness, const char *problem, const char *rival) {
    if (equal(rival, "copy"))
        return baseline_copy(harness);
    Strings parts = {0};
    strings_add_split(&parts, rival, ':');
    require(parts.count >= 2 || fail(&error, EXIT_USAGE, "%s names no provider", rival));
    Subject subject =
        prepared(parts.items[0], parts.items[1], parts.count > 2 ? parts.items[2] : problem);
    if (parts.count > 2) {
        Subject product = subject;
        require(baseline_unfused(harness, &product, &subject, &error));
        verify(harness, &subject);
    }
    strings_free(&parts);
    return subject;
}

static double sample(Harness *harness, const Subject *subject) {
    Outcome outcome = {0};
    require(harness_sample(harness, subject, false, &outcome, &error) &&
            (outcome.status == STATUS_OK || fail(&error, EXIT_FOUND, "%s", outcome.detail)));
    return outcome.time_us;
}

// The first launch of each is not timed.
static void load(Harness *harness, const Subject *subjects, size_t count) {
    Conditions conditions = {.init = GFXTUNE_INIT_DECIMAL, .seed = 7, .launches = 1, .cold = true};
    Outcome outcome = {0};
    require(harness_load(harness, &conditions, &error));
    for (size_t i = 0; i < count; i++)
        require(harness_check(harness, &subjects[i], &outcome, &error));
    conditions.launches = (int)fmin(ceil(sample_us / sample(harness, subjects)), MOST_LAUNCHES);
    require(harness_load(harness, &conditions, &error));
}

static bool is_enough(size_t rounds, double seconds) {
    return rounds == MOST_ROUNDS || (rounds >= USUAL_ROUNDS && seconds > least_seconds) ||
           (rounds >= LEAST_ROUNDS && seconds > ample_seconds);
}

static void retime(const Strings *parts) {
    Problem problem;
    Harness harness;
    size_t count = parts->count - 1;
    require(problem_parse(&problem, parts->items[0], &error) &&
            harness_open(&harness, &checker, &problem, &error));
    Subject *subjects = allocate(count, sizeof *subjects);
    double (*samples)[MOST_ROUNDS] = allocate(count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        subjects[i] = rival_of(&harness, parts->items[0], parts->items[i + 1]);
    load(&harness, subjects, count);
    size_t rounds = 0;
    for (double start = clock_seconds(); !is_enough(rounds, clock_seconds() - start); rounds++)
        for (size_t i = rounds; i < rounds + count; i++)
            samples[i % count][rounds] = sample(&harness, &subjects[i % count]);
    for (size_t i = 0; i < count; i++)
        printf("%g%c", sorted_quantile(samples[i], rounds, 0.5), i + 1 < count ? ' ' : '\n');
    fflush(stdout);
    harness_close(&harness);
    free(samples);
    free(subjects);
}

int main(int argc, char **argv) {
    static Device device;
    static Toolchain toolchain;
    require(device_choose(argc > 1 ? argv[1] : "auto", 0, &device, &error));
    const Backend *backend = backend_load(device.backend, &error);
    context = (ProviderContext){&device, backend, &toolchain};
    require(backend && toolchain_open(&toolchain, &device, NULL, &error) &&
            backend->open(0, &error) &&
            checker_open(&checker, backend, &device, &toolchain, &error));
    for (char line[1 << 16]; fgets(line, sizeof line, stdin);) {
        Strings parts = {0};
        line[strcspn(line, "\n")] = '\0';
        strings_add_split(&parts, line, '|');
        if (parts.count > 1)
            retime(&parts);
        strings_free(&parts);
    }
    return 0;
}
