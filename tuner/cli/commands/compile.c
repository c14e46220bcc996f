// gfxtune compile
#include "base/process.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/search_options.h"
#include "cli/workload_options.h"
#include "search/build.h"

static Strings arch_lists;

static const Option options[] = {
    {"--arch", "ARCH", OPTION_LIST, &arch_lists, NULL,
     "the target, such as gfx942 or sm_90; may be repeated"},
    {0},
};

typedef struct {
    int64_t compiled;
    Strings broken; // each is named once, however many problems it fails on
} Tally;

static bool compile_problem(Search *search, Builders *builders, const char *problem, Tally *tally,
                            Error *error) {
    Candidates candidates = {0};
    BuildOrder order = {0};
    Reply reply;
    bool ok = search_list(search, problem, &candidates, error) &&
              runner_ask(&search->runner, REQUEST_BUILD_CHECKS, NULL, &reply, error);
    FOR_EACH_CANDIDATE (candidate, &candidates)
        candidate->chosen = candidate->wanted && candidate->instance.needs_build;
    builders_order(builders, problem, &candidates, &order);
    while (ok && !builders_deliver(&order, &candidates)) {
        progress_update(0, "compiling %zu of %zu instances", order.finished, order.count - 1);
        ok = builders_work(builders, -1, true, error);
    }
    build_order_free(&order);
    FOR_EACH_CANDIDATE (candidate, &candidates) {
        tally->compiled += ok && candidate_is_live(candidate);
        if ((candidate->status == STATUS_COMPILE_ERROR || candidate->status == STATUS_NO_MEMORY) &&
            !strings_contain(&tally->broken, candidate->instance.name)) {
            strings_add(&tally->broken, candidate->instance.name);
            note("%s does not compile for %s: %s", candidate->instance.name, problem,
                 candidate->detail);
        }
    }
    candidates_free(&candidates);
    return ok;
}

static bool compile_arch(const char *arch, const Workloads *workloads, Table *table, size_t *failed,
                         Error *error) {
    Search search;
    Tally tally = {0};
    bool ok = search_from_options(&search, arch, WORKER_BUILDS, error);
    Builders *builders = builders_open(&search.runner.setup, (size_t)core_count());
    progress_begin(workloads->problem_count, (double)workloads->problem_count);
    for (size_t i = 0; ok && i < workloads->problem_count; i++) {
        progress_next(1);
        ok = compile_problem(&search, builders, workloads->problems[i]->text, &tally, error);
    }
    progress_end();
    builders_close(builders);
    if (ok) {
        table_text(table, "arch", search.runner.setup.device.arch);
        table_integer(table, "compiled", tally.compiled);
        table_integer(table, "failed", (int64_t)tally.broken.count);
        table_text(table, "compiler", text_string(&search.compiler));
        table_end_row(table);
    }
    *failed += tally.broken.count;
    strings_free(&tally.broken);
    search_close(&search);
    return ok;
}

static bool compile(const Strings *operands, Error *error) {
    if (arch_lists.count == 0)
        return fail(error, EXIT_USAGE, "compile needs --arch, as in --arch gfx942");
    Workloads workloads = {0};
    Strings archs = {0};
    for (size_t i = 0; i < arch_lists.count; i++)
        strings_add_split(&archs, arch_lists.items[i], ',');
    size_t failed = 0;
    bool ok = workloads_from_operands(&workloads, operands, error);
    Table *table = output_table("arch compiled failed compiler");
    for (size_t i = 0; ok && i < archs.count; i++)
        ok = compile_arch(archs.items[i], &workloads, table, &failed, error);
    (ok ? table_end : table_discard)(table);
    strings_free(&archs);
    workloads_free(&workloads);
    return ok && (failed == 0 || fail(error, EXIT_FOUND, "%zu instances did not compile", failed));
}

const Command compile_command = {"compile",
                                 "--arch ARCH FILE...",
                                 "fill the compile cache; needs no GPU",
                                 OPERANDS_REQUIRED,
                                 {options, instance_options, workload_options, table_options},
                                 compile};
