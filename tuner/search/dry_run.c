#include "search/dry_run.h"

#include "base/process.h"

#include <stdlib.h>

static const double seconds_to_compile = 1;

typedef struct {
    const Search *search;
    const ProblemQueue *queue;
    Estimate *estimate;
} Estimating;

static bool estimate_job(void *context, size_t task, Job *job, Error *error) {
    (void)error;
    const Estimating *estimating = context;
    const Search *search = estimating->search;
    const QueuedProblem *queued = &estimating->queue->items[task];
    const Device *device = &search->runner.setup.device;
    size_t applicable = 0, to_run = 0, to_compile = job->order.first_asked;
    FOR_EACH_CANDIDATE (candidate, &job->candidates) {
        applicable += candidate->wanted && candidate->status == STATUS_OK;
        to_run += candidate_is_live(candidate);
    }
    double seconds = queued_seconds(queued, device, job, &search->settings);

    Estimate *estimate = estimating->estimate;
    Table *table = estimate->table;
    table_text(table, "device_name", device->name[0] ? device->name : device->arch);
    table_text(table, "problem", job->problem);
    table_integer(table, "count", queued->problem->count);
    table_integer(table, "instances", (int64_t)applicable);
    table_integer(table, "to_run", (int64_t)to_run);
    table_integer(table, "to_compile", (int64_t)to_compile);
    table_figure(table, "estimate_s", seconds);
    table_end_row(table);

    estimate->problems++;
    estimate->to_tune += job->has_work;
    estimate->to_run += to_run;
    estimate->to_compile += to_compile;
    estimate->seconds += seconds / (double)(1 + search->other_count) +
                         seconds_to_compile * (double)to_compile / core_count();
    return true;
}

bool estimate_run(Search *search, const ProblemQueue *queue, Estimate *estimate, Error *error) {
    Task *tasks = queue_tasks(queue, &search->runner.setup.device);
    Agenda agenda = {tasks, queue->count, .dry = true, .finished = estimate_job,
                     .context = &(Estimating){search, queue, estimate}};
    bool ok = pipeline_run(search, &agenda, error);
    free(tasks);
    return ok;
}
