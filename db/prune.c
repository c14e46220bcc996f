// Removes history that nothing depends on, and problems that no workload lists. Each kind puts its
// trials in the table `old` and deletes their measurements; the rest is cleared away together.
#include "db/upkeep.h"

#include "db/sql.h"

#include <math.h>

// The trials before the oldest final that is kept. If there are fewer finals than that, it is the
// oldest one; with none, a problem keeps only its instances' latest results.
static const char find_old_trials[] =
    "INSERT INTO old SELECT id FROM trials t"
    " WHERE finished_at < ?2"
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

static const char find_unlisted[] =
    "INSERT INTO unlisted SELECT id FROM problems p"
    " WHERE id NOT IN (SELECT problem_id FROM workload_records)"
    " AND NOT EXISTS (SELECT 1 FROM trials WHERE problem_id = p.id AND finished_at >= ?)";

// Their `wrong` results stay, as they keep exports from using those instances on other shapes.
static const char remove_unlisted[] =
    "INSERT OR IGNORE INTO old SELECT id FROM trials WHERE problem_id IN unlisted;"
    "DELETE FROM step_log WHERE id IN ("
    "  SELECT step_id FROM step_records WHERE problem_id IN unlisted);"
    "DELETE FROM measurements WHERE status <> 1 AND trial_id IN ("
    "  SELECT id FROM trials WHERE problem_id IN unlisted)";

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
    "DELETE FROM step_records WHERE step_id NOT IN (SELECT id FROM step_log);"
    "DELETE FROM unlisted WHERE id IN (SELECT problem_id FROM trials"
    "  UNION SELECT problem_id FROM erratic);"
    "DELETE FROM problem_fields WHERE problem_id IN unlisted;"
    "DELETE FROM problems WHERE id IN unlisted;"
    "DROP TABLE emptied; DROP TABLE old; DROP TABLE unlisted;";

static int64_t changed_rows(Store *store, const char *script) {
    sql_script(store, script);
    return sql_value(store, "SELECT changes()", "");
}

bool store_prune(Store *store, const Pruning *pruning, Pruned *pruned, Error *error) {
    *pruned = (Pruned){0};
    // With no age to spare, results from a clock that is ahead are not spared either.
    double before = pruning->keep.seconds > 0
                        ? (double)microseconds_now() - 1e6 * pruning->keep.seconds
                        : INFINITY;
    sql_begin(store);
    sql_script(store, "CREATE TEMP TABLE old (id INTEGER PRIMARY KEY);"
                      "CREATE TEMP TABLE unlisted (id INTEGER PRIMARY KEY)");
    for (size_t i = 0; i < pruning->dropped_workloads.count; i++)
        store_drop_workload(store, pruning->dropped_workloads.items[i]);
    if (pruning->removes_history) {
        sql_run(store, find_old_trials, "id", pruning->keep.finals, before);
        pruned->results += changed_rows(store, remove_superseded);
    }
    if (pruning->removes_unlisted) {
        sql_run(store, find_unlisted, "d", before);
        pruned->problems = sql_value(store,
                                     "SELECT count(DISTINCT problem_id) FROM trials t"
                                     " WHERE problem_id IN unlisted AND EXISTS (SELECT 1"
                                     " FROM measurements WHERE trial_id = t.id AND status <> 1)",
                                     "");
        pruned->results += changed_rows(store, remove_unlisted);
    }
    sql_script(store, pruning->dry ? "ROLLBACK" : remove_leftovers);
    if (!pruning->dry && pruning->removes_unlisted)
        store_refill_fields(store);
    if (!sql_finish(store, error))
        return false;
    if (!pruning->dry && pruned->results)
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
