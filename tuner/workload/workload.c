#include "workload/workload.h"

#include "base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_problems(const void *left, const void *right) {
    return strcmp(((const WorkloadProblem *)left)->text, ((const WorkloadProblem *)right)->text);
}

static int compare_records(const void *left, const void *right) {
    const WorkloadRecord *a = left, *b = right;
    int order = (a->problem > b->problem) - (a->problem < b->problem);
    order = order ? order : strcmp(a->workload, b->workload);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->origin, b->origin);
}

static int compare_steps(const void *left, const void *right) {
    const WorkloadStep *a = left, *b = right;
    int order = (a->tokens > b->tokens) - (a->tokens < b->tokens);
    order = order ? order : (a->tp > b->tp) - (a->tp < b->tp);
    order = order ? order : strcmp(a->workload, b->workload);
    order = order ? order : strcmp(a->model, b->model);
    return order ? order : strcmp(a->variant, b->variant);
}

static void free_step(void *memory) {
    WorkloadStep *step = memory;
    for (size_t i = 0; i < step->layer_count; i++)
        free(step->layers[i].name);
    free(step->layers);
    free(step->workload);
    free(step->model);
    free(step->variant);
    free(step);
}

static void free_problem(void *memory) {
    free(((WorkloadProblem *)memory)->text);
    free(memory);
}

static void free_record(void *memory) {
    WorkloadRecord *record = memory;
    free(record->workload);
    free(record->name);
    free(record->origin);
    free(record);
}

// The entry of the index that equals `entry`, which is added if there is none.
static void *intern(void *entry, void **index, int (*compare)(const void *, const void *)) {
    void **found = (void **)tsearch(entry, index, compare);
    if (!found)
        abort();
    return *found;
}

WorkloadRecord *workloads_add(Workloads *workloads, const Problem *problem, const char *workload,
                              const char *name, const char *origin, int64_t count) {
    WorkloadProblem *new_problem = allocate(1, sizeof *new_problem);
    new_problem->text = problem_text(problem);
    WorkloadProblem *known = intern(new_problem, &workloads->problem_index, compare_problems);
    known->count += count;
    if (known == new_problem)
        *APPEND(workloads->problems, workloads->problem_count) = known;
    else
        free_problem(new_problem);

    WorkloadRecord *new_record = allocate(1, sizeof *new_record);
    *new_record =
        (WorkloadRecord){duplicate(workload), duplicate(name), duplicate(origin), known, 0};
    WorkloadRecord *record = intern(new_record, &workloads->record_index, compare_records);
    record->count += count;
    if (record == new_record)
        *APPEND(workloads->records, workloads->record_count) = record;
    else
        free_record(new_record);
    if (!known->name && name[0])
        known->name = record->name;
    return record;
}

WorkloadStep *workloads_add_step(Workloads *workloads, const WorkloadStep *step) {
    if (tfind(step, &workloads->step_index, compare_steps))
        return NULL;
    WorkloadStep *added = allocate(1, sizeof *added);
    *added = (WorkloadStep){duplicate(step->workload), duplicate(step->model),
                            duplicate(step->variant), step->tokens, step->tp};
    *APPEND(workloads->steps, workloads->step_count) = added;
    return intern(added, &workloads->step_index, compare_steps);
}

void workloads_free(Workloads *workloads) {
    tdestroy(workloads->step_index, free_step);
    free((void *)workloads->steps);
    strings_free(&workloads->models);
    tdestroy(workloads->record_index, free_record);
    tdestroy(workloads->problem_index, free_problem);
    free((void *)workloads->records);
    free((void *)workloads->problems);
    *workloads = (Workloads){0};
}
