#include "search/queue.h"

#include "backend/devices.h"
#include "base/memory.h"
#include "ops/dtype.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// About what a GPU computes while it moves a byte. A power of two rounds alike on every machine.
static const double flops_per_byte = 128;
// Every problem has costs that its size does not change; they are taken as this share of the mean.
static const double fixed_share = 0.25;

static int compare_addresses(const void *left, const void *right) {
    return (left > right) - (left < right);
}

static void keep(void *problem) {
    (void)problem;
}

static bool add_problem(ProblemQueue *queue, const WorkloadProblem *listed, size_t position,
                        Error *error) {
    Problem problem;
    if (!problem_parse(&problem, listed->text, error))
        return false;
    int element_bytes = dtype_info((int)problem_integer(&problem, "dtype"))->bytes;
    *APPEND(queue->items, queue->count) = (QueuedProblem){
        listed, problem_flops(&problem), problem_bytes(&problem), element_bytes, position};
    return true;
}

bool queue_select(ProblemQueue *queue, const Workloads *workloads, const Strings *globs,
                  Error *error) {
    void *named = NULL;
    for (size_t i = 0; globs->count && i < workloads->record_count; i++)
        if (strings_match_glob(globs, workloads->records[i]->name))
            tsearch(workloads->records[i]->problem, &named, compare_addresses);
    bool ok = true;
    for (size_t i = 0; ok && i < workloads->problem_count; i++) {
        const WorkloadProblem *problem = workloads->problems[i];
        if (!globs->count || strings_match_glob(globs, problem->text) ||
            tfind(problem, &named, compare_addresses))
            ok = add_problem(queue, problem, i, error);
    }
    tdestroy(named, keep);
    return ok && (queue->count || !globs->count ||
                  fail(error, EXIT_USAGE,
                       "--only matches no problem's name or text; `gfxtune problems` lists them"));
}

static double work_of(const QueuedProblem *queued) {
    return queued->flops + flops_per_byte * queued->bytes;
}

static int descending(double a, double b) {
    return (a < b) - (a > b);
}

static int compare_work(const void *left, const void *right) {
    const QueuedProblem *a = left, *b = right;
    int order = descending(work_of(a), work_of(b));
    return order ? order : strcmp(a->problem->text, b->problem->text);
}

static int compare_positions(const void *left, const void *right) {
    const QueuedProblem *a = left, *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

static void sort(ProblemQueue *queue, int (*compare)(const void *, const void *)) {
    if (queue->count)
        qsort(queue->items, queue->count, sizeof(QueuedProblem), compare);
}

// The costliest first, each to the shard that has least so far.
void queue_keep_shard(ProblemQueue *queue, size_t shard, size_t shards) {
    sort(queue, compare_work);
    double total = 0;
    for (size_t i = 0; i < queue->count; i++)
        total += work_of(&queue->items[i]);
    size_t used = shards < queue->count ? shards : queue->count, kept = 0;
    double *loads = allocate(used, sizeof *loads);
    for (size_t i = 0; i < queue->count; i++) {
        size_t lightest = 0;
        for (size_t j = 1; j < used; j++)
            if (loads[j] < loads[lightest])
                lightest = j;
        loads[lightest] += work_of(&queue->items[i]) + fixed_share * total / (double)queue->count;
        if (lightest == shard)
            queue->items[kept++] = queue->items[i];
    }
    free(loads);
    queue->count = kept;
    sort(queue, compare_positions);
}

double queued_importance(const QueuedProblem *queued) {
    return (double)queued->problem->count * fmax(queued->flops, queued->bytes);
}

static int compare_importance(const void *left, const void *right) {
    int order = descending(queued_importance(left), queued_importance(right));
    return order ? order : compare_positions(left, right);
}

void queue_sort_by_importance(ProblemQueue *queue) {
    sort(queue, compare_importance);
}

// What one compute unit does in a second with a middling instance, and the overhead of one launch.
typedef struct {
    double narrow_flops, wide_flops, reference_flops, bytes, turn_seconds;
} TypicalSpeed;

static const TypicalSpeed *speed_of(const Device *device) {
    static const TypicalSpeed gpu = {2e12, 2.5e11, 1e11, 1.5e10, 3e-4},
                              cpu = {3e10, 3e10, 5e9, 5e9, 5e-3};
    return device_is_cpu(device) ? &cpu : &gpu;
}

static double guess_launch_seconds(const QueuedProblem *queued, const Device *device) {
    const TypicalSpeed *speed = speed_of(device);
    double flops = queued->element_bytes <= 2 ? speed->narrow_flops : speed->wide_flops;
    return fmax(queued->flops / flops, queued->bytes / speed->bytes) / device->cu_count;
}

static double fixed_seconds(const QueuedProblem *queued, const Device *device) {
    enum { TURNS_IN_A_FINAL = 20 };
    const TypicalSpeed *speed = speed_of(device);
    return 2 * queued->flops / speed->reference_flops / device->cu_count +
           TURNS_IN_A_FINAL * (guess_launch_seconds(queued, device) + speed->turn_seconds);
}

static double typical_seconds(const QueuedProblem *queued, const Device *device) {
    int turns = device_is_cpu(device) ? 30 : 400;
    return fixed_seconds(queued, device) +
           turns * (guess_launch_seconds(queued, device) + speed_of(device)->turn_seconds);
}

Task *queue_tasks(const ProblemQueue *queue, const Device *device) {
    Task *tasks = allocate(queue->count, sizeof *tasks);
    for (size_t i = 0; i < queue->count; i++)
        tasks[i] = (Task){queue->items[i].problem->text, typical_seconds(&queue->items[i], device)};
    return tasks;
}

double queued_seconds(const QueuedProblem *queued, const Device *device, const Job *job,
                      const SearchSettings *settings) {
    double turns = settings->full ? 2 + MOST_SAMPLES : 3, seconds = 0;
    FOR_EACH_CANDIDATE (candidate, &job->candidates) {
        if (!candidate_is_live(candidate))
            continue;
        const PastResult *past = candidate->past;
        double launch = past && past->status == STATUS_OK ? 1e-6 * past->time_us
                                                          : guess_launch_seconds(queued, device);
        seconds += turns * (launch + speed_of(device)->turn_seconds);
    }
    double warming = search_warms(settings, device) ? likely_warming_seconds(queued->flops) : 0;
    return seconds > 0 ? seconds + fixed_seconds(queued, device) + warming : 0;
}
