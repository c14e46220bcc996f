// What runs and exports ask of the database.
#include "base/memory.h"
#include "db/sql.h"

#include <stdlib.h>

// Beside max(), SQLite takes a group's other columns from the row that has the maximum. A `wrong`
// takes the place of a later result of the same code, unless that had a wider tolerance.
static const char history_query[] =
    "WITH ours AS (SELECT * FROM trials WHERE device_id = ?1 AND problem_id = ?2),"
    " latest AS (SELECT m.trial_id, m.instance_id, m.fingerprint_id, r.tolerance, "
    "max(t.finished_at)"
    "     FROM ours t CROSS JOIN run_log r ON r.id = t.run"
    "     CROSS JOIN measurements m ON m.trial_id = t.id GROUP BY m.instance_id)"
    " SELECT i.provider, i.name, x.text, m.status, m.time_us, f.place,"
    "        f.trial_id IS NOT NULL AND f.place IS NULL, r.tag, r.timeout_s, r.load, r.tolerance,"
    "        (SELECT text FROM texts WHERE id = m.detail_id)"
    " FROM latest l CROSS JOIN trials t ON t.id = coalesce(CASE WHEN l.instance_id IN ("
    "     SELECT instance_id FROM wrong_results WHERE device_id = ?1 AND problem_id = ?2) THEN ("
    "     SELECT w.trial_id FROM wrong_results w WHERE w.device_id = ?1 AND w.problem_id = ?2"
    "     AND w.instance_id = l.instance_id AND w.fingerprint_id = l.fingerprint_id"
    "     AND w.tolerance >= l.tolerance ORDER BY w.tolerance DESC, w.finished_at DESC LIMIT 1)"
    "     END, l.trial_id)"
    " CROSS JOIN measurements m ON m.trial_id = +t.id AND m.instance_id = l.instance_id"
    " CROSS JOIN run_log r ON r.id = t.run"
    " CROSS JOIN instances i ON i.id = m.instance_id CROSS JOIN texts x ON x.id = m.fingerprint_id"
    " LEFT JOIN finalists f ON f.instance_id = i.id AND f.trial_id ="
    "     (SELECT id FROM ours WHERE ranked ORDER BY finished_at DESC LIMIT 1)"
    " ORDER BY i.provider, i.name";

bool store_history(Store *store, const char *problem, History *history, Error *error) {
    int64_t id = sql_value(store, "SELECT id FROM problems WHERE text = ?", "s", problem);
    sqlite3_stmt *query = sql_query(store, history_query, "ii", store->device, id);
    while (sql_step(store, query))
        *APPEND(history->results, history->count) = (PastResult){
            .provider = column_string(query, 0),
            .instance = column_string(query, 1),
            .fingerprint = column_string(query, 2),
            .status = (Status)sqlite3_column_int(query, 3),
            .time_us = column_real(query, 4),
            .place = sqlite3_column_int(query, 5),
            .owed_final = sqlite3_column_int(query, 6),
            .tag = column_string(query, 7),
            .timeout_seconds = sqlite3_column_double(query, 8),
            .load = column_string(query, 9),
            .tolerance = column_real(query, 10),
            .detail = sqlite3_column_text(query, 11) ? column_string(query, 11) : NULL,
        };
    return sql_finish(store, error);
}

void history_free(History *history) {
    for (size_t i = 0; i < history->count; i++) {
        free(history->results[i].provider);
        free(history->results[i].instance);
        free(history->results[i].fingerprint);
        free(history->results[i].detail);
        free(history->results[i].tag);
        free(history->results[i].load);
    }
    free(history->results);
    *history = (History){0};
}

const char device_filter[] = "(?1 IS NULL OR d.arch = ?1) AND (?2 = 0 OR d.cu_count = ?2)"
                             " AND (?3 IS NULL OR d.name GLOB ?3)"
                             " AND (?4 IS NULL OR d.name = ?4)";

const char workload_filter[] =
    "(?7 IS NULL OR p.id IN (SELECT problem_id FROM workload_records WHERE workload = ?7))";

static const char winners_query[] =
    "SELECT r.run_id, d.arch, d.name, p.text, r.provider, r.instance, d.cu_count,"
    "       r.workspace_bytes, r.time_us, r.tflops, r.gbps, r.default_time_us, r.speedup,"
    "       (SELECT family FROM instances WHERE id = r.instance_id), own.load, own.cache,"
    "       own.tolerance, p.flops, p.bytes,"
    "       (SELECT floor_us FROM floors WHERE device_id = d.id AND problem_id = p.id),"
    "       d.id, r.instance_id, (SELECT fingerprint_id FROM measurements"
    "           WHERE trial_id = r.trial_id AND instance_id = r.instance_id)"
    " FROM devices d CROSS JOIN problems p CROSS JOIN rankings r ON r.trial_id = ("
    "     SELECT t.id FROM trials t CROSS JOIN run_log l ON l.id = t.run"
    "     WHERE t.problem_id = p.id AND t.device_id = d.id AND t.ranked"
    "     AND (?5 IS NULL OR l.tag = ?5) ORDER BY t.finished_at DESC, l.run_id DESC LIMIT 1)"
    " CROSS JOIN run_log own ON own.run_id = r.run_id AND own.device_id = d.id"
    " WHERE r.instance_id = ("
    "     SELECT instance_id FROM standings s WHERE s.trial_id = r.trial_id"
    "     AND (?6 IS NULL OR instr(',' || ?6 || ',', ',' || s.provider || ','))"
    "     ORDER BY s.place LIMIT 1)";

bool store_winners(Store *store, const Selection *selection, Winners *winners, Error *error) {
    // One problem is a seek, which SQLite would not make of "?8 IS NULL OR p.text = ?8".
    char *sql = formatted("%s AND %s AND %s AND %s ORDER BY d.arch, d.cu_count, d.name, p.text",
                          winners_query, device_filter, workload_filter,
                          selection->problem ? "p.text = ?8" : "?8 IS NULL");
    sqlite3_stmt *query = sql_query(store, sql, "sissssss", selection->arch, selection->cu_count,
                                    selection->card, selection->device_name, selection->tag,
                                    selection->providers, selection->workload, selection->problem);
    free(sql);
    while (sql_step(store, query))
        *APPEND(winners->items, winners->count) = (Winner){
            .run_id = column_string(query, 0),
            .arch = column_string(query, 1),
            .device_name = column_string(query, 2),
            .problem = column_string(query, 3),
            .provider = column_string(query, 4),
            .instance = column_string(query, 5),
            .cu_count = sqlite3_column_int64(query, 6),
            .workspace_bytes = sqlite3_column_int64(query, 7),
            .time_us = column_real(query, 8),
            .tflops = column_real(query, 9),
            .gbps = column_real(query, 10),
            .default_time_us = column_real(query, 11),
            .speedup = column_real(query, 12),
            .family = column_string(query, 13),
            .load = column_string(query, 14),
            .cache = column_string(query, 15),
            .tolerance = column_real(query, 16),
            .flops = column_real(query, 17),
            .bytes = column_real(query, 18),
            .floor_us = column_real(query, 19),
            .device_id = sqlite3_column_int64(query, 20),
            .instance_id = sqlite3_column_int64(query, 21),
            .fingerprint_id = sqlite3_column_int64(query, 22),
        };
    return sql_finish(store, error);
}

void winners_free(Winners *winners) {
    for (size_t i = 0; i < winners->count; i++) {
        Winner *winner = &winners->items[i];
        free(winner->run_id);
        free(winner->arch);
        free(winner->device_name);
        free(winner->problem);
        free(winner->provider);
        free(winner->instance);
        free(winner->family);
        free(winner->load);
        free(winner->cache);
    }
    free(winners->items);
    *winners = (Winners){0};
}

bool store_devices(Store *store, const Selection *selection, Strings *devices, Error *error) {
    char *sql =
        formatted("SELECT '--arch ' || arch || ' --cus ' || cu_count || ' --card ' || quote(name)"
                  " FROM devices d WHERE %s AND EXISTS ("
                  "     SELECT 1 FROM trials t JOIN run_log l ON l.id = t.run"
                  "     WHERE t.device_id = d.id AND ranked AND (?5 IS NULL OR l.tag = ?5))"
                  " ORDER BY arch, cu_count, name",
                  device_filter);
    sqlite3_stmt *query = sql_query(store, sql, "sisss", selection->arch, selection->cu_count,
                                    selection->card, selection->device_name, selection->tag);
    free(sql);
    while (sql_step(store, query))
        *APPEND(devices->items, devices->count) = column_string(query, 0);
    return sql_finish(store, error);
}
