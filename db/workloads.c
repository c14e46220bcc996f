// What a run's workloads ask for: their records, and their models' steps.
#include "db/sql.h"

static void restart_workload(Store *store, const char *workload) {
    sql_run(store, "DELETE FROM workload_records WHERE workload = ?", "s", workload);
    sql_run(store,
            "INSERT OR REPLACE INTO workload_log"
            " SELECT ?1, ?2, max(?3, coalesce(max(recorded_at) + 1, 0))"
            " FROM workload_log WHERE workload = ?1",
            "ssi", workload, store->run_id, microseconds_now());
}

static void replace_step(Store *store, const WorkloadStep *step) {
    sql_run(
        store,
        "INSERT INTO step_log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (workload, model, variant, tokens, tp) DO UPDATE"
        " SET run_id = excluded.run_id, recorded_at = max(excluded.recorded_at, recorded_at + 1)",
        "sssiisi", step->workload, step->model, step->variant, step->tokens, step->tp,
        store->run_id, microseconds_now());
    int64_t id =
        sql_value(store,
                  "SELECT id FROM step_log"
                  " WHERE (workload, model, variant, tokens, tp) = (?, ?, ?, ?, ?)",
                  "sssii", step->workload, step->model, step->variant, step->tokens, step->tp);
    sql_run(store, "DELETE FROM step_records WHERE step_id = ?", "i", id);
    for (size_t i = 0; i < step->layer_count; i++) {
        const StepLayer *layer = &step->layers[i];
        sql_run(
            store,
            "INSERT INTO step_records VALUES (?, ?, ?, ?)"
            " ON CONFLICT (step_id, problem_id, name) DO UPDATE SET count = count + excluded.count",
            "iisi", id, store_problem_id(store, layer->problem->text), layer->name, layer->count);
    }
}

bool store_workloads(Store *store, const Workloads *workloads, Error *error) {
    Strings replaced = {0};
    sql_begin(store);
    for (size_t i = 0; i < workloads->record_count; i++) {
        const WorkloadRecord *record = workloads->records[i];
        if (!strings_contain(&replaced, record->workload)) {
            strings_add(&replaced, record->workload);
            restart_workload(store, record->workload);
        }
        sql_run(store, "INSERT INTO workload_records VALUES (?, ?, ?, ?, ?)", "ssisi",
                record->workload, record->name, store_problem_id(store, record->problem->text),
                record->origin, record->count);
    }
    strings_free(&replaced);
    for (size_t i = 0; i < workloads->step_count; i++)
        replace_step(store, workloads->steps[i]);
    return sql_finish(store, error);
}

// It stays in the log with no records, so that merging an older copy does not bring them back.
void store_drop_workload(Store *store, const char *workload) {
    if (!sql_value(store, "SELECT count(*) FROM workload_log WHERE workload = ?", "s", workload) &&
        !store->failed) {
        error_set(&store->failure, EXIT_USAGE, "%s has no workload '%s'", store->path, workload);
        store->failed = true;
    }
    restart_workload(store, workload);
    sql_run(store, "DELETE FROM step_log WHERE workload = ?", "s", workload);
}
