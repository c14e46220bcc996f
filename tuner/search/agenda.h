// Which of a workload's problems a run takes, in what order, and what they are likely to cost.
#ifndef GFXTUNE_SEARCH_AGENDA_H
#define GFXTUNE_SEARCH_AGENDA_H

#include "search/job.h"

typedef struct {
    const WorkloadProblem *problem;
    double flops, bytes;
    int element_bytes;
    size_t position; // in the workload
} Entry;

typedef struct {
    Entry *items;
    size_t count;
} Entries;

// The problems whose text, or one of whose records' names, matches a glob; with no globs, all.
bool entries_select(Entries *entries, const Workloads *workloads, const Strings *globs,
                    Error *error);
// Keeps one of `shards` parts of about equal cost. It depends only on the set of problems.
void entries_keep_shard(Entries *entries, size_t shard, size_t shards);
// What a model spends on the problem: its count times its work.
double entry_importance(const Entry *entry);
void entries_sort_by_importance(Entries *entries);

// Rough seconds on the device, for a typical list of instances or for those that the job chose.
double entry_typical_seconds(const Entry *entry, const Device *device);
double entry_seconds(const Entry *entry, const Device *device, const Job *job, bool full);

#endif
