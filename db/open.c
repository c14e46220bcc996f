// Opens and closes the database file.
#include "base/files.h"
#include "base/memory.h"
#include "db/sql.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

enum { BUSY_MILLISECONDS = 60000 };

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

static bool connect_to(Store *store, bool for_writing, Error *error) {
    if (!for_writing && !file_exists(store->path))
        return fail(error, EXIT_USAGE,
                    "there is no database %s; `gfxtune run` makes one, and --db names another",
                    store->path);
    // "./" keeps SQLite from reading a name such as ":memory:" or "file:x" as an instruction.
    char *plain = formatted("%s%s", store->path[0] == '/' ? "" : "./", store->path);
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

Store *store_open(const char *path, bool for_writing, Error *error) {
    Store *store = allocate(1, sizeof *store);
    store->path = duplicate(path);
    if (!connect_to(store, for_writing, error) || !store_migrate(store, for_writing, error)) {
        store_close(store);
        return NULL;
    }
    // With the log, readers and the run never wait for each other. The file works without it too.
    store->uses_wal =
        for_writing && on_local_disk(path) &&
        sqlite3_exec(store->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL) == SQLITE_OK;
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
