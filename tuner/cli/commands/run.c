// gfxtune run
#include "base/memory.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/database_options.h"
#include "cli/search_options.h"
#include "cli/workload_options.h"
#include "export/export.h"

#include <stdlib.h>

// A guess at the time that a problem takes, in proportion only.
static double weight_of(const char *text, const Device *device) {
    Problem problem;
    Error ignored;
    if (!problem_parse(&problem, text, &ignored))
        return 0;
    double overhead = 1e8 * device->cu_count * (device->wave_size > 1 ? 20 : 1);
    return overhead + problem_flops(&problem) + 100 * problem_bytes(&problem);
}

// Failures are named as they happen, but only the first of each kind on a problem.
static void report_problem(const char *problem, const Candidates *candidates, size_t number,
                           size_t total) {
    int counts[STATUS_COUNT] = {0};
    FOR_EACH_CANDIDATE (candidate, candidates) {
        Status status = candidate->status;
        if (candidate->chosen && counts[status]++ == 0 && status != STATUS_OK &&
            status != STATUS_UNSUPPORTED)
            note("%s: %s: %s", candidate->instance.name, status_name(status), candidate->detail);
    }
    Text tally = {0};
    for (int status = 0; status < STATUS_COUNT; status++)
        if (counts[status])
            text_printf(&tally, "%s%d %s", tally.length ? ", " : "", counts[status],
                        status_name((Status)status));
    const Candidate *winner = candidates_winner(candidates);
    if (winner)
        note("[%zu/%zu] %s: %s, %.5g us (%s)", number, total, problem, winner->instance.name,
             candidate_time(winner), tally.data);
    else
        note("[%zu/%zu] %s: no verified instance (%s)", number, total, problem,
             text_string(&tally));
    text_free(&tally);
}

typedef struct {
    Search search;
    Workloads workloads;
    Winners winners;
    Strings unsolved;
    size_t skipped;
} Run;

static bool run_problem(Run *run, size_t index, Error *error) {
    const char *problem = run->workloads.problems[index]->text;
    const Device *device = &run->search.runner.setup.device;
    Candidates candidates = {0};
    bool ok = search_problem(&run->search, problem, &candidates, error), tried = false;
    FOR_EACH_CANDIDATE (candidate, &candidates)
        tried |= candidate->chosen;
    if (ok && tried)
        report_problem(problem, &candidates, index + 1, run->workloads.problem_count);
    bool failed = tried && !candidates_winner(&candidates);
    candidates_free(&candidates);

    size_t before = run->winners.count;
    Selection selection = {.arch = device->arch,
                           .cu_count = device->cu_count,
                           .device_name = device->name,
                           .problem = problem};
    if (!ok || !store_winners(run->search.store, &selection, &run->winners, error))
        return false;
    if (failed || run->winners.count == before)
        *APPEND(run->unsolved.items, run->unsolved.count) =
            formatted("%s%s", problem, tried ? "" : " (no instance was selected)");
    else if (!tried)
        run->skipped++;
    if (!tried)
        progress_skip();
    return true;
}

static bool run_all(Run *run, Error *error) {
    const Workloads *workloads = &run->workloads;
    const Device *device = &run->search.runner.setup.device;
    double total = 0;
    for (size_t i = 0; i < workloads->problem_count; i++)
        total += weight_of(workloads->problems[i]->text, device);
    progress_begin(workloads->problem_count, total);
    bool ok = true;
    for (size_t i = 0; ok && i < workloads->problem_count; i++) {
        progress_next(weight_of(workloads->problems[i]->text, device));
        ok = run_problem(run, i, error);
    }
    progress_end();
    return ok && store_finish_run(run->search.store, error);
}

static bool summarise(const Run *run, Error *error) {
    if (run->skipped)
        note("gfxtune: skipped %zu of %zu problems, which were already finished", run->skipped,
             run->workloads.problem_count);
    Table *table =
        output_table("problem provider instance time_us tflops gbps default_time_us speedup");
    for (size_t i = 0; i < run->winners.count; i++) {
        winner_cells(&run->winners.items[i], table);
        table_end_row(table);
    }
    table_end(table);
    fflush(stdout);
    for (size_t i = 0; i < run->unsolved.count; i++)
        note("no verified instance: %s", run->unsolved.items[i]);
    return run->unsolved.count == 0 ||
           fail(error, EXIT_FOUND,
                "%zu of %zu problems have no verified instance; the `results` view has the reasons",
                run->unsolved.count, run->workloads.problem_count);
}

static bool tune(const Strings *operands, Error *error) {
    Run run = {0};
    bool ok = workloads_from_operands(&run.workloads, operands, error) &&
              search_from_options(&run.search, NULL, WORKER_RUNS, error) &&
              search_record_in(&run.search, database_path(), run_tag(), error) &&
              store_workloads(run.search.store, &run.workloads, error) && run_all(&run, error) &&
              summarise(&run, error);
    search_close(&run.search);
    workloads_free(&run.workloads);
    winners_free(&run.winners);
    strings_free(&run.unsolved);
    return ok;
}

const Command run_command = {"run",
                             "FILE...",
                             "tune every problem in the files",
                             OPERANDS_REQUIRED,
                             {database_options, device_options, instance_options, tuning_options,
                              workload_options, table_options},
                             tune};
