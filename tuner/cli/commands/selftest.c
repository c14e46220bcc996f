// gfxtune selftest: verifies a sample of every family and library, and then checks the timer.
#include "backend/devices.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/commands/selftest/probes.h"
#include "cli/commands/selftest/timer_checks.h"
#include "cli/search_options.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

// Of each family and each library, on each problem.
enum { KERNELS_SAMPLED = 2, SOLUTIONS_SAMPLED = 6 };
// With the tensors and the harness's own memory, this keeps us under 64 MB.
static const int64_t most_workspace_bytes = 16 << 20;

static bool no_timing;
static double timeout_seconds;

static const Option options[] = {
    {"--no-timing", NULL, OPTION_SWITCH, &no_timing, NULL,
     "only verify, as on a busy card or an emulator"},
    {"--timeout", "SECONDS", OPTION_SECONDS, &timeout_seconds, NULL,
     "for one launch (default: 60)"},
    {0},
};

// No size is a multiple of a tile. Some are multiples of 16 bytes, as the fastest loads need.
static const char *const problems[] = {
    "gemm m=67 n=133 k=259",
    "gemm m=200 n=136 k=1048 dtype=bf16",
    "gemm m=13 n=72 k=200 layout=crr batch=3 alpha=1.5 beta=2 dtype=f16",
    "gemm m=72 n=136 k=264 dtype=f16 epilogue=relu(acc+bias)",
    "gemm m=80 n=144 k=272 dtype=i8",
    "gemm m=80 n=144 k=272 dtype=f8",
    "gemm m=80 n=144 k=272 dtype=f8 epilogue=acc*d0*d1 d0_shape=m d0_dtype=f32 d1_dtype=f32",
    "gemm m=124 n=272 k=512 dtype=f8 a_block=1x128 b_block=128x128 a_scale_layout=km",
    "gemm m=48 n=80 k=384 dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0",
    "gemm m=37 n=66 k=70 layout=ccc dtype=f64",
    // NOLINTBEGIN(bugprone-suspicious-missing-comma): these are too long for a line
    "gemm m=13 n=192 k=384 dtype=f16 b_dtype=i4 b_block=1x128 b_scale_dtype=f16 zero_points=true "
    "b_packing=gfxtune",
    "grouped_gemm m=37 n=144 k=264 groups=5 top_k=2 all_groups=7 skew=1 dtype=bf16 "
    "a_rows=token out_rows=pair gate=silu(g)*u epilogue=acc+bias",
    "grouped_gemm m=21 n=272 k=384 groups=6 top_k=3 dtype=f8 a_block=1x128 b_block=128x128 "
    "out_rows=pair weight=last",
    "grouped_gemm m=9 n=192 k=384 groups=6 top_k=2 a_rows=token gate=silu(g)*u dtype=bf16 "
    "b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0 b_packing=gfxtune",
    // NOLINTEND(bugprone-suspicious-missing-comma)
    "conv n=3 c=24 k=40 size=13x11 filter=3x3 pad=1 dtype=f16",
    "conv n=3 c=3 k=40 size=13x11 filter=5x5 pad=2 stride=2 dtype=f16",
    "conv n=2 c=8 k=24 size=11x9 filter=3x2 stride=2 direction=bwd_data layout=nchw",
    "conv n=3 c=24 k=24 size=9x7 filter=3x3 pad=1 groups=24 direction=bwd_weight dtype=bf16",
    "contraction m=5x7 n=3x11 k=6x8 dtype=bf16",
    "contraction m=5x7 n=3x11 k=3x7",
    "pool n=3 c=24 size=13x11 window=3x3 stride=2 pad=1 indices=true dtype=f16",
    "pool n=3 c=24 size=7x7 window=7x7 mode=avg layout=nchw",
    "pool_backward n=3 c=24 size=13x11 window=3x3 stride=2 pad=1 dtype=f16",
    "pool_backward n=3 c=24 size=13x11 window=3x3 pad=1 mode=avg dtype=f16",
    "pool_backward n=3 c=24 size=7x7 window=7x7 mode=avg dtype=f16",
};

// A family, or a library.
typedef struct {
    char name[INSTANCE_NAME_SIZE];
    bool is_library;
    int verified, failed;
    bool broken;
    char *first_failure, *first_refusal;
} Part;

typedef struct {
    Part *items;
    size_t count;
    Strings failed_probes;
} Parts;

static Part *part_named(Parts *parts, const char *instance, bool is_library) {
    size_t length = strcspn(instance, ".");
    for (Part *part = parts->items; part && part < parts->items + parts->count; part++)
        if (strlen(part->name) == length && starts_with(instance, part->name))
            return part;
    Part *added = APPEND(parts->items, parts->count);
    copy_string(added->name, length + 1, instance);
    added->is_library = is_library;
    return added;
}

static Part *part_of(Parts *parts, const Candidate *candidate) {
    return part_named(parts, candidate->instance.name, candidate->provider->module != NULL);
}

static void remember(char **first, const Candidate *candidate, const char *problem) {
    const char *detail = candidate->detail ? candidate->detail : "";
    if (!*first)
        *first = formatted("%s on %s: %s: %.*s", candidate->instance.name, problem,
                           status_name(candidate->status), (int)strcspn(detail, "\n"), detail);
}

static bool applies(const Candidate *candidate) {
    return candidate->wanted && candidate->status == STATUS_OK &&
           candidate->instance.workspace_bytes <= most_workspace_bytes;
}

// Spread evenly over the part's instances, from a start that moves on with each problem.
static void sample_part(const Part *part, Parts *parts, const Candidates *listed, size_t round,
                        Strings *names) {
    size_t count = 0, seen = 0;
    FOR_EACH_CANDIDATE (candidate, listed)
        count += applies(candidate) && part_of(parts, candidate) == part;
    int64_t wanted = part->is_library ? SOLUTIONS_SAMPLED : KERNELS_SAMPLED;
    size_t step = (size_t)larger(1, ceil_div((int64_t)count, wanted));
    size_t start = step * (round % COUNT_OF(problems)) / COUNT_OF(problems);
    FOR_EACH_CANDIDATE (candidate, listed)
        if (applies(candidate) && part_of(parts, candidate) == part &&
            (seen++ % step == start || candidate->instance.is_default))
            strings_add(names, candidate->instance.name);
}

static bool choose_sample(Search *search, const char *problem, size_t round, Parts *parts,
                          Strings *names, Error *error) {
    Candidates listed = {0};
    bool ok = search_list(search, problem, &listed, error);
    FOR_EACH_CANDIDATE (candidate, &listed) {
        Part *part = part_of(parts, candidate);
        if (candidate->wanted && candidate->status != STATUS_OK)
            remember(&part->first_refusal, candidate, problem);
    }
    for (size_t i = 0; ok && i < parts->count; i++)
        sample_part(&parts->items[i], parts, &listed, round, names);
    candidates_free(&listed);
    return ok;
}

static bool has_verified(Parts *parts, const Part *part, const Candidates *tried) {
    FOR_EACH_CANDIDATE (candidate, tried)
        if (candidate_is_live(candidate) && part_of(parts, candidate) == part)
            return true;
    return false;
}

// Libraries do list solutions that fail, and catching those is the tuner's job. One is broken only
// if it leaves a problem that it took with no answer.
static void tally(Parts *parts, const Candidates *tried, const char *problem) {
    FOR_EACH_CANDIDATE (candidate, tried) {
        Part *part = part_of(parts, candidate);
        part->verified += candidate_is_live(candidate);
        if (!candidate->chosen || candidate->status == STATUS_OK)
            continue;
        if (candidate->status == STATUS_UNSUPPORTED) {
            remember(&part->first_refusal, candidate, problem);
            continue;
        }
        part->failed++;
        if (equal(candidate->provider->name, "user")) {
            char *line = formatted("%s: %s", part->name, problem);
            if (!strings_contain(&parts->failed_probes, line))
                strings_add(&parts->failed_probes, line);
            free(line);
        }
        part->broken |= !part->is_library || !has_verified(parts, part, tried);
        remember(&part->first_failure, candidate, problem);
    }
}

static bool try_problem(Search *search, const char *problem, size_t round, Parts *parts,
                        Error *error) {
    Strings users_globs = search->settings.instances, sample = {0};
    Candidates tried = {0};
    bool ok = choose_sample(search, problem, round, parts, &sample, error);
    search->settings.instances = sample;
    ok = ok && (!sample.count || search_problem(search, problem, &tried, error));
    search->settings.instances = users_globs;
    if (ok)
        tally(parts, &tried, problem);
    candidates_free(&tried);
    strings_free(&sample);
    return ok;
}

// Adds the variations of the first plain problem that each family accepts.
static bool choose_probes(Search *search, Strings *probes, Error *error) {
    Strings plain = {0}, served = {0};
    add_plain_problems(&plain);
    bool ok = true;
    for (size_t i = 0; ok && i < plain.count; i++) {
        Candidates listed = {0};
        ok = search_list(search, plain.items[i], &listed, error);
        FOR_EACH_CANDIDATE (candidate, &listed) {
            const char *instance = candidate->instance.name;
            char *family = formatted("%.*s", (int)strcspn(instance, "."), instance);
            if (applies(candidate) && !strings_contain(&served, family)) {
                strings_add(&served, family);
                add_variations(plain.items[i], probes);
            }
            free(family);
        }
        candidates_free(&listed);
    }
    strings_free(&served);
    strings_free(&plain);
    return ok;
}

// Leaves the search with no provider but the user's.
static bool probe_users_families(Search *search, Parts *parts, Error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < search->provider_count; i++)
        if (equal(search->providers[i]->name, "user"))
            search->providers[kept++] = search->providers[i];
    search->provider_count = kept;
    if (!kept)
        return true;
    search->settings.verify_only = true;
    Strings probes = {0};
    bool ok = choose_probes(search, &probes, error);
    note("probing the families of --kernels with %zu problems that they may accept", probes.count);
    for (size_t i = 0; ok && i < probes.count; i++)
        ok = try_problem(search, probes.items[i], i, parts, error);
    strings_free(&probes);
    return ok;
}

static void print_machine(const Search *search) {
    const Device *device = &search->runner.setup.device;
    struct utsname system = {0};
    uname(&system);
    printf("gfxtune " GFXTUNE_VERSION " on %s %s %s\n", system.sysname, system.release,
           system.machine);
    printf("device: %s (%s, %d %s, %d MiB of cache)\n", device->name, device->arch,
           device->cu_count, device_is_cpu(device) ? "threads" : "CUs",
           (int)(device->cache_bytes >> 20));
    printf("driver: %s\n", device->driver[0] ? device->driver : "none");
    printf("compiler: %s\n", text_string(&search->compiler));
    printf("libraries: %s\n\n", search->libraries.length ? search->libraries.data : "none");
    fflush(stdout);
}

// Gives whether it passed. A library that takes none of the problems has not.
static bool add_part_row(Table *table, const Part *part) {
    bool passed = !part->broken && (part->verified || !part->is_library || !part->first_refusal);
    const char *untried = part->verified ? NULL : part->first_refusal;
    const char *verdict = part->verified ? "ok" : "not run";
    table_text(table, "check", part->name);
    table_text(table, "verdict", passed ? verdict : "FAILED");
    table_integer(table, "verified", part->verified);
    table_integer(table, "failed", part->failed);
    table_text(table, "detail", part->first_failure ? part->first_failure : untried);
    table_end_row(table);
    return passed;
}

static bool report(const Parts *parts, const Device *device, Error *error) {
    Table *table = table_begin(stdout, TABLE_ALIGNED);
    table_columns(table, "check verdict verified failed detail");
    int failures = 0, verified = 0;
    for (size_t i = 0; i < parts->count; i++) {
        failures += !add_part_row(table, &parts->items[i]);
        verified += parts->items[i].verified;
    }
    failures += no_timing ? 0 : add_timer_rows(table, device);
    table_end(table);
    if (parts->failed_probes.count)
        puts("\nYour families accept these problems and fail them. Mend the kernel, or narrow its "
             "`supports`:");
    for (size_t i = 0; i < parts->failed_probes.count; i++)
        printf("  %s\n", parts->failed_probes.items[i]);
    fflush(stdout);
    if (failures)
        return fail(error, EXIT_FOUND,
                    "checks failed: %d; please paste the text above into a bug "
                    "report",
                    failures);
    return verified || fail(error, EXIT_FOUND, "no instance was run");
}

static bool selftest(const Strings *operands, Error *error) {
    (void)operands;
    Search search = {0};
    Parts parts = {0};
    bool ok = search_from_options(&search, NULL, WORKER_RUNS, error);
    search.settings.hot = search.settings.burst = search.settings.verifies_all = true;
    search.settings.verify_only = no_timing;
    search.settings.timeout_seconds = search.runner.timeout_seconds = timeout_seconds;
    search.settings.seed = 123;
    if (ok)
        print_machine(&search);
    for (size_t round = 0; ok && round < COUNT_OF(problems); round++) {
        note("[%zu/%zu] %s", round + 1, COUNT_OF(problems), problems[round]);
        ok = try_problem(&search, problems[round], round, &parts, error);
    }
    ok = ok && probe_users_families(&search, &parts, error);
    Device device = search.runner.setup.device;
    search_close(&search);
    ok = ok && report(&parts, &device, error);
    for (size_t i = 0; i < parts.count; i++) {
        free(parts.items[i].first_failure);
        free(parts.items[i].first_refusal);
    }
    free(parts.items);
    strings_free(&parts.failed_probes);
    return ok;
}

const Command selftest_command = {"selftest",
                                  "",
                                  "check the kernels, the vendors' libraries and the timer here",
                                  OPERANDS_NONE,
                                  {options, device_options, instance_options},
                                  selftest};
