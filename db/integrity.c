// Finds a damaged file before anything is read from it. SQLite checks only the pages that a query
// touches, and reads a missing end as zeros, so a damaged file could give too few rows and no
// error.
#include "db/sql.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int64_t size_of(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size : 0;
}

// While a write-ahead log holds pages, a full disk may have left one of them half copied.
static bool has_whole_pages(const Store *store, int64_t page_bytes) {
    const char *path = sqlite3_db_filename(store->connection, "main");
    return size_of(sqlite3_filename_wal(path)) > 0 || size_of(path) % page_bytes == 0;
}

bool store_check_integrity(Store *store, bool must_be_quick, Error *error) {
    enum { LARGE_FILE_BYTES = 16 << 20 };
    // The query holds a lock while the size is read.
    sqlite3_stmt *query = sql_query(store, "SELECT count(*) FROM sqlite_master", "");
    while (sql_step(store, query)) {
        int64_t page_bytes = sql_value(store, "PRAGMA page_size", "");
        if (page_bytes && !has_whole_pages(store, page_bytes))
            sql_damaged(store,
                        "it ends in the middle of a page, as a copy that was cut short does");
    }
    if (must_be_quick && size_of(store->path) > LARGE_FILE_BYTES)
        return sql_finish(store, error);
    query = sql_query(store, "PRAGMA integrity_check(1)", "");
    while (sql_step(store, query)) {
        char *finding = column_string(query, 0), *last_line = strrchr(finding, '\n');
        if (!equal(finding, "ok"))
            sql_damaged(store, last_line ? last_line + 1 : finding);
        free(finding);
    }
    return sql_finish(store, error);
}
