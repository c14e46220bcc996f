#include "db/sql.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static void check(Store *store, int code) {
    if (store->failed || code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return;
    store->failed = true;
    error_set(&store->failure, code == SQLITE_NOTADB ? EXIT_USAGE : EXIT_MACHINE, "%s: %s",
              store->path, sqlite3_errmsg(store->connection));
    int cause = sqlite3_system_errno(store->connection);
    if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        error_append(&store->failure, " (%s)", strerror(cause));
}

static sqlite3_stmt *prepared(Store *store, const char *sql) {
    for (size_t i = 0; i < store->statement_count; i++)
        if (equal(sqlite3_sql(store->statements[i]), sql))
            return store->statements[i];
    sqlite3_stmt *statement = NULL;
    check(store, sqlite3_prepare_v2(store->connection, sql, -1, &statement, NULL));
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
    int code = store->failed ? SQLITE_DONE : sqlite3_step(query);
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
    if (!store->failed)
        check(store, sqlite3_exec(store->connection, sql, NULL, NULL, NULL));
}

char *column_string(sqlite3_stmt *query, int column) {
    const unsigned char *text = sqlite3_column_text(query, column);
    return duplicate(text ? (const char *)text : "");
}

double column_real(sqlite3_stmt *query, int column) {
    return sqlite3_column_type(query, column) == SQLITE_NULL ? NAN
                                                             : sqlite3_column_double(query, column);
}

void sql_begin(Store *store) {
    sql_script(store, "BEGIN IMMEDIATE");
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
