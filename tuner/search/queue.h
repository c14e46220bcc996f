// Which of a workload's problems a run takes, in what order, and what they are likely to cost.
#ifndef GFXTUNE_SEARCH_QUEUE_H
#define GFXTUNE_SEARCH_QUEUE_H

#include "search/dispatch.h"

typedef struct {
    const WorkloadProblem *problem;
    double flops, bytes;
    int element_bytes;
    size_t position; // in the workload
} QueuedProblem;

typedef struct {
    QueuedProblem *items;
    size_t count;
} ProblemQueue;

// The problems whose text, or one of whose records' names, matches a glob; with no globs, all.
bool queue_select(ProblemQueue *queue, const Workloads *workloads, const Strings *globs,
                  Error *error);
// Keeps one of `shards` parts of about equal cost. It depends only on the set of problems.
void queue_keep_shard(ProblemQueue *queue, size_t shard, size_t shards);
// What a model spends on the problem: its count times its work.
double queued_importance(const QueuedProblem *queued);
void queue_sort_by_importance(ProblemQueue *queue);

// A task for each problem, weighed by its likely time on the device. The caller frees them.
Task *queue_tasks(const ProblemQueue *queue, const Device *device);
// Roughly how long the device will take over the candidates that the job has chosen.
double queued_seconds(const QueuedProblem *queued, const Device *device, const Job *job,
                      const SearchSettings *settings);

#endif
