// Opens and closes the database file. One of an older format is upgraded in place, unless it must
// not be written: then a temporary copy is upgraded, and read in its stead.
#include "base/files.h"
#include "base/memory.h"
#include "db/sql.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// For each attempt; sql.c makes many.
enum { BUSY_MILLISECONDS = 250, SMALLEST_DATABASE_BYTES = 512 };

// Write permission that was taken away is respected even by root, whom access() lets through.
static bool is_writable(const char *path) {
    struct stat file;
    return access(path, W_OK) == 0 && stat(path, &file) == 0 &&
           (file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}

// The folder counts too, as SQLite puts its journal there.
static bool is_read_only(const char *path) {
    char *real = realpath(path, NULL), *folder = real ? path_beside(real, ".") : NULL;
    bool read_only = real && !(is_writable(real) && is_writable(folder));
    free(real);
    free(folder);
    return read_only;
}

// SQLite cannot read a file in WAL mode from a read-only place, unless the log is beside it or the
// file is declared immutable. Without a log, nobody is writing to it.
static bool lacks_its_log(const char *path) {
    enum { VERSION_OFFSET = 18, WAL_VERSION = 2 };
    sqlite3 *probe = NULL;
    sqlite3_file *file = NULL;
    unsigned char version = 0;
    // Through SQLite, since closing a descriptor of our own would drop this process's locks.
    if (sqlite3_open_v2(path, &probe, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_file_control(probe, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) == SQLITE_OK)
        file->pMethods->xRead(file, &version, 1, VERSION_OFFSET);
    bool lacks = version == WAL_VERSION &&
                 !file_exists(sqlite3_filename_wal(sqlite3_db_filename(probe, "main")));
    sqlite3_close(probe);
    return lacks;
}

// "./" keeps SQLite from reading a name such as ":memory:" as an instruction.
static char *file_uri(const char *path, bool read_only) {
    char *plain = formatted("%s%s", path[0] == '/' ? "" : "./", path);
    Text uri = {0};
    text_add(&uri, "file:");
    for (const char *c = plain; *c; c++)
        text_printf(&uri, "%%%02x", (unsigned char)*c);
    if (read_only && lacks_its_log(plain))
        text_add(&uri, "?immutable=1");
    free(plain);
    return text_take(&uri);
}

static bool connect_to(Store *store, StoreAccess access, Error *error) {
    if (access != STORE_CREATE && !file_exists(store->path))
        return fail(error, EXIT_USAGE,
                    "there is no database %s; `gfxtune run` makes one, and --db names another",
                    store->path);
    // SQLite takes a file of one byte for an empty database, and would write over it.
    struct stat file;
    if (stat(store->path, &file) == 0 && !S_ISDIR(file.st_mode) &&
        (!S_ISREG(file.st_mode) || (file.st_size > 0 && file.st_size < SMALLEST_DATABASE_BYTES)))
        return fail(error, EXIT_USAGE, "%s is not a gfxtune database", store->path);
    store->read_only = is_read_only(store->path);
    if (store->read_only && (access == STORE_CHANGE || access == STORE_CREATE))
        return fail(error, EXIT_MACHINE, "cannot write to %s: it or its folder is read-only",
                    store->path);
    char *uri = file_uri(store->path, store->read_only);
    int flags = store->read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    int code = sqlite3_open_v2(
        uri, &store->connection,
        flags | SQLITE_OPEN_URI | (access == STORE_CREATE ? SQLITE_OPEN_CREATE : 0), NULL);
    free(uri);
    if (code != SQLITE_OK) {
        int cause = sqlite3_system_errno(store->connection);
        bool bad_path = cause == ENOENT || cause == EISDIR || cause == ENOTDIR;
        return fail(error, bad_path ? EXIT_USAGE : EXIT_MACHINE, "cannot open %s: %s", store->path,
                    cause ? strerror(cause) : sqlite3_errstr(code));
    }
    sqlite3_busy_timeout(store->connection, BUSY_MILLISECONDS);
    journal_guard_checkpoints(store);
    return true;
}

static void disconnect(Store *store) {
    for (size_t i = 0; i < store->statement_count; i++)
        sqlite3_finalize(store->statements[i]);
    store->statement_count = 0;
    journal_close(store);
    sqlite3_close(store->connection);
}

// An empty name gives a database that SQLite keeps in memory or in a file, and deletes on closing.
static bool move_to_copy(Store *store, Error *error) {
    sqlite3 *copy = NULL;
    sqlite3_open("", &copy);
    bool ok = sql_copy(store, copy, "main", error);
    disconnect(store);
    store->connection = copy;
    return ok;
}

Store *store_open_as(const char *path, StoreAccess access, Error *error) {
    Store *store = allocate(1, sizeof *store);
    store->path = duplicate(path);
    bool current = false;
    bool ok = connect_to(store, access, error) &&
              store_check_format(store, access == STORE_CREATE, &current, error) &&
              store_check_integrity(store, access == STORE_LOOK_UP && current, error);
    if (ok && !current && (store->read_only || access == STORE_INSPECT))
        ok = move_to_copy(store, error);
    if (!ok || !(current || store_upgrade(store, error))) {
        store_close(store);
        return NULL;
    }
    if (access == STORE_CREATE)
        journal_choose(store);
    return store;
}

Store *store_open(const char *path, bool for_writing, Error *error) {
    return store_open_as(path, for_writing ? STORE_CREATE : STORE_READ, error);
}

void store_close(Store *store) {
    if (!store)
        return;
    disconnect(store);
    store_forget_descriptors(store);
    free((void *)store->statements);
    free(store->path);
    free(store);
}
