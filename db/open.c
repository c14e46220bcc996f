// Opens and closes the database file.
#include "base/files.h"
#include "base/memory.h"
#include "db/sql.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

// For each attempt; sql.c makes many.
enum { BUSY_MILLISECONDS = 250, SMALLEST_DATABASE_BYTES = 512 };

// A write-ahead log needs memory shared by every user of the file, which hosts do not have.
static bool on_local_disk(const char *path) {
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    static const unsigned long local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                          F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC,
                                          ZFS_MAGIC};
    struct statfs system;
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if (statfs(path, &system) == 0 && (unsigned long)system.f_type == local[i])
            return true;
    return false;
}

// "./" keeps SQLite from reading a name such as ":memory:" or "file:x" as an instruction.
char *plain_path(const char *path) {
    return formatted("%s%s", path[0] == '/' ? "" : "./", path);
}

static bool connect_to(Store *store, bool for_writing, Error *error) {
    if (!for_writing && !file_exists(store->path))
        return fail(error, EXIT_USAGE,
                    "there is no database %s; `gfxtune run` makes one, and --db names another",
                    store->path);
    // SQLite takes a file of one byte for an empty database, and would write over it.
    struct stat file;
    if (stat(store->path, &file) == 0 && !S_ISDIR(file.st_mode) &&
        (!S_ISREG(file.st_mode) || (file.st_size > 0 && file.st_size < SMALLEST_DATABASE_BYTES)))
        return fail(error, EXIT_USAGE, "%s is not a gfxtune database", store->path);
    char *plain = plain_path(store->path);
    int code =
        sqlite3_open_v2(plain, &store->connection,
                        SQLITE_OPEN_READWRITE | (for_writing ? SQLITE_OPEN_CREATE : 0), NULL);
    free(plain);
    if (code != SQLITE_OK) {
        int cause = sqlite3_system_errno(store->connection);
        bool bad_path = cause == ENOENT || cause == EISDIR || cause == ENOTDIR;
        return fail(error, bad_path ? EXIT_USAGE : EXIT_MACHINE, "cannot open %s: %s", store->path,
                    cause ? strerror(cause) : sqlite3_errstr(code));
    }
    sqlite3_busy_timeout(store->connection, BUSY_MILLISECONDS);
    return true;
}

// With the log, readers and the run never wait for each other. The file works without it too, so
// a reader that is in the way is not waited for long.
static void choose_journal(Store *store) {
    enum { ATTEMPTS = 8 };
    store->uses_wal = on_local_disk(store->path);
    const char *sql =
        store->uses_wal ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = DELETE";
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (sqlite3_exec(store->connection, sql, NULL, NULL, NULL) != SQLITE_BUSY)
            break;
        sqlite3_sleep(1 << attempt);
    }
}

Store *store_open(const char *path, bool for_writing, Error *error) {
    Store *store = allocate(1, sizeof *store);
    store->path = duplicate(path);
    if (!connect_to(store, for_writing, error) || !store_migrate(store, for_writing, error)) {
        store_close(store);
        return NULL;
    }
    if (for_writing)
        choose_journal(store);
    return store;
}

void store_close(Store *store) {
    if (!store)
        return;
    for (size_t i = 0; i < store->statement_count; i++)
        sqlite3_finalize(store->statements[i]);
    // If no one else has it open, leave a plain file, which can be read from a read-only place.
    if (store->uses_wal) {
        sqlite3_busy_timeout(store->connection, 0);
        sqlite3_exec(store->connection, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(store->connection);
    free((void *)store->statements);
    free(store->path);
    free(store);
}
