// How a run's commits reach the file. With a write-ahead log, readers and the run never wait for
// each other.
#include "base/memory.h"
#include "db/sql.h"

#include <linux/magic.h>
#include <sys/vfs.h>

// The log needs memory shared by every user of the file, which separate hosts do not have.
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

// Takes the place of SQLite's automatic checkpoint, which copies the log into the file after a
// commit. Before SQLite 3.51.3, a checkpoint can lose a commit that another process makes at the
// same instant (the "WAL-reset bug"). So a second connection holds the write lock meanwhile. If
// the lock is taken, a later commit tries again.
static int checkpoint_alone(void *unused, sqlite3 *connection, const char *schema, int log_pages) {
    (void)unused;
    enum { LONG_LOG_PAGES = 1000 };
    sqlite3 *lock = NULL;
    if (log_pages >= LONG_LOG_PAGES &&
        sqlite3_open_v2(sqlite3_db_filename(connection, schema), &lock, SQLITE_OPEN_READWRITE,
                        NULL) == SQLITE_OK &&
        sqlite3_exec(lock, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_wal_checkpoint(connection, schema);
    sqlite3_close(lock);
    return SQLITE_OK;
}

void journal_guard_checkpoints(Store *store) {
    sqlite3_wal_hook(store->connection, checkpoint_alone, NULL);
}

// The file works without the log too, so a reader that is in the way is not waited for long.
void journal_choose(Store *store) {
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

void journal_close(Store *store) {
    if (!store->uses_wal)
        return;
    sqlite3_busy_timeout(store->connection, 0);
    sqlite3_exec(store->connection, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
}
