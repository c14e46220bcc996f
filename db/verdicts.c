#include "db/verdicts.h"

#include "base/memory.h"
#include "db/sql.h"

#include <stdlib.h>

bool store_erratic_instances(Store *store, ErraticInstance **items, size_t *count, Error *error) {
    sqlite3_stmt *query =
        sql_query(store,
                  "SELECT i.provider, i.name, x.text, min(p.text) FROM erratic e"
                  " JOIN instances i ON i.id = e.instance_id"
                  " JOIN texts x ON x.id = e.fingerprint_id JOIN problems p ON p.id = e.problem_id"
                  " WHERE e.device_id = ? GROUP BY 1, 2, 3 ORDER BY 1, 2, 3",
                  "i", store->device);
    while (sql_step(store, query))
        *APPEND(*items, *count) =
            (ErraticInstance){column_string(query, 0), column_string(query, 1),
                              column_string(query, 2), column_string(query, 3)};
    return sql_finish(store, error);
}

void erratic_instances_free(ErraticInstance *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(items[i].provider);
        free(items[i].instance);
        free(items[i].fingerprint);
        free(items[i].problem);
    }
    free(items);
}

// A wrong result that the same code passed at a wider tolerance is not held against it.
static const char wrong_instances[] =
    "SELECT w.device_id, w.instance_id, w.fingerprint_id, count(DISTINCT p.id), min(p.text)"
    " FROM wrong_results w CROSS JOIN problems p ON p.id = w.problem_id"
    " WHERE NOT EXISTS (SELECT 1 FROM trials later CROSS JOIN measurements m"
    "     ON m.trial_id = later.id AND m.instance_id = w.instance_id"
    "     WHERE later.problem_id = p.id AND later.device_id = w.device_id AND m.status = 0"
    "     AND later.finished_at > w.finished_at AND m.fingerprint_id = w.fingerprint_id)"
    " GROUP BY 1, 2, 3";

bool store_wrong_elsewhere(Store *store, const Winners *winners, Strings *warnings, Error *error) {
    sqlite3_stmt *query = sql_query(store, wrong_instances, "");
    while (sql_step(store, query)) {
        int64_t device = sqlite3_column_int64(query, 0), instance = sqlite3_column_int64(query, 1),
                fingerprint = sqlite3_column_int64(query, 2);
        const Winner *example = NULL;
        size_t wins = 0;
        for (const Winner *w = winners->items; w && w < winners->items + winners->count; w++) {
            if (w->device_id == device && w->instance_id == instance &&
                w->fingerprint_id == fingerprint) {
                example = w;
                wins++;
            }
        }
        if (example)
            *APPEND(warnings->items, warnings->count) =
                formatted("%s wins %zu problem%s on %s, but is wrong on %d, such as %s",
                          example->instance, wins, wins == 1 ? "" : "s", example->device_name,
                          sqlite3_column_int(query, 3), sqlite3_column_text(query, 4));
    }
    return sql_finish(store, error);
}
