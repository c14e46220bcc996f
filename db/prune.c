// Removes history that nothing depends on.
#include "db/upkeep.h"

#include "db/sql.h"

// The trials before the oldest final that is kept. If there are fewer finals than that, it is the
// oldest one; with none, a problem keeps only its instances' latest results.
static const char find_old_trials[] =
    "INSERT INTO old SELECT id FROM trials t"
    " WHERE finished_at < 1e6 * (86400 * (julianday('now') - 2440587.5) - ?2)"
    " AND finished_at < coalesce((SELECT min(finished_at) FROM ("
    "     SELECT finished_at FROM trials WHERE problem_id = t.problem_id"
    "     AND device_id = t.device_id AND ranked ORDER BY finished_at DESC LIMIT ?1)), 9e18)";

// A `wrong` holds until the code changes, so only another, or a result of other code, replaces it.
static const char remove_superseded[] =
    "DELETE FROM measurements WHERE trial_id IN (SELECT id FROM old) AND EXISTS ("
    "  SELECT 1 FROM trials own"
    "  CROSS JOIN trials later ON later.problem_id = own.problem_id"
    "    AND later.device_id = own.device_id AND later.finished_at > own.finished_at"
    "  CROSS JOIN measurements m ON m.trial_id = later.id"
    "    AND m.instance_id = measurements.instance_id"
    "  WHERE own.id = measurements.trial_id AND (measurements.status <> 1"
    "    OR m.fingerprint_id <> measurements.fingerprint_id OR m.status = 1"
    "    AND (SELECT tolerance FROM run_log WHERE id = later.run) >="
    "        (SELECT tolerance FROM run_log WHERE id = own.run)))";

// A run stays while it is the last to have seen a library, or holds a highest ceiling. One that has
// not finished may be going on now.
static const char remove_leftovers[] =
    "DELETE FROM finalists WHERE trial_id IN (SELECT id FROM old);"
    "DELETE FROM adoptions WHERE trial_id IN (SELECT id FROM old);"
    "UPDATE trials SET ranked = 0 WHERE id IN (SELECT id FROM old);"
    "CREATE TEMP TABLE emptied AS SELECT DISTINCT run FROM trials WHERE id IN (SELECT id FROM old);"
    "DELETE FROM trials WHERE id IN (SELECT id FROM old)"
    "  AND NOT EXISTS (SELECT 1 FROM measurements WHERE trial_id = trials.id);"
    "DELETE FROM run_log WHERE id IN (SELECT run FROM emptied) AND finished_at IS NOT NULL"
    "  AND id NOT IN (SELECT run FROM trials) AND id NOT IN (SELECT run FROM adoptions)"
    "  AND id NOT IN (SELECT run FROM run_libraries l WHERE seen_at = ("
    "    SELECT max(seen_at) FROM run_libraries"
    "    WHERE device_id = l.device_id AND provider = l.provider))"
    "  AND id NOT IN (SELECT run FROM run_ceilings c WHERE rate = ("
    "    SELECT max(rate) FROM run_ceilings WHERE device_id = c.device_id AND name = c.name));"
    "DELETE FROM run_ceilings WHERE run NOT IN (SELECT id FROM run_log);"
    "DELETE FROM run_libraries WHERE run NOT IN (SELECT id FROM run_log);"
    "DELETE FROM texts WHERE id NOT IN (SELECT fingerprint_id FROM measurements"
    "  UNION SELECT fingerprint_id FROM erratic"
    "  UNION SELECT detail_id FROM measurements WHERE detail_id IS NOT NULL);"
    "DROP TABLE emptied; DROP TABLE old;";

bool store_prune(Store *store, const Retention *keep, bool dry, int64_t *removed, Error *error) {
    sql_begin(store);
    sql_script(store, "CREATE TEMP TABLE old (id INTEGER PRIMARY KEY)");
    sql_run(store, find_old_trials, "id", keep->finals, keep->seconds);
    sql_script(store, remove_superseded);
    *removed = sql_value(store, "SELECT changes()", "");
    sql_script(store, dry ? "ROLLBACK" : remove_leftovers);
    if (!sql_finish(store, error))
        return false;
    if (!dry && *removed)
        sql_script(store, "VACUUM");
    return sql_finish(store, error) ||
           fail_within(error, "the history was removed, but the file was not made smaller");
}

bool store_census(Store *store, Census *census, Error *error) {
    census->runs = sql_value(store, "SELECT count(DISTINCT run_id) FROM run_log", "");
    census->problems = sql_value(store, "SELECT count(DISTINCT problem_id) FROM trials", "");
    census->results = sql_value(store, "SELECT count(*) FROM measurements", "");
    return sql_finish(store, error);
}
