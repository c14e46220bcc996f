// Brings a database to the current format. Migration N, from schema/, makes format N.
#include "db/sql.h"

#include <inttypes.h>
#include <stdlib.h>

enum { APPLICATION_ID = 0x67667874 }; // "gfxt"

// Generated from schema/. Ends with NULL.
extern const char *const schema_migrations[];

static int64_t current_format(void) {
    int64_t count = 0;
    while (schema_migrations[count])
        count++;
    return count;
}

// 0 for an empty file. It is one statement, as another run may be creating the file.
static bool read_format(Store *store, int64_t *format, Error *error) {
    int64_t application = 0, objects = 0;
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT *, (SELECT count(*) FROM sqlite_master)"
                                    " FROM pragma_application_id, pragma_user_version",
                                    "");
    while (sql_step(store, query)) {
        application = sqlite3_column_int64(query, 0);
        *format = sqlite3_column_int64(query, 1);
        objects = sqlite3_column_int64(query, 2);
    }
    if (store->failed)
        return true; // sql_finish reports it
    if (application != APPLICATION_ID ? application || objects || *format : *format < 1)
        return fail(error, EXIT_USAGE, "%s is not a gfxtune database", store->path);
    if (*format > current_format())
        return fail(error, EXIT_USAGE,
                    "%s has format %" PRId64
                    ", from a newer gfxtune; this one reads up to %" PRId64,
                    store->path, *format, current_format());
    return true;
}

static bool is_current(Store *store, int64_t format) {
    return format == current_format() && store_fields_are_current(store);
}

bool store_check_format(Store *store, bool may_be_empty, bool *current, Error *error) {
    int64_t format = 0;
    bool ours = read_format(store, &format, error);
    *current = ours && is_current(store, format);
    if (!sql_finish(store, error) || !ours)
        return false;
    return format > 0 || may_be_empty || fail(error, EXIT_USAGE, "%s is empty", store->path);
}

static void upgrade_from(Store *store, int64_t format) {
    for (int64_t i = 0; schema_migrations[i]; i++)
        if (i >= format)
            sql_script(store, schema_migrations[i]);
    store_rebuild_fields(store);
    store_fill_parameters(store);
    char *stamp = formatted("PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                            APPLICATION_ID, current_format());
    sql_script(store, stamp);
    free(stamp);
}

bool store_upgrade(Store *store, Error *error) {
    int64_t format = 0;
    sql_begin(store);
    bool ours = read_format(store, &format, error); // another process may have been first
    if (ours && !is_current(store, format))
        upgrade_from(store, format);
    return sql_finish(store, error) && ours;
}
