// invent DB ARCH CUS NAME [TAG [KERNELS]]: adds a run with made-up times. Each line of the input is
//     PROBLEM | PROVIDER/INSTANCE TIME_OR_STATUS [WORKSPACE] | ...
// or a problem alone, which gets a time for every instance of ours that applies. $LOAD is the run's
// load, and $CEILINGS its ceilings, as in "memory=1e12 f16=1e14".
#include "backend/arch.h"
#include "base/memory.h"
#include "base/number.h"
#include "db/store.h"
#include "family/fingerprint.h"
#include "family/plan.h"
#include "ops/routing.h"
#include "provider/provider.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FINALISTS = 3, PROBLEMS_WITH_DECLINES = 50 };

static Error error;
static const Provider *families;
static void *state;
static Device device;
static Strings kept; // what the current trial points into

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "invent: %s\n", error.text);
        exit(1);
    }
}

static char *keep(const char *text) {
    strings_add(&kept, text);
    return kept.items[kept.count - 1];
}

static double parameter(const char *name, const char *key, double otherwise) {
    const char *at = strstr(name, key);
    return at ? strtod(at + strlen(key), NULL) : otherwise;
}

// Over all products. A grouped one has those of its timed routing, which no table sees.
static double row_tiles(const Problem *problem, double height) {
    if (!problem->op->table->route)
        return ceil((double)problem_integer(problem, "rows") / height) *
               (double)problem_integer(problem, "products");
    RoutingShape shape = {problem_integer(problem, "m"), problem_integer(problem, "top_k"),
                          problem_integer(problem, "groups"),
                          problem_integer(problem, "all_groups"),
                          problem_value(problem, "skew").real};
    static RoutingShape last;
    static Routing routing;
    if (shape.tokens != last.tokens || shape.top_k != last.top_k || shape.groups != last.groups ||
        shape.all_groups != last.all_groups || shape.skew != last.skew) {
        routing_free(&routing);
        routing = routing_make(&shape, 0);
        last = shape;
    }
    double tiles = 0;
    for (int64_t group = 0; group < shape.groups; group++)
        tiles += ceil((routing.ends[group] - (group ? routing.ends[group - 1] : 0)) / height);
    return tiles;
}

// Waves of tiles, where large tiles are more efficient, and each instance has its own pace.
static double made_up_time(const Problem *problem, const char *name) {
    Digest digest = digest_start();
    digest_add(&digest, name);
    double pace = 1 + (double)(digest.state % 101) / 500;
    if (!scope_find(&problem->op->scope, "rows"))
        return pace * (2 + problem_bytes(problem) / 1e6);
    bool is_swapped = strstr(name, "_swapped."); // so its BM lies along the columns
    double down = parameter(name, is_swapped ? ".BN" : ".BM", 32);
    double across = parameter(name, is_swapped ? ".BM" : ".BN", 32);
    double split = parameter(name, ".SPLIT", 1);
    // Workgroups come in whole clusters.
    double peers_down = parameter(name, is_swapped ? ".CN" : ".CM", 1);
    double peers_across = parameter(name, is_swapped ? ".CM" : ".CN", 1);
    double tiles = row_tiles(problem, down * peers_down) * peers_down * split * peers_across *
                   ceil((double)problem_integer(problem, "columns") / across / peers_across);
    double tile_us =
        (down * across + 64 * (down + across)) * (double)problem_integer(problem, "depth") / 4e6;
    if (strstr(name, ".STREAMK1")) // it has no waves, but adds up its parts as a split does
        return pace * (6 + tiles / device.cu_count * tile_us);
    return pace * (2 + split + ceil(tiles / device.cu_count) * tile_us / split);
}

static Measurement *add(Trial *trial, const char *provider, const char *name) {
    Measurement *m = APPEND(trial->measurements, trial->measurement_count);
    *m = (Measurement){provider, name, "unknown", .time_us = NAN, .samples = 1};
    return m;
}

static const char *fingerprint_of(const Instance *instance, const Problem *problem) {
    char fingerprint[DIGEST_TEXT_SIZE];
    COPY_STRING(fingerprint, instance->fingerprint);
    result_fingerprint(fingerprint, problem->op, "", "cold");
    return keep(fingerprint);
}

static void add_listed(Trial *trial, const Problem *problem) {
    static int seen;
    const Instance *instances = NULL;
    size_t count = 0;
    require(families->list(state, problem, &instances, &count, &error));
    for (const Instance *instance = instances; instance < instances + count; instance++) {
        bool left_out =
            instance->declined[0] || (instance->unlikely[0] && trusts_guesses(device.arch));
        if (left_out && seen >= PROBLEMS_WITH_DECLINES)
            continue;
        Measurement *m = add(trial, families->name, instance->name);
        m->fingerprint = fingerprint_of(instance, problem);
        m->status = left_out ? STATUS_UNSUPPORTED : STATUS_OK;
        m->time_us = m->status ? NAN : made_up_time(problem, instance->name);
        m->workspace_bytes = instance->workspace_bytes;
    }
    seen++;
}

// A bundle takes only results of the code that it can build.
static void make_buildable(Measurement *m, const Problem *problem) {
    const Instance *instances = NULL;
    size_t count = 0;
    require(families->list(state, problem, &instances, &count, &error));
    for (const Instance *instance = instances; instance < instances + count; instance++)
        if (equal(instance->name, m->instance))
            m->fingerprint = fingerprint_of(instance, problem);
}

static void add_given(Trial *trial, const Problem *problem, const char *text) {
    char provider[PROVIDER_NAME_SIZE], name[INSTANCE_NAME_SIZE], result[32], workspace[32] = "0";
    require(sscanf(text, " %31[^/]/%191s %31s %31s", provider, name, result, workspace) >= 3);
    Measurement *m = add(trial, keep(provider), keep(name));
    for (Status status = STATUS_WRONG; status < STATUS_COUNT; status++)
        m->status = equal(result, status_name(status)) ? status : m->status;
    m->detail = m->status ? getenv("DETAIL") : NULL;
    m->is_default = ends_with(name, "default");
    require(m->status || parse_real(result, &m->time_us, &error));
    require(parse_integer(workspace, 0, INT64_MAX, &m->workspace_bytes, &error));
    if (getenv("FOR_BUNDLE"))
        make_buildable(m, problem);
}

static int compare_times(const void *left, const void *right) {
    const Measurement *a = left, *b = right;
    if (a->status || b->status || a->time_us == b->time_us)
        return a->status != b->status ? (int)a->status - (int)b->status
                                      : strcmp(a->instance, b->instance);
    return a->time_us < b->time_us ? -1 : 1;
}

static void rank(Trial *trial) {
    if (trial->measurement_count)
        qsort(trial->measurements, trial->measurement_count, sizeof(Measurement), compare_times);
    int place = 0;
    for (size_t i = 0; i < trial->measurement_count && !trial->measurements[i].status; i++) {
        Measurement *m = &trial->measurements[i];
        int ahead = 0;
        for (size_t j = 0; j < i && ahead < FINALISTS; j++)
            ahead += equal(trial->measurements[j].provider, m->provider);
        m->place = ahead < FINALISTS || m->is_default ? ++place : 0;
    }
}

static void add_line(Store *store, const char *line) {
    Strings parts = {0};
    strings_add_split(&parts, line, '|');
    Problem problem;
    require(problem_parse(&problem, parts.items[0], &error));
    char *text = problem_text(&problem);
    Trial trial = {.problem = text, .control_us = 20};
    if (parts.count == 1)
        add_listed(&trial, &problem);
    for (size_t i = 1; i < parts.count; i++)
        add_given(&trial, &problem, parts.items[i]);
    rank(&trial);
    require(store_trial(store, &trial, &error));
    free(trial.measurements);
    free(text);
    strings_free(&parts);
    strings_free(&kept);
}

static void add_ceilings(Store *store, const char *list) {
    Strings words = {0};
    strings_add_split(&words, list, ' ');
    for (size_t i = 0; i < words.count; i++) {
        char *rate = strchr(words.items[i], '=');
        Ceiling ceiling = {words.items[i]};
        *rate = '\0';
        require(parse_real(rate + 1, &ceiling.rate, &error) &&
                store_ceilings(store, &ceiling, 1, &error));
    }
    strings_free(&words);
}

int main(int argc, char **argv) {
    int64_t cu_count = 0;
    require(argc >= 5 && arch_device(argv[2], &device, &error) &&
            parse_integer(argv[3], 1, INT32_MAX, &cu_count, &error));
    device.cu_count = (int)cu_count;
    COPY_STRING(device.name, argv[4]);
    Strings folders = {argv + 6, argc > 6};
    Toolchain toolchain = {0};
    ProviderContext context = {.device = &device, .kernel_folders = &folders};
    if (getenv("FOR_BUNDLE")) {
        require(toolchain_open(&toolchain, &device, NULL, &error));
        context.toolchain = &toolchain;
    }
    families = provider_find(folders.count ? "user" : "gfxtune", &error);
    require(provider_open(families, &context, &state, &(Text){0}, &error));
    RunDescription run = {&device,
                          .tag = argc > 5 ? argv[5] : NULL,
                          .compiler = "none",
                          .cache = "cold",
                          .load = getenv("LOAD"),
                          .kernel_folders = folders.count ? argv[6] : NULL};
    Store *store = store_open(argv[1], true, &error);
    require(store && store_begin_run(store, &run, &error));
    const char *ceilings = getenv("CEILINGS");
    if (ceilings)
        add_ceilings(store, ceilings);
    for (char line[4096]; fgets(line, sizeof line, stdin);)
        add_line(store, line);
    require(store_finish_run(store, &error));
    store_close(store);
    families->close(state);
    toolchain_close(&toolchain);
    return 0;
}
