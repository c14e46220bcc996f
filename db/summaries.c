#include "db/summaries.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/quote.h"
#include "db/sql.h"

#include <math.h>
#include <stdlib.h>

// Every query can use these. `leaders` has each trial's winner among the chosen providers. The
// fifth parameter is the tag and the sixth the providers.
static const char selected[] =
    "WITH chosen AS ("
    "   SELECT t.*, d.arch, d.cu_count, d.name AS device_name, p.text AS problem, r.tag,"
    "          r.started_at, r.load, r.cache"
    "   FROM trials t JOIN devices d ON d.id = t.device_id JOIN problems p ON p.id = t.problem_id"
    "   JOIN run_log r ON r.id = t.run WHERE %s AND %s AND (?5 IS NULL OR r.tag = ?5)),"
    " providers AS (SELECT * FROM instances"
    "   WHERE ?6 IS NULL OR instr(',' || ?6 || ',', ',' || provider || ',')),"
    " leaders AS (SELECT t.id AS trial, i.name AS instance, m.time_us, m.spread FROM trials t"
    "   CROSS JOIN measurements m ON m.trial_id = t.id AND m.instance_id = ("
    "       SELECT instance_id FROM finalists WHERE trial_id = t.id AND place"
    "       AND +instance_id IN (SELECT id FROM providers) ORDER BY place LIMIT 1)"
    "   CROSS JOIN instances i ON i.id = +m.instance_id) %s";

#define DEVICE "arch, cu_count, device_name"

static const struct {
    const char *name, *sql;
} summaries[] = {
    {"records",
     "SELECT workload, group_concat(DISTINCT name) AS name, problem, total(count) AS count"
     " FROM workloads WHERE ?7 IS NULL OR workload = ?7"
     " GROUP BY workload, problem ORDER BY workload, problem"},
    {"layers",
     "SELECT s.id AS step, workload, model, variant, tokens, tp, nullif(name, '') AS name,"
     "     p.text AS problem, count"
     " FROM step_log s JOIN step_records ON step_id = s.id JOIN problems p ON p.id = problem_id"
     " WHERE ?7 IS NULL OR workload = ?7 ORDER BY workload, model, variant, tp, tokens, name, "
     "p.text"},
    {"ceilings", "SELECT * FROM ceilings"},
    {"instances",
     "SELECT id, family, i.name AS instance, group_concat(v.name || '=' || value, ' ') AS "
     "parameters"
     " FROM providers i JOIN instance_parameters v ON v.instance_id = i.id GROUP BY id"},
    // A night's problems, against the newest times of the same problems under the same conditions.
    {"nights",
     ", paced AS (SELECT *, first_value(time_us) OVER (PARTITION BY device_id, problem_id, load,"
     "     cache ORDER BY finished_at DESC) AS newest_us FROM chosen JOIN leaders ON trial = id),"
     " weights AS (SELECT workload, problem_id, count FROM workload_records"
     "     UNION ALL SELECT NULL, id, 1 FROM problems)"
     " SELECT " DEVICE ", workload, load, date(started_at) AS day, tag,"
     "     strftime('%m-%d %H:%M', min(started_at)) AS started, count(DISTINCT problem_id) AS "
     "problems,"
     "     total(count * time_us) / total(count * newest_us) AS ratio,"
     "     avg(control_us) AS control_us"
     " FROM paced JOIN weights USING (problem_id) GROUP BY device_id, workload, load, day, tag"
     " ORDER BY min(finished_at), " DEVICE ", workload"},
    // The last night is the newest run, with the others of its tag. Each of its finals is set
    // against the last one before that night under the same conditions, if there is one.
    {"changes",
     ", newest AS (SELECT device_id, load, tag, run, max(finished_at) FROM chosen WHERE ranked"
     "     GROUP BY device_id, load),"
     " night AS (SELECT r.id FROM newest n JOIN run_log r USING (device_id, load)"
     "     WHERE r.id = n.run OR r.tag = n.tag),"
     " finals AS (SELECT *, max(finished_at) FROM chosen WHERE ranked AND run IN night"
     "     GROUP BY device_id, problem_id, load)"
     " SELECT " DEVICE ", problem, load, tag, date(started_at) AS day,"
     "     new.instance, new.time_us, new.spread, old.instance AS earlier_instance,"
     "     old.time_us AS earlier_us, old.spread AS earlier_spread,"
     "     control_us / (SELECT control_us FROM trials WHERE id = old.trial) AS control_ratio"
     " FROM finals c CROSS JOIN leaders new ON new.trial = c.id"
     " CROSS JOIN leaders old ON old.trial = ("
     "     SELECT t.id FROM trials t CROSS JOIN run_log r ON r.id = t.run"
     "     WHERE t.problem_id = c.problem_id AND t.device_id = c.device_id AND t.ranked"
     "     AND t.finished_at < c.finished_at AND +t.run NOT IN night AND r.load = c.load"
     "     AND r.cache = c.cache ORDER BY t.finished_at DESC LIMIT 1)"
     " ORDER BY " DEVICE ", problem, load"},
    // An erratic instance's `ok` clears nothing.
    {"failures",
     "SELECT " DEVICE ", problem, provider, family, i.name AS instance, s.name AS status,"
     "     (SELECT text FROM texts WHERE id = m.detail_id) AS detail, max(c.finished_at) AS at"
     " FROM chosen c CROSS JOIN measurements m ON m.trial_id = c.id"
     " JOIN providers i ON i.id = m.instance_id JOIN statuses s ON s.id = m.status"
     " WHERE m.status NOT IN (0, 2) AND NOT EXISTS (SELECT 1 FROM trials later"
     "     CROSS JOIN measurements again ON again.trial_id = later.id"
     "     WHERE later.problem_id = c.problem_id AND later.device_id = c.device_id"
     "     AND later.finished_at > c.finished_at AND again.instance_id = m.instance_id"
     "     AND again.status IN (0, 2) AND NOT (m.status = 1 AND EXISTS (SELECT 1 FROM erratic"
     "         WHERE device_id = c.device_id AND instance_id = m.instance_id"
     "         AND fingerprint_id = again.fingerprint_id)))"
     " GROUP BY " DEVICE ", problem, provider, i.name"},
    {"tried", "SELECT DISTINCT " DEVICE ", problem FROM chosen ORDER BY 1, 2, 3, 4"},
    {"runs",
     "SELECT " DEVICE ", run_id, tag, started_at, host, driver, compiler, libraries, version,"
     "     load, try, tolerance"
     " FROM runs WHERE run_id IN (SELECT run_id FROM run_log WHERE id IN ("
     "     SELECT run FROM chosen)) ORDER BY started_at, run_id, " DEVICE},
};

static void add_row(Text *json, sqlite3_stmt *query) {
    for (int column = 0; column < sqlite3_column_count(query); column++) {
        text_printf(json, "%s\"%s\":", column ? "," : "{", sqlite3_column_name(query, column));
        if (sqlite3_column_type(query, column) == SQLITE_TEXT)
            quote_json(json, (const char *)sqlite3_column_text(query, column));
        else if (isfinite(column_real(query, column)))
            text_add_real(json, column_real(query, column));
        else
            text_add(json, "null");
    }
    text_add(json, "}");
}

bool store_summaries(Store *store, const Selection *selection, Text *json, Error *error) {
    for (size_t i = 0; i < COUNT_OF(summaries); i++) {
        char *sql = formatted(selected, device_filter, workload_filter, summaries[i].sql);
        sqlite3_stmt *query = sql_query(store, sql, "sisssss", selection->arch, selection->cu_count,
                                        selection->card, selection->device_name, selection->tag,
                                        selection->providers, selection->workload);
        free(sql);
        text_printf(json, "\"%s\":[", summaries[i].name);
        for (int row = 0; sql_step(store, query); row++) {
            text_add(json, row ? ",\n" : "\n");
            add_row(json, query);
        }
        text_add(json, "],\n");
    }
    return sql_finish(store, error);
}
