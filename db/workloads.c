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
    return sql_finish(store, error);
}
