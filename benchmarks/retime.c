// retime BACKEND: for each line "PROBLEM|RIVAL|RIVAL...", prints the rivals' times in microseconds,
// from fresh samples that are cold and interleaved, as those of a final are. A rival is
//
//   PROVIDER:INSTANCE
//   PROVIDER:INSTANCE:PLAIN   that instance on the problem PLAIN, then the epilogue by itself
//   PROVIDER:INSTANCE@OTHER   that instance on the problem OTHER instead, with tensors of its own
//   copy                      a device copy of as many bytes
#include "backend/devices.h"
#include "base/clock.h"
#include "base/memory.h"
#include "baselines.h"
#include "harness/checks.h"
#include "harness/timing.h"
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

static Subject subject_of(Harness *harness, const char *problem, const char *rival) {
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

typedef struct {
    Harness *harness; // the problem's, unless the rival runs another
    Subject subject;
    double samples[MOST_ROUNDS];
} Rival;

static Harness *open_harness(const char *problem_text) {
    Problem problem;
    Harness *harness = allocate(1, sizeof *harness);
    require(problem_parse(&problem, problem_text, &error) &&
            harness_open(harness, &checker, &problem, &error));
    return harness;
}

static void close_harness(Harness *harness) {
    harness_close(harness);
    free(harness);
}

static double sample(const Rival *rival) {
    Outcome outcome = {0};
    require(harness_sample(rival->harness, &rival->subject, false, &outcome, &error) &&
            (outcome.status == STATUS_OK || fail(&error, EXIT_FOUND, "%s", outcome.detail)));
    return outcome.time_us;
}

static void load_inputs(Harness *shared, const Rival *rivals, size_t count, int launches) {
    Conditions conditions = {
        .init = GFXTUNE_INIT_DECIMAL, .seed = 7, .launches = launches, .cold = true};
    require(harness_load(shared, &conditions, &error));
    for (size_t i = 0; i < count; i++)
        require(rivals[i].harness == shared ||
                harness_load(rivals[i].harness, &conditions, &error));
}

// The first launch of each is not timed. All get as many launches in a sample.
static void load(Harness *shared, const Rival *rivals, size_t count) {
    Outcome outcome = {0};
    load_inputs(shared, rivals, count, 1);
    for (size_t i = 0; i < count; i++)
        require(harness_check(rivals[i].harness, &rivals[i].subject, &outcome, &error));
    load_inputs(shared, rivals, count, (int)fmin(ceil(sample_us / sample(rivals)), MOST_LAUNCHES));
}

static bool is_enough(size_t rounds, double seconds) {
    return rounds == MOST_ROUNDS || (rounds >= USUAL_ROUNDS && seconds > least_seconds) ||
           (rounds >= LEAST_ROUNDS && seconds > ample_seconds);
}

static void retime(const Strings *parts) {
    size_t count = parts->count - 1;
    Harness *shared = open_harness(parts->items[0]);
    Rival *rivals = allocate(count, sizeof *rivals);
    for (size_t i = 0; i < count; i++) {
        char *text = parts->items[i + 1], *other = strchr(text, '@');
        if (other)
            *other++ = '\0';
        rivals[i].harness = other ? open_harness(other) : shared;
        rivals[i].subject = subject_of(rivals[i].harness, other ? other : parts->items[0], text);
    }
    load(shared, rivals, count);
    size_t rounds = 0;
    for (double start = clock_seconds(); !is_enough(rounds, clock_seconds() - start); rounds++)
        for (size_t i = rounds; i < rounds + count; i++)
            rivals[i % count].samples[rounds] = sample(&rivals[i % count]);
    for (size_t i = 0; i < count; i++) {
        printf("%g%c", sorted_quantile(rivals[i].samples, rounds, 0.5), i + 1 < count ? ' ' : '\n');
        if (rivals[i].harness != shared)
            close_harness(rivals[i].harness);
    }
    fflush(stdout);
    close_harness(shared);
    free(rivals);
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
