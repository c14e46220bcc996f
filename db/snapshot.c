#include "db/snapshot.h"

#include "base/memory.h"
#include "db/sql.h"

#include <stdlib.h>
#include <string.h>

#define FAILING_STATUSES "(1, 3, 4, 5)"

int compare_devices(const Place *a, const Place *b) {
    int order = strcmp(a->arch, b->arch);
    order = order ? order : (a->cu_count > b->cu_count) - (a->cu_count < b->cu_count);
    return order ? order : strcmp(a->device_name, b->device_name);
}

int compare_places(const Place *a, const Place *b) {
    int order = compare_devices(a, b);
    return order ? order : strcmp(a->problem, b->problem);
}

bool store_knows_tag(Store *store, const char *tag, bool *known, Error *error) {
    *known = sql_value(store, "SELECT count(*) FROM run_log WHERE tag = ?", "s", tag) > 0;
    return sql_finish(store, error);
}

bool store_knows_run(Store *store, const char *run_id, bool *known, Error *error) {
    *known = sql_value(store, "SELECT count(*) FROM run_log WHERE run_id = ?", "s", run_id) > 0;
    return sql_finish(store, error);
}

// The trials that the chosen runs made, or found finished.
static const char scope[] =
    "WITH chosen AS (SELECT id FROM run_log"
    "                WHERE (?5 IS NULL OR tag = ?5) AND (?8 IS NULL OR run_id = ?8)),"
    " scope AS (SELECT id FROM trials WHERE run IN chosen"
    "           UNION SELECT trial_id FROM adoptions WHERE run IN chosen)";

// Under a tag or a run, finalists count as they did then, whatever has become of them since.
static const char leaders_query[] =
    "SELECT d.arch, d.name, p.text, d.cu_count, i.provider, i.name, x.text, r.cache, m.time_us,"
    "       m.spread, t.control_us, t.control_spread, m.samples, t.finished_at, r.load, e.place"
    " FROM devices d CROSS JOIN problems p CROSS JOIN trials t ON t.id = ("
    "     SELECT n.id FROM trials n CROSS JOIN run_log l ON l.id = n.run"
    "     WHERE n.problem_id = p.id AND n.device_id = d.id AND n.ranked AND +n.id IN scope"
    "     ORDER BY n.finished_at DESC, l.run_id DESC LIMIT 1)"
    " CROSS JOIN entries e ON e.trial_id = +t.id"
    " CROSS JOIN measurements m ON m.trial_id = e.trial_id AND m.instance_id = e.instance_id"
    " CROSS JOIN instances i ON i.id = m.instance_id CROSS JOIN texts x ON x.id = m.fingerprint_id"
    " CROSS JOIN run_log r ON r.id = t.run"
    " WHERE (?6 IS NULL OR instr(',' || ?6 || ',', ',' || e.provider || ','))"
    " AND e.place = (SELECT place FROM entries own WHERE own.trial_id = e.trial_id"
    "     AND own.provider = e.provider"
    "     AND (coalesce(?5, ?8) IS NOT NULL OR NOT (failed OR outdated)) ORDER BY place LIMIT 1)";

static const char failures_query[] =
    "SELECT d.arch, d.name, p.text, d.cu_count, i.provider, i.name,"
    "       (SELECT text FROM texts WHERE id = m.detail_id), m.status"
    " FROM trials t CROSS JOIN devices d ON d.id = t.device_id"
    " CROSS JOIN problems p ON p.id = t.problem_id CROSS JOIN measurements m ON m.trial_id = t.id"
    " CROSS JOIN instances i ON i.id = m.instance_id"
    " WHERE t.id IN scope AND m.status IN " FAILING_STATUSES
    " AND (?6 IS NULL OR instr(',' || ?6 || ',', ',' || i.provider || ',')) AND NOT EXISTS ("
    "     SELECT 1 FROM trials later"
    "     CROSS JOIN measurements again ON again.trial_id = later.id AND again.instance_id = i.id"
    "     WHERE later.problem_id = p.id AND later.device_id = d.id"
    "     AND later.finished_at > t.finished_at AND +later.id IN scope)";

static sqlite3_stmt *query_scope(Store *store, const char *body, const Selection *selection,
                                 const char *run_id) {
    char *sql = formatted("%s %s AND %s AND %s"
                          " ORDER BY d.arch, d.cu_count, d.name, p.text, i.provider, i.name",
                          scope, body, device_filter, workload_filter);
    sqlite3_stmt *query = sql_query(store, sql, "sissssss", selection->arch, selection->cu_count,
                                    selection->card, selection->device_name, selection->tag,
                                    selection->providers, selection->workload, run_id);
    free(sql);
    return query;
}

static Place read_place(sqlite3_stmt *query) {
    return (Place){column_string(query, 0), column_string(query, 1), column_string(query, 2),
                   sqlite3_column_int64(query, 3)};
}

static Standing read_standing(sqlite3_stmt *query) {
    return (Standing){
        .place = read_place(query),
        .provider = column_string(query, 4),
        .instance = column_string(query, 5),
        .fingerprint = column_string(query, 6),
        .cache = column_string(query, 7),
        .time_us = column_real(query, 8),
        .spread = column_real(query, 9),
        .control_us = column_real(query, 10),
        .control_spread = column_real(query, 11),
        .samples = sqlite3_column_int(query, 12),
        .finished_at = sqlite3_column_int64(query, 13),
        .load = column_string(query, 14),
    };
}

static void free_place(Place *place) {
    free(place->arch);
    free(place->device_name);
    free(place->problem);
}

static void free_standing(Standing *standing) {
    free_place(&standing->place);
    free(standing->provider);
    free(standing->instance);
    free(standing->fingerprint);
    free(standing->cache);
    free(standing->load);
}

// A final's winner is the leader with the first place.
static void read_leaders(Store *store, sqlite3_stmt *query, Snapshot *snapshot) {
    Standing *winner = NULL;
    int winning_place = 0;
    while (sql_step(store, query)) {
        Standing *leader = APPEND(snapshot->leaders, snapshot->leader_count);
        *leader = read_standing(query);
        int place = sqlite3_column_int(query, 15);
        if (!winner || compare_places(&winner->place, &leader->place) != 0)
            winner = APPEND(snapshot->standings, snapshot->standing_count);
        else if (place < winning_place)
            free_standing(winner);
        else
            continue;
        *winner = read_standing(query);
        winning_place = place;
    }
}

bool store_snapshot(Store *store, const Selection *selection, const char *run_id,
                    Snapshot *snapshot, Error *error) {
    sql_script(store, "BEGIN");
    read_leaders(store, query_scope(store, leaders_query, selection, run_id), snapshot);
    sqlite3_stmt *query = query_scope(store, failures_query, selection, run_id);
    while (sql_step(store, query))
        *APPEND(snapshot->failures, snapshot->failure_count) = (Failure){
            .place = read_place(query),
            .provider = column_string(query, 4),
            .instance = column_string(query, 5),
            .detail = column_string(query, 6),
            .status = (Status)sqlite3_column_int(query, 7),
        };
    return sql_finish(store, error);
}

void snapshot_free(Snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->standing_count; i++)
        free_standing(&snapshot->standings[i]);
    for (size_t i = 0; i < snapshot->leader_count; i++)
        free_standing(&snapshot->leaders[i]);
    for (size_t i = 0; i < snapshot->failure_count; i++) {
        Failure *failure = &snapshot->failures[i];
        free_place(&failure->place);
        free(failure->provider);
        free(failure->instance);
        free(failure->detail);
    }
    free(snapshot->standings);
    free(snapshot->leaders);
    free(snapshot->failures);
    *snapshot = (Snapshot){0};
}

bool store_had_failed(Store *store, const Failure *failure, int64_t until, bool *had_failed,
                      Error *error) {
    const Place *place = &failure->place;
    *had_failed = sql_value(
        store,
        "SELECT m.status IN " FAILING_STATUSES " FROM devices d CROSS JOIN problems p"
        " CROSS JOIN instances i CROSS JOIN trials t ON t.problem_id = p.id AND t.device_id = d.id"
        " CROSS JOIN measurements m ON m.trial_id = t.id AND m.instance_id = i.id"
        " WHERE d.arch = ? AND d.cu_count = ? AND d.name = ? AND p.text = ? AND i.provider = ?"
        " AND i.name = ? AND t.finished_at <= ? ORDER BY t.finished_at DESC LIMIT 1",
        "sissssi", place->arch, place->cu_count, place->device_name, place->problem,
        failure->provider, failure->instance, until);
    return sql_finish(store, error);
}
