#include "db/finals.h"

#include "base/memory.h"
#include "db/sql.h"

#include <stdlib.h>
#include <string.h>

static const char finals_query[] =
    "SELECT d.id, p.id, d.cu_count, d.arch,"
    "       '--arch ' || d.arch || ' --cus ' || d.cu_count || ' --card ' || quote(d.name), p.text,"
    "       s.provider, s.instance, m.time_us, m.spread, m.samples, s.is_default,"
    "       m.workspace_bytes, d.name"
    " FROM devices d CROSS JOIN problems p CROSS JOIN standings s ON s.trial_id = ("
    "     SELECT t.id FROM trials t CROSS JOIN run_log l ON l.id = t.run"
    "     WHERE t.problem_id = p.id AND t.device_id = d.id AND t.ranked"
    "     AND (?5 IS NULL OR l.tag = ?5) ORDER BY t.finished_at DESC, l.run_id DESC LIMIT 1)"
    " CROSS JOIN measurements m ON m.trial_id = s.trial_id AND m.instance_id = s.instance_id"
    " WHERE p.op = ?6";

// For ?1, a device, and ?2, a provider.
#define CURRENT_VERSION                                                                            \
    "(SELECT version FROM run_libraries WHERE device_id = ?1 AND provider = ?2"                    \
    " ORDER BY seen_at DESC, version DESC LIMIT 1)"

static Final *final_for_row(sqlite3_stmt *query, Finals *finals) {
    int64_t device_id = sqlite3_column_int64(query, 0), problem_id = sqlite3_column_int64(query, 1);
    Final *last = finals->count ? &finals->items[finals->count - 1] : NULL;
    if (last && last->device_id == device_id && last->problem_id == problem_id)
        return last;
    Final *added = APPEND(finals->items, finals->count);
    *added = (Final){.device_id = device_id,
                     .problem_id = problem_id,
                     .cu_count = sqlite3_column_int64(query, 2),
                     .arch = column_string(query, 3),
                     .device_name = column_string(query, 13),
                     .device_flags = column_string(query, 4),
                     .problem = column_string(query, 5)};
    return added;
}

static void add_origins(Store *store, const char *workload, Final *final) {
    sqlite3_stmt *query =
        sql_query(store,
                  "SELECT DISTINCT r.origin FROM workload_log w CROSS JOIN workload_records r"
                  " ON r.workload = w.workload AND r.problem_id = ?1"
                  " WHERE r.origin <> '' AND (?2 IS NULL OR w.workload = ?2) ORDER BY r.origin",
                  "is", final->problem_id, workload);
    while (sql_step(store, query))
        *APPEND(final->origins.items, final->origins.count) = column_string(query, 0);
}

bool store_finals(Store *store, const Selection *selection, const char *op, Finals *finals,
                  Error *error) {
    char *sql = formatted("%s AND %s AND %s ORDER BY d.arch, d.cu_count, d.name, p.text, s.place",
                          finals_query, device_filter, workload_filter);
    sqlite3_stmt *query =
        sql_query(store, sql, "sisssss", selection->arch, selection->cu_count, selection->card,
                  selection->device_name, selection->tag, op, selection->workload);
    free(sql);
    while (sql_step(store, query)) {
        Final *final = final_for_row(query, finals);
        *APPEND(final->finalists, final->finalist_count) =
            (Finalist){.provider = column_string(query, 6),
                       .instance = column_string(query, 7),
                       .time_us = column_real(query, 8),
                       .spread = column_real(query, 9),
                       .samples = sqlite3_column_int(query, 10),
                       .is_default = sqlite3_column_int(query, 11),
                       .workspace_bytes = sqlite3_column_int64(query, 12)};
    }
    for (size_t i = 0; i < finals->count; i++)
        add_origins(store, selection->workload, &finals->items[i]);
    return sql_finish(store, error);
}

void final_free(Final *final) {
    for (size_t i = 0; i < final->finalist_count; i++) {
        free(final->finalists[i].provider);
        free(final->finalists[i].instance);
    }
    free(final->finalists);
    free(final->arch);
    free(final->device_name);
    free(final->device_flags);
    free(final->problem);
    strings_free(&final->origins);
}

bool store_library_version(Store *store, int64_t device_id, const char *provider, char **version,
                           Error *error) {
    sqlite3_stmt *query =
        sql_query(store, "SELECT trim(substr(" CURRENT_VERSION ", length(?2) + 1))", "is",
                  device_id, provider);
    *version = duplicate("");
    while (sql_step(store, query)) {
        free(*version);
        *version = column_string(query, 0);
    }
    return sql_finish(store, error);
}

bool store_library_lists(Store *store, int64_t device_id, const char *provider, const char *glob,
                         bool *lists, Error *error) {
    *lists = sql_value(store,
                       "SELECT EXISTS (SELECT 1 FROM run_libraries l"
                       " CROSS JOIN trials t ON t.run = l.run"
                       " CROSS JOIN measurements m ON m.trial_id = t.id"
                       " CROSS JOIN instances i ON i.id = m.instance_id"
                       " WHERE l.device_id = ?1 AND l.provider = ?2"
                       " AND l.version = " CURRENT_VERSION " AND i.name GLOB ?3)",
                       "iss", device_id, provider, glob);
    return sql_finish(store, error);
}

bool store_verdict(Store *store, const Final *final, const char *instance, Status *status,
                   Error *error) {
    char *provider = formatted("%.*s", (int)strcspn(instance, "."), instance);
    *status = (Status)sql_value(
        store,
        "SELECT coalesce((SELECT CASE WHEN EXISTS (SELECT 1 FROM erratic"
        "     WHERE device_id = ?1 AND instance_id = i.id"
        "     AND fingerprint_id = m.fingerprint_id) THEN 1 ELSE m.status END FROM instances i"
        " CROSS JOIN trials t ON t.problem_id = ?3 AND t.device_id = ?1"
        " CROSS JOIN measurements m ON m.trial_id = t.id AND m.instance_id = i.id"
        " CROSS JOIN run_libraries l ON l.run = t.run AND l.provider = ?2"
        " WHERE i.provider = ?2 AND i.name = ?4 AND l.version = " CURRENT_VERSION
        " ORDER BY t.finished_at DESC LIMIT 1), ?5)",
        "isisi", final->device_id, provider, final->problem_id, instance,
        (int64_t)STATUS_UNSUPPORTED);
    free(provider);
    return sql_finish(store, error);
}
