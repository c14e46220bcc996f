#include "db/sql.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static const double patience_seconds = 300, patience_when_stopping = 3;

// Cluster file systems report a lock that is held, or briefly lost, in any of these ways. SQLite's
// own waiting covers only the first, and not always that.
static bool is_lock_trouble(const Store *store, int code) {
    int cause = sqlite3_extended_errcode(store->connection);
    return code == SQLITE_BUSY || code == SQLITE_PROTOCOL ||
           (code == SQLITE_IOERR && (cause == SQLITE_IOERR_LOCK || cause == SQLITE_IOERR_RDLOCK));
}

// Starts zeroed.
typedef struct {
    int failures;
    double first_at;
} Attempts;

// A lock that is held is waited for by the clock; one that does not work gets a few tries.
static bool try_again(const Store *store, int code, Attempts *attempts) {
    enum { MOST_FAULTS = 12 };
    if (!is_lock_trouble(store, code))
        return false;
    if (attempts->failures++ == 0)
        attempts->first_at = clock_seconds();
    double patience = stop_requested() ? patience_when_stopping : patience_seconds;
    if (clock_seconds() - attempts->first_at > patience ||
        (code != SQLITE_BUSY && attempts->failures > MOST_FAULTS))
        return false;
    unsigned char chance = 0; // so that rivals do not come back together
    sqlite3_randomness(sizeof chance, &chance);
    sqlite3_sleep(
        1 + chance * (attempts->failures < MOST_FAULTS ? attempts->failures : MOST_FAULTS) / 32);
    return true;
}

void sql_damaged(Store *store, const char *finding) {
    if (!store->failed)
        error_set(&store->failure, EXIT_USAGE, "%s is damaged: %s; restore it from a copy",
                  store->path, finding);
    store->failed = true;
}

static void check(Store *store, int code) {
    if (code == SQLITE_CORRUPT)
        sql_damaged(store, sqlite3_errmsg(store->connection));
    if (store->failed || code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return;
    store->failed = true;
    error_set(&store->failure, code == SQLITE_NOTADB ? EXIT_USAGE : EXIT_MACHINE, "%s: %s",
              store->path, sqlite3_errmsg(store->connection));
    int cause = sqlite3_system_errno(store->connection);
    if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        error_append(&store->failure, " (%s)", strerror(cause));
}

// NULL after a failure, and for text that holds no statement. `rest` may be NULL.
static sqlite3_stmt *compile(Store *store, const char *sql, const char **rest) {
    sqlite3_stmt *statement = NULL;
    Attempts attempts = {0};
    int code = SQLITE_OK;
    do
        code = sqlite3_prepare_v2(store->connection, sql, -1, &statement, rest);
    while (try_again(store, code, &attempts));
    check(store, code);
    return statement;
}

// A statement can be tried again if it has given no row, and has not taken its transaction down.
static int step(const Store *store, sqlite3_stmt *query) {
    bool is_first = !sqlite3_stmt_busy(query);
    int autocommit = sqlite3_get_autocommit(store->connection), code = sqlite3_step(query);
    for (Attempts attempts = {0}; is_first &&
                                  autocommit == sqlite3_get_autocommit(store->connection) &&
                                  try_again(store, code, &attempts);)
        code = sqlite3_step(query);
    return code;
}

static sqlite3_stmt *prepared(Store *store, const char *sql) {
    for (size_t i = 0; i < store->statement_count; i++)
        if (equal(sqlite3_sql(store->statements[i]), sql))
            return store->statements[i];
    sqlite3_stmt *statement = compile(store, sql, NULL);
    if (statement)
        *APPEND(store->statements, store->statement_count) = statement;
    return statement;
}

sqlite3_stmt *sql_query(Store *store, const char *sql, const char *types, ...) {
    sqlite3_stmt *query = store->failed ? NULL : prepared(store, sql);
    va_list values;
    va_start(values, types);
    for (int i = 0; query && types[i]; i++) {
        if (types[i] == 's')
            check(store, sqlite3_bind_text(query, i + 1, va_arg(values, const char *), -1,
                                           SQLITE_TRANSIENT));
        else if (types[i] == 'i')
            check(store, sqlite3_bind_int64(query, i + 1, va_arg(values, int64_t)));
        else
            check(store, sqlite3_bind_double(query, i + 1, va_arg(values, double)));
    }
    va_end(values);
    return query;
}

bool sql_step(Store *store, sqlite3_stmt *query) {
    int code = store->failed ? SQLITE_DONE : step(store, query);
    check(store, code);
    if (code != SQLITE_ROW)
        sqlite3_reset(query);
    return code == SQLITE_ROW;
}

int64_t sql_integer(Store *store, sqlite3_stmt *query) {
    int64_t value = 0;
    while (sql_step(store, query))
        value = sqlite3_column_int64(query, 0);
    return value;
}

void sql_script(Store *store, const char *sql) {
    while (!store->failed && *sql) {
        sqlite3_stmt *statement = compile(store, sql, &sql);
        if (statement)
            sql_integer(store, statement);
        sqlite3_finalize(statement);
    }
}

char *column_string(sqlite3_stmt *query, int column) {
    const unsigned char *text = sqlite3_column_text(query, column);
    return duplicate(text ? (const char *)text : "");
}

double column_real(sqlite3_stmt *query, int column) {
    return sqlite3_column_type(query, column) == SQLITE_NULL ? NAN
                                                             : sqlite3_column_double(query, column);
}

// Every lock is taken here, where a failure can be tried again; one at COMMIT could not be.
void sql_begin(Store *store) {
    sql_script(store, "BEGIN EXCLUSIVE");
}

bool sql_finish(Store *store, Error *error) {
    if (!sqlite3_get_autocommit(store->connection))
        sql_script(store, "COMMIT");
    if (!store->failed)
        return true;
    sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
    store->failed = false;
    *error = store->failure;
    return false;
}

bool sql_copy(Store *store, sqlite3 *to, const char *schema, Error *error) {
    int code = SQLITE_DONE;
    // The query waits for the lock with the usual patience, and holds it during the copy.
    sqlite3_stmt *query = sql_query(store, "SELECT count(*) FROM sqlite_master", "");
    while (sql_step(store, query)) {
        sqlite3_backup *backup = sqlite3_backup_init(to, schema, store->connection, "main");
        code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(to);
        sqlite3_backup_finish(backup);
    }
    return sql_finish(store, error) &&
           (code == SQLITE_DONE ||
            fail(error, EXIT_MACHINE, "cannot make a temporary copy of %s in $TMPDIR: %s",
                 store->path, sqlite3_errstr(code)));
}
