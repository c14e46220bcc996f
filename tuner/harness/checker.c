#include "harness/checker.h"

#include "base/memory.h"
#include "base/number.h"
#include "compiler/source.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCKS_PER_CU = 16, RESIDENT_BLOCKS_PER_CU = 8, CONTROL_MULTIPLICATIONS = 16 };
static const int64_t least_scratch_bytes = 32 << 20;
static const int64_t findings_bytes = (CLOCK_COUNT + 1) * sizeof(Findings);

static const char *const entries[CHECK_KERNEL_COUNT] = {
    [CHECK_FILL_INPUT] = "fill_input",
    [CHECK_PAIR_TERMS] = "pair_terms",
    [CHECK_FILL_POISON] = "fill_poison",
    [CHECK_COPY_ELEMENTS] = "copy_elements",
    [CHECK_COMPARE_OUTPUT] = "compare_output",
    [CHECK_COUNT_TIES] = "count_ties",
    [CHECK_CHECKSUM] = "checksum",
    [CHECK_SURVEY] = "survey",
    [CHECK_READ_THROUGH] = "read_through",
};

// Compiles kernels/reference/NAME.c, and loads it if there is a backend.
static bool build(const Toolchain *toolchain, const char *name, const char *macros,
                  const Backend *backend, void **module, Error *error) {
    char *relative = formatted("reference/%s.c", name), *path = built_in_kernel_path(relative);
    Text source = {0}, code = {0};
    bool ok = source_flatten(path, &source, error);
    Unit unit = {text_string(&source), source_digest(text_string(&source), name), macros};
    ok = ok && (backend ? toolchain_load(toolchain, &unit, backend, module, error)
                        : toolchain_build(toolchain, &unit, &code, error));
    if (!ok) {
        error_prefix(error, "cannot build %s", relative);
        error->status = EXIT_MACHINE;
    }
    text_free(&code);
    text_free(&source);
    free(path);
    free(relative);
    return ok;
}

bool checker_build(const Toolchain *toolchain, const Problem *problem, Error *error) {
    Text macros = {0};
    problem_macros(problem, &macros);
    bool ok = build(toolchain, "harness_kernels", "", NULL, NULL, error) &&
              build(toolchain, problem->op->name, text_string(&macros), NULL, NULL, error);
    text_free(&macros);
    return ok;
}

bool checker_open(Checker *checker, const Backend *backend, const Device *device,
                  const Toolchain *toolchain, Error *error) {
    *checker = (Checker){.backend = backend,
                         .device = device,
                         .toolchain = toolchain,
                         .scratch = allocate(1, sizeof(Block))};
    if (!build(toolchain, "harness_kernels", "", backend, &checker->module, error))
        return false;
    for (int i = 0; i < CHECK_KERNEL_COUNT; i++)
        if (!backend->find_kernel(checker->module, entries[i], 0, &checker->kernels[i], error))
            return false;
    return backend->allocate(findings_bytes, (void **)&checker->findings, error) &&
           backend->allocate(sizeof(int64_t), (void **)&checker->wanted_rounds, error);
}

// The checking module stays loaded: on the CPU it holds OpenMP's runtime, whose threads live on.
void checker_close(Checker *checker) {
    if (checker->findings)
        checker->backend->release(checker->findings, findings_bytes);
    if (checker->wanted_rounds)
        checker->backend->release(checker->wanted_rounds, sizeof(int64_t));
    if (checker->scratch)
        block_free(checker->backend, checker->scratch);
    free(checker->scratch);
    free(checker->reference_macros);
    *checker = (Checker){0};
}

// The kernels loop, so any grid gives the same result.
static LaunchShape shape_for(const Checker *checker, int64_t items) {
    int64_t blocks = clamp(ceil_div(items, GFXTUNE_CHECK_THREADS), 1,
                           (int64_t)BLOCKS_PER_CU * checker->device->cu_count);
    return (LaunchShape){{(unsigned)blocks, 1, 1}, {GFXTUNE_CHECK_THREADS, 1, 1}, 0};
}

bool checker_launch(const Checker *checker, CheckKernel kernel, const gfxtune_check_args *arguments,
                    Error *error) {
    LaunchShape shape = shape_for(checker, arguments->count);
    return checker->backend->launch(checker->kernels[kernel], &shape, arguments, sizeof *arguments,
                                    error);
}

bool checker_launch_survey(const Checker *checker, const gfxtune_survey_args *survey,
                           Error *error) {
    int64_t longest = 0;
    for (int i = 0; i < survey->count; i++)
        longest = larger(longest, survey->ranges[i].count);
    // Each workgroup has every range to set up, so there are no more than run at once.
    LaunchShape shape = shape_for(checker, longest);
    shape.grid[0] = (unsigned)smaller(shape.grid[0],
                                      (int64_t)RESIDENT_BLOCKS_PER_CU * checker->device->cu_count);
    return checker->backend->launch(checker->kernels[CHECK_SURVEY], &shape, survey, sizeof *survey,
                                    error);
}

static bool load_reference(Checker *checker, const Problem *problem, Error *error) {
    Text macros = {0};
    problem_macros(problem, &macros);
    bool ok = true;
    if (!checker->reference_macros || !equal(checker->reference_macros, macros.data)) {
        if (checker->reference_module)
            checker->backend->unload(checker->reference_module);
        free(checker->reference_macros);
        checker->reference_module = checker->reference_macros = NULL;
        ok = build(checker->toolchain, problem->op->name, macros.data, checker->backend,
                   &checker->reference_module, error);
        if (ok)
            checker->reference_macros = text_take(&macros);
    }
    text_free(&macros);
    return ok;
}

bool checker_launch_reference(Checker *checker, const char *entry, const Problem *problem,
                              const Call *call, const gfxtune_reference_header *header,
                              Error *error) {
    struct {
        gfxtune_reference_header header;
        Argument values[MAX_ARGUMENTS];
    } arguments = {.header = *header};
    memcpy(arguments.values, call->values, sizeof arguments.values);
    LaunchShape shape = shape_for(checker, INT32_MAX);
    const Backend *backend = checker->backend;
    void *kernel = NULL;
    return load_reference(checker, problem, error) &&
           backend->find_kernel(checker->reference_module, entry, 0, &kernel, error) &&
           backend->launch(kernel, &shape, &arguments, sizeof arguments, error);
}

int64_t checker_eviction_bytes(const Checker *checker) {
    return larger(2 * checker->device->cache_bytes, least_scratch_bytes);
}

bool checker_reserve_scratch(const Checker *checker, int64_t bytes, Error *error) {
    Block *scratch = checker->scratch;
    bytes = smaller(round_up(bytes, 1 << 20), checker_eviction_bytes(checker));
    return bytes <= scratch->bytes || (checker->backend->wait(error) &&
                                       block_allocate(checker->backend, scratch, bytes, error) &&
                                       checker->backend->fill(scratch->memory, 1, bytes, error));
}

static bool read_scratch(const Checker *checker, int64_t bytes, int multiplications, Error *error) {
    if (!checker_reserve_scratch(checker, bytes, error))
        return false;
    gfxtune_check_args arguments = {.source = checker->scratch->memory,
                                    .count = bytes / 8,
                                    .window = multiplications,
                                    .poison = UINT64_MAX,
                                    .findings = &checker->findings[0][WORKSPACE_FINDINGS]};
    return checker_launch(checker, CHECK_READ_THROUGH, &arguments, error);
}

bool checker_evict_caches(const Checker *checker, Error *error) {
    return read_scratch(checker, checker_eviction_bytes(checker), 0, error);
}

bool checker_keep_busy(const Checker *checker, int launches, Error *error) {
    enum { MULTIPLICATIONS_PER_LAUNCH = 400 }; // each waits for the last: a few microseconds
    return read_scratch(checker, 8, launches * MULTIPLICATIONS_PER_LAUNCH, error);
}

bool checker_use_two_streams(Checker *checker, Error *error) {
    enum { LAUNCHES_ON_EACH = 32 }; // driver 580 changes over at 8
    const Backend *backend = checker->backend;
    for (int i = 0; !checker->has_used_two_streams && i < 2 * LAUNCHES_ON_EACH; i++)
        if (!checker_keep_busy(checker, 1, error) || !backend->swap_streams(error))
            return false;
    checker->has_used_two_streams = true;
    return true;
}

bool checker_launch_control(const Checker *checker, Error *error) {
    int64_t bytes = smaller(least_scratch_bytes, (int64_t)checker->device->cu_count << 18);
    return read_scratch(checker, bytes, CONTROL_MULTIPLICATIONS, error);
}
