// gfxtune run
#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/process.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/database_options.h"
#include "cli/duration.h"
#include "cli/search_options.h"
#include "cli/workload_options.h"
#include "export/export.h"
#include "search/pipeline.h"
#include "search/queue.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 20 };
static const double seconds_to_compile = 1;

static struct {
    Strings only;
    const char *shard, *budget;
    bool dry;
} given;

static const Option options[] = {
    {"--only", "GLOB", OPTION_LIST, &given.only, NULL,
     "only problems whose name or text matches; may be repeated"},
    {"--shard", "I/N", OPTION_TEXT, &given.shard, NULL,
     "only part I, from 0, of N parts of about equal cost"},
    {"--budget", "TIME", OPTION_TEXT, &given.budget, NULL,
     "such as 6h: what matters most goes first, and nothing starts later"},
    {"--dry-run", NULL, OPTION_SWITCH, &given.dry, NULL,
     "print what there is to do and a rough time; store nothing"},
    {0},
};

typedef struct {
    Workloads workloads;
    ProblemQueue queue;
    double deadline;
    char run_id[RUN_ID_SIZE];
    size_t kinds; // of device; each tunes every problem

    Search search;
    size_t reported;
    bool *settled; // for each problem of the queue, on the current kind
    Strings finished_before;

    Winners winners;
    Strings unsolved;
    size_t skipped, left;

    Table *plan; // of a dry run
    size_t to_tune, to_run, to_compile;
    double seconds;
} Run;

// Failures are named as they happen, but only the first of each kind on a problem.
static void report_problem(const Job *job, size_t number, size_t total) {
    int counts[STATUS_COUNT] = {0};
    FOR_EACH_CANDIDATE (candidate, &job->candidates) {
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
    const Candidate *winner = candidates_winner(&job->candidates);
    if (winner)
        note("[%zu/%zu] %s: %s, %.5g us (%s)", number, total, job->problem, winner->instance.name,
             candidate_time(winner), tally.data);
    else
        note("[%zu/%zu] %s: no verified instance (%s)", number, total, job->problem,
             text_string(&tally));
    text_free(&tally);
}

static char *describe_unsolved(const Search *search, const Job *job) {
    char *cause = search_explain_emptiness(search, &job->candidates);
    char *text = cause ? formatted("%s (no instance was selected: %s)", job->problem, cause)
                       : duplicate(job->problem);
    free(cause);
    return text;
}

static bool tally_job(void *context, size_t task, Job *job, Error *error) {
    Run *run = context;
    if (job->has_work && !job->measured)
        return true;
    run->settled[task] = true;
    run->reported++;
    if (job->measured)
        report_problem(job, run->reported, run->queue.count);
    const Device *device = &run->search.runner.setup.device;
    Selection selection = {.arch = device->arch,
                           .cu_count = device->cu_count,
                           .device_name = device->name,
                           .problem = job->problem};
    size_t before = run->winners.count;
    if (!store_winners(run->search.store, &selection, &run->winners, error))
        return false;
    if (run->winners.count == before || (job->measured && !candidates_winner(&job->candidates)))
        *APPEND(run->unsolved.items, run->unsolved.count) = describe_unsolved(&run->search, job);
    else if (!job->measured)
        strings_add(&run->finished_before, job->problem);
    return true;
}

static bool estimate_job(void *context, size_t task, Job *job, Error *error) {
    (void)error;
    Run *run = context;
    const QueuedProblem *queued = &run->queue.items[task];
    const Device *device = &run->search.runner.setup.device;
    size_t applicable = 0, to_run = 0;
    FOR_EACH_CANDIDATE (candidate, &job->candidates) {
        applicable += candidate->wanted && candidate->status == STATUS_OK;
        to_run += candidate_is_live(candidate);
    }
    double seconds = queued_seconds(queued, device, job, run->search.settings.full);
    table_text(run->plan, "device_name", device->name);
    table_text(run->plan, "problem", job->problem);
    table_integer(run->plan, "count", queued->problem->count);
    table_integer(run->plan, "instances", (int64_t)applicable);
    table_integer(run->plan, "to_run", (int64_t)to_run);
    table_integer(run->plan, "to_compile", (int64_t)job->order.first_asked);
    table_figure(run->plan, "estimate_s", seconds);
    table_end_row(run->plan);
    run->settled[task] = true;
    run->to_tune += job->has_work;
    run->to_run += to_run;
    run->to_compile += job->order.first_asked;
    run->seconds += seconds / (double)(1 + run->search.other_count) +
                    seconds_to_compile * (double)job->order.first_asked / core_count();
    return true;
}

static void say_what_is_left(Run *run, const char *state) {
    size_t left = 0;
    double left_work = 0, work = 0;
    for (size_t i = 0; i < run->queue.count; i++) {
        const QueuedProblem *queued = &run->queue.items[i];
        work += queued_importance(queued);
        left_work += run->settled[i] ? 0 : queued_importance(queued);
        if (!run->settled[i] && left++ < MOST_LISTED)
            note("%s: %s", state, queued->problem->text);
    }
    if (left)
        note("gfxtune: %zu of %zu problems are %s, with %.3g%% of the work", left, run->queue.count,
             state, 100 * left_work / work);
    run->left += left;
}

static bool open_database(Run *run, Error *error) {
    Search *search = &run->search;
    if (given.dry)
        return search_look_in(search, database_path(), error);
    if (!search_record_in(search, database_path(), run->run_id[0] ? run->run_id : NULL, error))
        return false;
    COPY_STRING(run->run_id, store_run_id(search->store));
    return store_workloads(search->store, &run->workloads, error);
}

static bool finish_run(const Run *run, Error *error) {
    return store_adoptions(run->search.store, &run->finished_before, error) &&
           (run->left || store_finish_run(run->search.store, error));
}

static bool work_through(Run *run, Error *error) {
    const ProblemQueue *queue = &run->queue;
    Task *tasks = allocate(queue->count, sizeof *tasks);
    for (size_t i = 0; i < queue->count; i++)
        tasks[i] =
            (Task){queue->items[i].problem->text,
                   queued_typical_seconds(&queue->items[i], &run->search.runner.setup.device)};
    run->settled = allocate(queue->count, sizeof *run->settled);
    run->reported = 0;
    Agenda agenda = {
        tasks, queue->count, given.dry, run->deadline, given.dry ? estimate_job : tally_job, run};
    bool ok = pipeline_run(&run->search, &agenda, error);
    if (ok || error->status == EXIT_STOPPED)
        say_what_is_left(run, ok ? "left" : "not reached");
    ok = ok && (given.dry || finish_run(run, error));
    run->skipped += run->finished_before.count;
    strings_free(&run->finished_before);
    free(run->settled);
    free(tasks);
    return ok;
}

static bool tune_on_each_kind(Run *run, Error *error) {
    bool ok = true;
    for (size_t kind = 0; ok && kind < run->kinds; kind++) {
        ok = search_on_devices(&run->search, kind, &run->kinds, error) &&
             open_database(run, error) && work_through(run, error);
        search_close(&run->search);
    }
    return ok;
}

static bool summarise(const Run *run, Error *error) {
    size_t total = run->queue.count * run->kinds;
    if (run->skipped)
        note("gfxtune: skipped %zu of %zu problems, which were already finished", run->skipped,
             total);
    Table *table = output_table(run->kinds > 1 ? "device_name problem" : "problem");
    table_columns(table, "provider instance time_us tflops gbps default_time_us speedup");
    for (size_t i = 0; i < run->winners.count; i++) {
        winner_cells(&run->winners.items[i], table);
        table_end_row(table);
    }
    table_end(table);
    fflush(stdout);
    for (size_t i = 0; i < run->unsolved.count; i++)
        note("no verified instance: %s", run->unsolved.items[i]);
    if (run->left)
        return fail(error, EXIT_STOPPED, "the budget is spent; the same command resumes%s",
                    resumes_without_repeating() ? "" : ", but --retune needs a --tag for that");
    return run->unsolved.count == 0 ||
           fail(error, EXIT_FOUND,
                "%zu of %zu problems have no verified instance; the `results` view has the reasons",
                run->unsolved.count, total);
}

static bool dry_run(Run *run, Error *error) {
    run->plan = output_table("problem count instances to_run to_compile estimate_s device_name");
    bool ok = tune_on_each_kind(run, error);
    (ok ? table_end : table_discard)(run->plan);
    fflush(stdout);
    char *time = duration_text(run->seconds);
    if (ok)
        note("gfxtune: %zu of %zu problems to tune, %zu instances to run and %zu to compile; a "
             "rough estimate is %s",
             run->to_tune, run->queue.count * run->kinds, run->to_run, run->to_compile, time);
    free(time);
    return ok;
}

static bool parse_shard(const char *text, int64_t *shard, int64_t *shards, Error *error) {
    const char *slash = strchr(text, '/');
    if (!slash)
        return fail(error, EXIT_USAGE, "--shard takes I/N, as in 0/4, not '%s'", text);
    char *first = formatted("%.*s", (int)(slash - text), text);
    bool ok = parse_integer(slash + 1, 1, MOST_PROBLEMS, shards, error) &&
              parse_integer(first, 0, *shards - 1, shard, error);
    free(first);
    return ok || fail_within(error, "--shard %s (I/N, with I from 0)", text);
}

static bool fill_queue(Run *run, const Strings *operands, Error *error) {
    int64_t shard = 0, shards = 1;
    double budget = 0, started_at = clock_seconds();
    if (given.budget && !parse_duration(given.budget, &budget, error))
        return fail_within(error, "--budget");
    if ((given.shard && !parse_shard(given.shard, &shard, &shards, error)) ||
        !workloads_from_operands(&run->workloads, operands, error) ||
        !queue_select(&run->queue, &run->workloads, &given.only, error))
        return false;
    queue_keep_shard(&run->queue, (size_t)shard, (size_t)shards);
    if (given.budget) {
        run->deadline = started_at + budget;
        queue_sort_by_importance(&run->queue);
    }
    return true;
}

static bool tune(const Strings *operands, Error *error) {
    Run run = {.kinds = 1};
    bool ok = fill_queue(&run, operands, error) &&
              (given.dry ? dry_run(&run, error)
                         : tune_on_each_kind(&run, error) && summarise(&run, error));
    free(run.queue.items);
    workloads_free(&run.workloads);
    winners_free(&run.winners);
    strings_free(&run.unsolved);
    return ok;
}

const Command run_command = {"run",
                             "FILE...",
                             "tune every problem in the files",
                             OPERANDS_REQUIRED,
                             {options, database_options, device_options, instance_options,
                              tuning_options, workload_options, table_options},
                             tune};
