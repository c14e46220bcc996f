// gfxtune run
#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/database_options.h"
#include "cli/duration.h"
#include "cli/search_options.h"
#include "cli/workload_options.h"
#include "export/export.h"
#include "search/dry_run.h"
#include "search/queue.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 20 };

static struct {
    Strings only;
    const char *shard, *budget, *arch;
    bool dry, list;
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
    {"--arch", "ARCH", OPTION_TEXT, &given.arch, NULL,
     "with --dry-run: for a typical device of this arch, with no card"},
    {"--list", NULL, OPTION_SWITCH, &given.list, NULL,
     "only print the problems that would be taken, in their order"},
    {0},
};

// What the run leaves on one kind of device.
typedef struct {
    Winners winners;
    Strings unsolved;
    Strings finished_before;
    size_t skipped, left;
} KindResults;

typedef struct {
    Workloads workloads;
    ProblemQueue queue;
    double deadline;
    char run_id[RUN_ID_SIZE];
    size_t kinds; // of device; each tunes every problem
    KindResults *results;
    size_t result_count;

    // On the current kind:
    Search search;
    size_t reported;
    bool *settled; // for each problem of the queue
} Run;

static KindResults *current_results(const Run *run) {
    return &run->results[run->result_count - 1];
}

static void free_results(KindResults *results) {
    winners_free(&results->winners);
    strings_free(&results->unsolved);
    strings_free(&results->finished_before);
    *results = (KindResults){0};
}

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
    KindResults *results = current_results(run);
    size_t before = results->winners.count;
    if (!store_winners(run->search.store, &selection, &results->winners, error))
        return false;
    if (results->winners.count == before || (job->measured && !candidates_winner(&job->candidates)))
        *APPEND(results->unsolved.items, results->unsolved.count) =
            describe_unsolved(&run->search, job);
    else if (!job->measured)
        strings_add(&results->finished_before, job->problem);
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
    current_results(run)->left = left;
}

static bool work_through(Run *run, Error *error) {
    Store *store = run->search.store;
    Task *tasks = queue_tasks(&run->queue, &run->search.runner.setup.device);
    run->settled = allocate(run->queue.count, sizeof *run->settled);
    run->reported = 0;
    Agenda agenda = {tasks, run->queue.count, false, run->deadline, tally_job, run};
    bool ok = pipeline_run(&run->search, &agenda, error);
    if (ok || error->status == EXIT_STOPPED)
        say_what_is_left(run, ok ? "left" : "not reached");
    const KindResults *results = current_results(run);
    ok = ok && store_adoptions(store, &results->finished_before, error) &&
         (results->left || store_finish_run(store, error));
    free(run->settled);
    free(tasks);
    return ok;
}

static bool nominate(const Run *run, Nominees *nominees, Error *error) {
    const char **problems = (const char **)allocate(run->queue.count, sizeof *problems);
    for (size_t i = 0; i < run->queue.count; i++)
        problems[i] = run->queue.items[i].problem->text;
    bool ok = true;
    for (size_t i = 0; ok && i < run->search.provider_count; i++)
        ok = nominees_find(nominees, run->search.store, run->search.providers[i], problems,
                           run->queue.count, error);
    if (nominees->count)
        note("gfxtune: timing each expert layer's best configurations on both of its products");
    free((void *)problems);
    return ok;
}

// An instance may prove erratic after it has won other problems, and others may be nominated. They
// need new finals, which take a run of their own, since a run stores each problem once.
static bool tune_on_kind(Run *run, size_t kind, Error *error) {
    Search *search = &run->search;
    KindResults *results = APPEND(run->results, run->result_count);
    Nominees nominees = {0};
    size_t skipped = 0;
    bool ok = true;
    for (bool again = true, first = true; ok && again; first = false) {
        free_results(results);
        const char *run_id = first && run->run_id[0] ? run->run_id : NULL;
        ok = search_on_devices(search, kind, &run->kinds, error) &&
             search_record_in(search, database_path(), run_id, error) &&
             store_workloads(search->store, &run->workloads, error);
        if (ok && !run->run_id[0])
            COPY_STRING(run->run_id, store_run_id(search->store));
        if (!first)
            search->settings.retune = RETUNE_NOTHING;
        size_t erratic_before = erratic_list_count(search->erratic);
        search->nominees = &nominees;
        ok = ok && work_through(run, error);
        nominees_free(&nominees);
        ok = ok && (!first || results->left || nominate(run, &nominees, error));
        again = nominees.count || (erratic_list_count(search->erratic) > erratic_before &&
                                   erratic_list_has_any(search->erratic, &results->winners));
        skipped = first ? results->finished_before.count : skipped;
        search_close(search);
    }
    nominees_free(&nominees);
    results->skipped = skipped;
    return ok;
}

static void print_winners(const Run *run) {
    Table *table = output_table(run->kinds > 1 ? "device_name problem" : "problem");
    table_columns(table, "provider instance time_us tflops gbps default_time_us speedup");
    for (size_t kind = 0; kind < run->result_count; kind++) {
        const Winners *winners = &run->results[kind].winners;
        for (size_t i = 0; i < winners->count; i++) {
            winner_cells(&winners->items[i], table);
            table_end_row(table);
        }
    }
    table_end(table);
    fflush(stdout);
}

static bool summarise(const Run *run, Error *error) {
    size_t total = run->queue.count * run->kinds, skipped = 0, left = 0, unsolved = 0;
    for (size_t kind = 0; kind < run->result_count; kind++) {
        skipped += run->results[kind].skipped;
        left += run->results[kind].left;
    }
    if (skipped)
        note("gfxtune: skipped %zu of %zu problems, which were already finished", skipped, total);
    print_winners(run);
    for (size_t kind = 0; kind < run->result_count; kind++)
        for (size_t i = 0; i < run->results[kind].unsolved.count; i++, unsolved++)
            note("no verified instance: %s", run->results[kind].unsolved.items[i]);
    if (left)
        return fail(error, EXIT_STOPPED, "the budget is spent; the same command resumes%s",
                    resumes_without_repeating() ? "" : ", but --retune needs a --tag for that");
    return unsolved == 0 ||
           fail(error, EXIT_FOUND,
                "%zu of %zu problems have no verified instance; the `results` view has the reasons",
                unsolved, total);
}

static bool tune_on_each_kind(Run *run, Error *error) {
    for (size_t kind = 0; kind < run->kinds; kind++)
        if (!tune_on_kind(run, kind, error))
            return false;
    return summarise(run, error);
}

// The compiler only tells what is in the cache already, so we can do without it.
static bool open_without_card(Search *search, Error *error) {
    if (search_from_options(search, given.arch, WORKER_BUILDS, error))
        return true;
    if (error->status != EXIT_MACHINE)
        return false;
    search_close(search);
    return search_from_options(search, given.arch, WORKER_LISTS, error);
}

static bool dry_run(const ProblemQueue *queue, Error *error) {
    Estimate estimate = {
        output_table("problem count instances to_run to_compile estimate_s device_name")};
    bool ok = true;
    for (size_t kind = 0, kinds = 1; ok && kind < kinds; kind++) {
        Search search;
        ok = (given.arch ? open_without_card(&search, error)
                         : search_on_devices(&search, kind, &kinds, error) &&
                               search_look_in(&search, database_path(), error)) &&
             estimate_run(&search, queue, &estimate, error);
        search_close(&search);
    }
    (ok ? table_end : table_discard)(estimate.table);
    fflush(stdout);
    char *time = duration_text(estimate.seconds);
    if (ok)
        note("gfxtune: %zu of %zu problems to tune, %zu instances to run and %zu to compile; a "
             "rough estimate is %s%s",
             estimate.to_tune, estimate.problems, estimate.to_run, estimate.to_compile, time,
             given.arch ? ", for a first run on one device without vendors' libraries" : "");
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
    if (given.arch && !given.dry)
        return fail(error, EXIT_USAGE, "--arch needs --dry-run: a real run uses the devices here");
    Run run = {.kinds = 1};
    bool ok = fill_queue(&run, operands, error);
    if (ok && given.list)
        for (size_t i = 0; i < run.queue.count; i++)
            puts(run.queue.items[i].problem->text);
    else if (ok)
        ok = given.dry ? dry_run(&run.queue, error) : tune_on_each_kind(&run, error);
    free(run.queue.items);
    workloads_free(&run.workloads);
    for (size_t kind = 0; kind < run.result_count; kind++)
        free_results(&run.results[kind]);
    free(run.results);
    return ok;
}

const Command run_command = {"run",
                             "FILE...",
                             "tune every problem in the files",
                             OPERANDS_REQUIRED,
                             {options, database_options, device_options, instance_options,
                              tuning_options, workload_options, table_options},
                             tune};
