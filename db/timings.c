#include "db/timings.h"

#include "base/memory.h"
#include "db/sql.h"

#include <stdlib.h>

#define DEVICE "(SELECT id FROM devices WHERE arch = ?1 AND cu_count = ?2 AND name = ?3)"
#define DEVICE_OF(winner) (winner)->arch, (winner)->cu_count, (winner)->device_name

// Beside max(), SQLite takes a group's other columns from the row that has the maximum.
static const char timings_query[] =
    "SELECT m.instance_id, t.run, m.fingerprint_id,"
    "       CASE WHEN m.status = 0 AND EXISTS (SELECT 1 FROM erratic WHERE device_id = t.device_id"
    "           AND instance_id = m.instance_id AND fingerprint_id = m.fingerprint_id)"
    "       THEN 1 ELSE m.status END, m.time_us, m.workspace_bytes,"
    "       (SELECT place FROM finalists WHERE trial_id = final.id"
    "        AND instance_id = m.instance_id), r.load = own.load,"
    "       EXISTS (SELECT 1 FROM finalists WHERE trial_id = t.id AND instance_id = m.instance_id"
    "        AND place), max(t.finished_at)"
    " FROM run_log own CROSS JOIN trials final ON final.run = own.id"
    "     AND final.problem_id = (SELECT id FROM problems WHERE text = ?5)"
    " CROSS JOIN trials t ON t.problem_id = final.problem_id AND t.device_id = final.device_id"
    " CROSS JOIN run_log r ON r.id = t.run"
    " CROSS JOIN measurements m ON m.trial_id = t.id"
    " CROSS JOIN instances i ON i.id = m.instance_id"
    " WHERE own.run_id = ?4 AND own.device_id = " DEVICE " AND m.status <> 6"
    " AND (m.status <> 0 OR t.finished_at <= final.finished_at AND r.cache = own.cache)"
    " AND (?6 IS NULL OR instr(',' || ?6 || ',', ',' || i.provider || ','))"
    " AND NOT EXISTS (SELECT 1 FROM run_libraries l"
    "     WHERE l.run = t.run AND l.provider = i.provider AND l.version <> ("
    "         SELECT version FROM run_libraries WHERE device_id = l.device_id"
    "         AND provider = l.provider ORDER BY seen_at DESC, version DESC LIMIT 1))"
    " GROUP BY m.instance_id";

bool store_timings(Store *store, const Winner *winner, const char *providers, Timings *timings,
                   Error *error) {
    sqlite3_stmt *query = sql_query(store, timings_query, "sissss", DEVICE_OF(winner),
                                    winner->run_id, winner->problem, providers);
    while (sql_step(store, query))
        *APPEND(timings->items, timings->count) = (Timing){
            .instance = sqlite3_column_int64(query, 0),
            .run = sqlite3_column_int64(query, 1),
            .fingerprint = sqlite3_column_int64(query, 2),
            .status = (Status)sqlite3_column_int(query, 3),
            .time_us = column_real(query, 4),
            .workspace_bytes = sqlite3_column_int64(query, 5),
            .place = sqlite3_column_int(query, 6),
            .same_load = sqlite3_column_int(query, 7),
            .from_final = sqlite3_column_int(query, 8),
        };
    return sql_finish(store, error);
}

// Through the list of workloads, so that each is a seek.
bool store_count(Store *store, const char *problem, const char *workload, double *count,
                 Error *error) {
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT CASE count(*) WHEN 0 THEN 1 ELSE total(w.count) END"
                                    " FROM workload_log l CROSS JOIN workload_records w"
                                    " ON w.workload = l.workload"
                                    " AND w.problem_id = (SELECT id FROM problems WHERE text = ?1)"
                                    " WHERE ?2 IS NULL OR l.workload = ?2",
                                    "ss", problem, workload);
    while (sql_step(store, query))
        *count = column_real(query, 0);
    return sql_finish(store, error);
}

static const char instances_query[] =
    "SELECT id, provider, name, id IN ("
    "     SELECT m.instance_id FROM trials t CROSS JOIN measurements m ON m.trial_id = t.id"
    "     WHERE t.device_id = " DEVICE " AND m.status IN (1, 4, 5) AND NOT EXISTS ("
    "         SELECT 1 FROM trials later CROSS JOIN measurements again"
    "         ON again.trial_id = later.id AND again.instance_id = m.instance_id"
    "         WHERE later.problem_id = t.problem_id AND later.device_id = t.device_id"
    "         AND later.finished_at > t.finished_at AND again.status IN (0, 2)"
    "         AND NOT EXISTS (SELECT 1 FROM erratic WHERE device_id = later.device_id"
    "             AND instance_id = m.instance_id AND fingerprint_id = again.fingerprint_id)))"
    " FROM instances ORDER BY provider, name";

bool store_instances(Store *store, const Winner *winner, StoredInstance **instances, size_t *count,
                     Error *error) {
    sqlite3_stmt *query = sql_query(store, instances_query, "sis", DEVICE_OF(winner));
    while (sql_step(store, query))
        *APPEND(*instances, *count) =
            (StoredInstance){sqlite3_column_int64(query, 0), column_string(query, 1),
                             column_string(query, 2), sqlite3_column_int(query, 3)};
    return sql_finish(store, error);
}

bool store_conditions(Store *store, const Timing *timing, Strings *texts, Error *error) {
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT (SELECT text FROM texts WHERE id = ?), driver, cache"
                                    " FROM run_log WHERE id = ?",
                                    "ii", timing->fingerprint, timing->run);
    while (sql_step(store, query))
        for (int column = 0; column < 3; column++)
            *APPEND(texts->items, texts->count) = column_string(query, column);
    return sql_finish(store, error);
}

bool store_kernel_folders(Store *store, const Winner *winner, Strings *folders, Error *error) {
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT kernel_folders FROM run_log WHERE device_id = " DEVICE
                                    " AND kernel_folders IS NOT NULL"
                                    " GROUP BY 1 ORDER BY max(started_at) DESC, 1",
                                    "sis", DEVICE_OF(winner));
    while (sql_step(store, query))
        strings_add_split(folders, (const char *)sqlite3_column_text(query, 0), '\n');
    return sql_finish(store, error);
}

bool store_describe_run(Store *store, const Winner *winner, Strings *facts, Error *error) {
    sqlite3_stmt *query = sql_query(
        store,
        "SELECT run_id AS run, started_at AS started, tag, version AS gfxtune, driver,"
        " compiler, libraries, cache, load, nullif(tolerance, 1) AS tolerance FROM run_log"
        " WHERE run_id = ?4 AND device_id = " DEVICE,
        "siss", DEVICE_OF(winner), winner->run_id);
    while (sql_step(store, query)) {
        for (int column = 0; column < sqlite3_column_count(query); column++) {
            if (sqlite3_column_type(query, column) == SQLITE_NULL)
                continue;
            strings_add(facts, sqlite3_column_name(query, column));
            *APPEND(facts->items, facts->count) = column_string(query, column);
        }
    }
    return sql_finish(store, error);
}
