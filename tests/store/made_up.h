// Runs and trials that are made up, for the store's tests.
#ifndef GFXTUNE_TESTS_STORE_MADE_UP_H
#define GFXTUNE_TESTS_STORE_MADE_UP_H

#include "tests/support/unit.h"

#include "base/memory.h"
#include "db/sql.h"

#include <math.h>
#include <stdlib.h>

static const Device made_up_card = {
    .backend = "hip", .arch = "gfx942", .name = "card", .cu_count = 304};

// `version` is that of the library `vendor`, or NULL when the run does not load it.
static inline bool begin_run(Store *store, const char *tag, const char *version, Error *error) {
    RunDescription run = {.device = &made_up_card,
                          .tag = tag,
                          .compiler = "cc",
                          .cache = "cold",
                          .versions = &(LibraryVersion){"vendor", (char *)version},
                          .version_count = version != NULL};
    return store_begin_run(store, &run, error);
}

static inline Measurement timed(const char *provider, const char *name, double time_us, int place) {
    return (Measurement){.provider = provider,
                         .instance = name,
                         .fingerprint = "f",
                         .time_us = time_us,
                         .samples = 1,
                         .place = place};
}

static inline Measurement failed(const char *provider, const char *name, Status status) {
    Measurement measurement = timed(provider, name, NAN, 0);
    measurement.status = status;
    measurement.detail = status_name(status);
    return measurement;
}

static inline bool add_results(Store *store, int m, Measurement *results, size_t count,
                               Error *error) {
    char *problem = formatted("gemm m=%d n=1 k=1", m);
    bool ok = store_trial(
        store, &(Trial){.problem = problem, .measurements = results, .measurement_count = count},
        error);
    free(problem);
    return ok;
}

// The first column of each row, joined by spaces.
static inline void assert_rows(Store *store, const char *sql, const char *expected) {
    Text rows = {0};
    Error error;
    sqlite3_stmt *query = sql_query(store, sql, "");
    while (sql_step(store, query)) {
        char *cell = column_string(query, 0);
        text_printf(&rows, "%s%s", rows.length ? " " : "", cell);
        free(cell);
    }
    assert_succeeds(sql_finish(store, &error), &error);
    assert_string_equal(text_string(&rows), expected);
    text_free(&rows);
}

#endif
