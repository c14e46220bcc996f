// Each text is kept once, so problems, records and steps are told apart by their texts' addresses.
#include "workload/workload_source.h"

#include <search.h>

static int compare_texts(const void *left, const void *right) {
    return strcmp(left, right);
}

static int compare_problems(const void *left, const void *right) {
    return memcmp(left, right, offsetof(WorkloadProblem, count));
}

static int compare_records(const void *left, const void *right) {
    return memcmp(left, right, offsetof(WorkloadRecord, count));
}

static int compare_steps(const void *left, const void *right) {
    return memcmp(left, right, offsetof(WorkloadStep, layers));
}

void *intern(void **index, const void *key, size_t size, comparison_fn_t compare, bool *is_new) {
    void **found = (void **)tsearch(key, index, compare);
    if (!found)
        abort();
    if ((*is_new = *found == key))
        *found = memcpy(allocate(1, size), key, size);
    return *found;
}

const char *workloads_keep(Workloads *workloads, const char *text) {
    return intern(&workloads->text_index, text, strlen(text) + 1, compare_texts, &(bool){0});
}

WorkloadRecord *workloads_add(Workloads *workloads, WorkloadRecord key, const Problem *problem) {
    ScopedString text = problem_text(problem);
    WorkloadProblem wanted = {workloads_keep(workloads, text)};
    bool is_new = false;
    key.problem =
        intern(&workloads->problem_index, &wanted, sizeof wanted, compare_problems, &is_new);
    if (is_new)
        *APPEND(workloads->problems, workloads->problem_count) = key.problem;
    key.workload = workloads_keep(workloads, key.workload);
    key.name = workloads_keep(workloads, key.name);
    key.origin = workloads_keep(workloads, key.origin);
    if (!key.problem->name && key.name[0])
        key.problem->name = key.name;
    WorkloadRecord *record =
        intern(&workloads->record_index, &key, sizeof key, compare_records, &is_new);
    return is_new ? *APPEND(workloads->records, workloads->record_count) = record : record;
}

WorkloadStep *workloads_add_step(Workloads *workloads, WorkloadStep key) {
    key.workload = workloads_keep(workloads, key.workload);
    key.model = workloads_keep(workloads, key.model);
    key.variant = workloads_keep(workloads, key.variant);
    bool is_new = false;
    WorkloadStep *step = intern(&workloads->step_index, &key, sizeof key, compare_steps, &is_new);
    return is_new ? *APPEND(workloads->steps, workloads->step_count) = step : NULL;
}

void workloads_free(Workloads *workloads) {
    for (size_t i = 0; i < workloads->step_count; i++)
        free(workloads->steps[i]->layers);
    tdestroy(workloads->step_index, free);
    tdestroy(workloads->record_index, free);
    tdestroy(workloads->problem_index, free);
    tdestroy(workloads->text_index, free);
    free((void *)workloads->steps);
    free((void *)workloads->records);
    free((void *)workloads->problems);
    strings_free(&workloads->models);
    *workloads = (Workloads){0};
}
