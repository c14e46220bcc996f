// Joins databases. Rows are matched by what they say, never by id, and nothing that is there is
// lost, so the order of merges and their repetition make no difference.
#include "db/upkeep.h"

#include "db/sql.h"

#include <stdlib.h>

static const char merge_names[] =
    "INSERT OR IGNORE INTO main.devices SELECT NULL, arch, cu_count, name FROM other.devices;"
    "INSERT INTO device_map SELECT o.id, m.id"
    "  FROM other.devices o JOIN main.devices m USING (arch, cu_count, name);"

    "INSERT OR IGNORE INTO main.problems SELECT NULL, op, text, flops, bytes FROM other.problems;"
    "INSERT INTO problem_map SELECT o.id, m.id FROM other.problems o JOIN main.problems m USING "
    "(text);"
    "INSERT OR IGNORE INTO main.problem_fields SELECT p.here, name, value"
    "  FROM other.problem_fields JOIN problem_map p ON p.there = problem_id;"

    "INSERT OR IGNORE INTO main.instances SELECT NULL, provider, name FROM other.instances;"
    "INSERT INTO instance_map SELECT o.id, m.id"
    "  FROM other.instances o JOIN main.instances m USING (provider, name);"
    "INSERT OR IGNORE INTO main.instance_parameters SELECT i.here, name, value"
    "  FROM other.instance_parameters JOIN instance_map i ON i.there = instance_id;"

    "INSERT OR IGNORE INTO main.texts SELECT NULL, text FROM other.texts;"
    "INSERT INTO text_map SELECT o.id, m.id FROM other.texts o JOIN main.texts m USING (text);";

// A copy may have been taken while its run went on.
static const char merge_runs[] =
    "INSERT INTO main.run_log SELECT NULL, run_id, d.here, tag, started_at, finished_at, host,"
    "    backend, driver, compiler, libraries, version, cache, seed, timeout_s, kernel_folders,"
    "    load, try, tolerance"
    "  FROM other.run_log JOIN device_map d ON d.there = device_id WHERE true"
    "  ON CONFLICT (run_id, device_id)"
    "  DO UPDATE SET finished_at = coalesce(finished_at, excluded.finished_at);"
    "INSERT INTO run_map SELECT o.id, m.id FROM other.run_log o"
    "  JOIN device_map d ON d.there = o.device_id"
    "  JOIN main.run_log m ON m.run_id = o.run_id AND m.device_id = d.here;"
    "INSERT OR IGNORE INTO main.run_libraries SELECT r.here, provider, version, d.here, seen_at"
    "  FROM other.run_libraries JOIN run_map r ON r.there = run"
    "  JOIN device_map d ON d.there = device_id;"
    "INSERT INTO main.run_ceilings SELECT r.here, name, d.here, rate"
    "  FROM other.run_ceilings JOIN run_map r ON r.there = run"
    "  JOIN device_map d ON d.there = device_id WHERE true"
    "  ON CONFLICT (run, name) DO UPDATE SET rate = max(rate, excluded.rate);";

// Either copy of a trial may have been pruned.
static const char merge_trials[] =
    "INSERT INTO main.trials SELECT NULL, r.here, d.here, p.here, finished_at, ranked, seconds,"
    "    control_us, control_spread, card, clock_mhz, memory_clock_mhz, temperature_c, throttling,"
    "    other_users"
    "  FROM other.trials CROSS JOIN run_map r ON r.there = run"
    "  CROSS JOIN device_map d ON d.there = device_id"
    "  CROSS JOIN problem_map p ON p.there = problem_id WHERE true"
    "  ON CONFLICT (run, problem_id) DO UPDATE SET ranked = 1 WHERE excluded.ranked > ranked;"
    "INSERT INTO trial_map SELECT o.id, m.id FROM other.trials o"
    "  CROSS JOIN run_map r ON r.there = o.run CROSS JOIN problem_map p ON p.there = o.problem_id"
    "  CROSS JOIN main.trials m ON m.run = r.here AND m.problem_id = p.here;"

    "INSERT OR IGNORE INTO main.measurements SELECT t.here, i.here, f.here, status,"
    "    (SELECT here FROM text_map WHERE there = detail_id),"
    "    time_us, spread, samples, max_error, workspace_bytes"
    "  FROM other.measurements CROSS JOIN trial_map t ON t.there = trial_id"
    "  CROSS JOIN instance_map i ON i.there = instance_id"
    "  CROSS JOIN text_map f ON f.there = fingerprint_id;"
    "INSERT OR IGNORE INTO main.finalists SELECT t.here, i.here, place, is_default"
    "  FROM other.finalists CROSS JOIN trial_map t ON t.there = trial_id"
    "  CROSS JOIN instance_map i ON i.there = instance_id;"
    "INSERT OR IGNORE INTO main.adoptions SELECT t.here, r.here"
    "  FROM other.adoptions CROSS JOIN trial_map t ON t.there = trial_id"
    "  CROSS JOIN run_map r ON r.there = run;";

// An `ok` in one file and a `wrong` in the other make an instance erratic too.
static const char merge_erratic[] =
    "INSERT OR IGNORE INTO main.erratic SELECT d.here, i.here, f.here, p.here FROM other.erratic"
    "  CROSS JOIN device_map d ON d.there = device_id"
    "  CROSS JOIN instance_map i ON i.there = instance_id"
    "  CROSS JOIN text_map f ON f.there = fingerprint_id"
    "  CROSS JOIN problem_map p ON p.there = problem_id;"
    "INSERT OR IGNORE INTO main.erratic SELECT * FROM main.contradictions;";

// Of a workload, and of a step, the newer description is taken whole.
static const char merge_workloads[] =
    "CREATE TEMP TABLE newer AS SELECT * FROM other.workload_log o WHERE NOT EXISTS ("
    "  SELECT 1 FROM main.workload_log m WHERE m.workload = o.workload"
    "  AND (m.recorded_at, m.run_id) >= (o.recorded_at, o.run_id));"
    "INSERT OR REPLACE INTO main.workload_log SELECT * FROM newer;"
    "DELETE FROM main.workload_records WHERE workload IN (SELECT workload FROM newer);"
    "INSERT INTO main.workload_records SELECT workload, name, p.here, origin, count"
    "  FROM other.workload_records CROSS JOIN problem_map p ON p.there = problem_id"
    "  WHERE workload IN (SELECT workload FROM newer);"
    "DROP TABLE newer;";

static const char merge_steps[] =
    "CREATE TEMP TABLE newer AS SELECT o.* FROM other.step_log o"
    "  LEFT JOIN main.step_log m USING (workload, model, variant, tokens, tp)"
    "  WHERE m.id IS NULL OR (m.recorded_at, m.run_id) < (o.recorded_at, o.run_id);"
    "INSERT INTO main.step_log SELECT NULL, workload, model, variant, tokens, tp, run_id,"
    "  recorded_at FROM newer WHERE true ON CONFLICT (workload, model, variant, tokens, tp)"
    "  DO UPDATE SET run_id = excluded.run_id, recorded_at = excluded.recorded_at;"
    "INSERT INTO step_map SELECT o.id, m.id"
    "  FROM newer o JOIN main.step_log m USING (workload, model, variant, tokens, tp);"
    "DELETE FROM main.step_records WHERE step_id IN (SELECT here FROM step_map);"
    "INSERT INTO main.step_records SELECT s.here, p.here, name, count FROM other.step_records"
    "  CROSS JOIN step_map s ON s.there = step_id CROSS JOIN problem_map p ON p.there = problem_id;"
    "DROP TABLE newer;";

static const char latest_time[] =
    "SELECT max(at) FROM (SELECT max(finished_at) AS at FROM other.trials"
    "  UNION ALL SELECT max(seen_at) FROM other.run_libraries"
    "  UNION ALL SELECT max(recorded_at) FROM other.workload_log)";

// Failures that an `ok` from the other file and another host replaces within a day: only the two
// hosts' clocks say which came first. Trials above ?1 have just been added. An erratic instance
// stays out whichever it was.
static const char doubtful_failures[] =
    "SELECT count(*) FROM main.trials t CROSS JOIN main.trials later"
    "  ON later.problem_id = t.problem_id AND later.device_id = t.device_id"
    "  AND later.finished_at BETWEEN t.finished_at AND t.finished_at + 86400e6"
    "  CROSS JOIN main.measurements failure ON failure.trial_id = t.id"
    "  CROSS JOIN main.measurements ok ON ok.trial_id = later.id"
    "  AND ok.instance_id = failure.instance_id"
    " WHERE (t.id > ?1) <> (later.id > ?1)"
    "  AND min(t.id, later.id) NOT IN (SELECT here FROM trial_map)"
    "  AND (SELECT host FROM main.run_log WHERE id = t.run) <>"
    "      (SELECT host FROM main.run_log WHERE id = later.run)"
    "  AND failure.status IN (1, 4, 5) AND ok.status = 0 AND NOT EXISTS ("
    "    SELECT 1 FROM main.erratic WHERE device_id = t.device_id"
    "    AND instance_id = ok.instance_id AND fingerprint_id = ok.fingerprint_id)";

// Each map has the id that a row has there, and the one that it has here.
static void for_each_map(Store *store, const char *verb, const char *columns) {
    static const char *const maps[] = {"device", "problem", "instance", "text",
                                       "run",    "trial",   "step",     NULL};
    for (const char *const *map = maps; *map; map++) {
        char *sql = formatted("%s temp.%s_map %s", verb, *map, columns);
        sql_script(store, sql);
        free(sql);
    }
}

static void merge_attached(Store *store, ClockDoubts *doubts) {
    sql_begin(store);
    int64_t last_trial = sql_value(store, "SELECT max(id) FROM main.trials", "");
    for_each_map(store, "CREATE TABLE", "(there INTEGER PRIMARY KEY, here INTEGER)");
    sql_script(store, merge_names);
    store_refill_fields(store);
    sql_script(store, merge_runs);
    sql_script(store, merge_trials);
    sql_script(store, merge_erratic);
    sql_script(store, merge_workloads);
    sql_script(store, merge_steps);
    doubts->seconds_ahead = (double)(sql_value(store, latest_time, "") - microseconds_now()) / 1e6;
    doubts->replaced_failures = sql_value(store, doubtful_failures, "i", last_trial);
    for_each_map(store, "DROP TABLE", "");
}

// The source is read through a temporary copy, which is of the current format and holds still.
bool store_merge(Store *store, const char *path, ClockDoubts *doubts, Error *error) {
    Store *source = store_open_as(path, STORE_INSPECT, error);
    if (!source)
        return false;
    sql_script(store, "ATTACH '' AS other");
    bool ok = sql_finish(store, error) && sql_copy(source, store->connection, "other", error);
    store_close(source);
    if (ok) {
        merge_attached(store, doubts);
        ok = sql_finish(store, error);
    }
    sqlite3_exec(store->connection, "DETACH other", NULL, NULL, NULL);
    return ok || fail_within(error, "merging %s", path);
}
