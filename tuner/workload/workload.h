// The distinct problems in a set of workload files, and the records that asked for them.
#ifndef GFXTUNE_WORKLOAD_WORKLOAD_H
#define GFXTUNE_WORKLOAD_WORKLOAD_H

#include "ops/problem.h"
#include "workload/settings.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { MOST_PROBLEMS = 300 }; // so that fuzzers reach the limit, and stay quick
#else
enum { MOST_PROBLEMS = 1000000 };
#endif

typedef struct {
    const char *text; // canonical
    int64_t count;
    const char *name; // of the first layer that has one, or NULL
} WorkloadProblem;

// Records that differ only in count are one record.
typedef struct {
    const char *workload, *name, *origin; // the last two may be empty
    WorkloadProblem *problem;
    int64_t count;
} WorkloadRecord;

typedef struct {
    const char *name;
    WorkloadProblem *problem;
    int64_t count;
} StepLayer;

// One forward pass of one model. `variant` has its other settings, as sorted "key=value" words.
typedef struct {
    const char *workload, *model, *variant;
    int64_t tokens, tp;
    StepLayer *layers;
    size_t layer_count;
} WorkloadStep;

// Starts zeroed. The lists are in order of first appearance.
typedef struct {
    WorkloadProblem **problems;
    size_t problem_count;
    WorkloadRecord **records;
    size_t record_count;
    WorkloadStep **steps;
    size_t step_count;
    Strings models; // "workload, name, file" on three lines, to tell models of one name apart
    void *text_index, *problem_index, *record_index, *step_index;
} Workloads;

// "-" is standard input. Each file that is not a sweep gets a summary on standard error.
bool workloads_read(Workloads *workloads, const Strings *paths, Settings *settings, Error *error);
// A copy that lasts as long as the workloads. Equal texts share one.
const char *workloads_keep(Workloads *workloads, const char *text);
// The record with the key's texts and this problem. One that is new has a count of 0.
WorkloadRecord *workloads_add(Workloads *workloads, WorkloadRecord key, const Problem *problem);
// NULL if that step is there already.
WorkloadStep *workloads_add_step(Workloads *workloads, WorkloadStep key);
void workloads_free(Workloads *workloads);

#endif
