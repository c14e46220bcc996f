// The store on file systems that fill up, lose locks and are shared. Faults are put in under
// SQLite, through a VFS that wraps its own.
#include "tests/store/made_up.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROBLEMS = 3, RESULTS = 2 };

static Error error;
static long file_system = EXT4_SUPER_MAGIC;

// Takes the place of the C library's.
int statfs(const char *file, struct statfs *buf) {
    (void)file;
    *buf = (struct statfs){.f_type = file_system};
    return 0;
}

// The call numbered `first` fails with `code`, and so do the `count` - 1 after it.
typedef struct {
    int calls, first, count, code;
} Fault;

static Fault write_fault, lock_fault;
static sqlite3_vfs *real_vfs;
static sqlite3_io_methods real_methods;

static bool strikes(Fault *fault) {
    int call = fault->calls++;
    return call >= fault->first && call - fault->first < fault->count;
}

static int faulty_lock(sqlite3_file *file, int level) {
    return strikes(&lock_fault) ? lock_fault.code : real_methods.xLock(file, level);
}

// While `rival` is open, it tries to begin a write whenever a page goes into the database file.
static sqlite3 *rival;
static int pages_copied, rival_writes;

static int faulty_write(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset) {
    if (rival && file->pMethods->xLock == faulty_lock) {
        pages_copied++;
        rival_writes +=
            sqlite3_exec(rival, "BEGIN IMMEDIATE; COMMIT", NULL, NULL, NULL) == SQLITE_OK;
    }
    return strikes(&write_fault) ? write_fault.code
                                 : real_methods.xWrite(file, bytes, count, offset);
}

// Power is never lost here.
static int skip_sync(sqlite3_file *file, int flags) {
    (void)file, (void)flags;
    return SQLITE_OK;
}

// A journal has methods of its own, but writes as the database does.
static int faulty_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                       int *got) {
    (void)vfs;
    static sqlite3_io_methods database_methods, journal_methods;
    int code = real_vfs->xOpen(real_vfs, name, file, flags, got);
    if (code != SQLITE_OK)
        return code;
    sqlite3_io_methods *methods =
        flags & SQLITE_OPEN_MAIN_DB ? &database_methods : &journal_methods;
    *methods = *file->pMethods;
    if (methods == &database_methods) {
        real_methods = *methods;
        methods->xLock = faulty_lock;
    }
    methods->xWrite = faulty_write;
    methods->xSync = skip_sync;
    file->pMethods = methods;
    return code;
}

// A fault that is counted in calls does not pass any sooner for waiting.
static int no_pause(sqlite3_vfs *vfs, int microseconds) {
    return real_vfs->xSleep(vfs, lock_fault.count ? 0 : microseconds);
}

static int install_vfs(void **state) {
    (void)state;
    static sqlite3_vfs vfs;
    vfs = *(real_vfs = sqlite3_vfs_find(NULL));
    vfs.zName = "faulty";
    vfs.xOpen = faulty_open;
    vfs.xSleep = no_pause;
    return sqlite3_vfs_register(&vfs, 1);
}

// Gives the number of problems that were stored.
static int store_some(int first_m) {
    Store *store = store_open("faults.db", true, &error);
    Measurement results[RESULTS] = {timed("ours", "a", 1, 1), failed("ours", "b", STATUS_WRONG)};
    int stored = 0;
    if (store && begin_run(store, NULL, "1.0", &error))
        while (stored < PROBLEMS && add_results(store, first_m + stored, results, RESULTS, &error))
            stored++;
    store_close(store);
    return stored;
}

static void start_afresh(long type) {
    file_system = type;
    write_fault = lock_fault = (Fault){0};
    unlink("faults.db");
}

static void assert_holds(int problems) {
    write_fault = lock_fault = (Fault){0};
    Store *store = store_open("faults.db", true, &error);
    assert_succeeds(store, &error);
    assert_rows(store, "PRAGMA integrity_check", "ok");
    assert_int_equal(sql_value(store, "SELECT count(*) FROM best", ""), problems);
    assert_int_equal(sql_value(store, "SELECT count(*) FROM results", ""), RESULTS * problems);
    store_close(store);
}

// A commit is a dozen writes or more, so a stride of 7 strikes each of them somewhere.
static void walk_write_faults(long type, int lasting) {
    int interrupted = 0;
    for (int first = 0;; first += 7) {
        start_afresh(type);
        write_fault = (Fault){.first = first, .count = lasting, .code = SQLITE_FULL};
        int stored = store_some(1);
        bool struck = write_fault.calls > first;
        if (stored < PROBLEMS) {
            assert_int_equal(error.status, EXIT_MACHINE);
            assert_contains(error.text, "faults.db");
        }
        interrupted += stored > 0 && stored < PROBLEMS;
        assert_holds(stored);
        if (!struck)
            break;
    }
    assert_true(interrupted > 0);
}

TEST(a_failed_write_loses_no_finished_problem_and_leaves_no_half_of_one) {
    walk_write_faults(EXT4_SUPER_MAGIC, INT32_MAX);
    walk_write_faults(NFS_SUPER_MAGIC, 1);
}

TEST(locks_that_fail_for_a_while_are_tried_again) {
    static const int codes[] = {SQLITE_BUSY, SQLITE_PROTOCOL, SQLITE_IOERR_LOCK};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        start_afresh(NFS_SUPER_MAGIC);
        assert_int_equal(store_some(1), PROBLEMS);
        int stored = PROBLEMS;
        for (int first = 0, struck = 1; struck; first++, stored += PROBLEMS) {
            lock_fault = (Fault){.first = first, .count = 3, .code = codes[i]};
            assert_succeeds(store_some(stored + 1) == PROBLEMS, &error);
            struck = lock_fault.calls > first;
        }
        assert_holds(stored);
    }
}

TEST(locks_that_never_work_are_given_up_on) {
    start_afresh(NFS_SUPER_MAGIC);
    lock_fault = (Fault){.count = INT32_MAX, .code = SQLITE_PROTOCOL};
    assert_int_equal(store_some(1), 0);
    assert_int_equal(error.status, EXIT_MACHINE);
    assert_contains(error.text, "locking protocol");
    assert_in_range(lock_fault.calls, 2, 100);
}

static void assert_journal(long type, const char *mode) {
    file_system = type;
    Store *store = store_open("faults.db", true, &error);
    assert_succeeds(store, &error);
    assert_rows(store, "PRAGMA journal_mode", mode);
    store->uses_wal = false; // leaves the file as a killed run would
    store_close(store);
}

TEST(only_a_local_disk_gets_a_write_ahead_log) {
    enum { LUSTRE_MAGIC = 0x0bd00bd0 };
    start_afresh(EXT4_SUPER_MAGIC);
    assert_journal(LUSTRE_MAGIC, "delete");
    assert_journal(XFS_SUPER_MAGIC, "wal");
    assert_journal(NFS_SUPER_MAGIC, "delete");
}

TEST(no_other_process_can_commit_during_a_checkpoint) {
    start_afresh(EXT4_SUPER_MAGIC);
    Store *store = store_open("faults.db", true, &error);
    assert_succeeds(store && begin_run(store, NULL, NULL, &error), &error);
    assert_int_equal(sqlite3_open("faults.db", &rival), SQLITE_OK);
    Measurement result = timed("ours", "a", 1, 1);
    for (int m = 1; m <= 200; m++)
        assert_succeeds(add_results(store, m, &result, 1, &error), &error);
    sqlite3_close(rival);
    rival = NULL;
    store_close(store);
    assert_true(pages_copied > 0);
    assert_int_equal(rival_writes, 0);
}

static void create_together(long type) {
    enum { PROCESSES = 16 };
    start_afresh(type);
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() != 0)
            continue;
        close(gate[1]);
        bool ok = read(gate[0], &(char){0}, 1) == 0 && store_some(1 + i * PROBLEMS) == PROBLEMS;
        if (!ok)
            print_error("%s\n", error.text);
        _exit(!ok);
    }
    close(gate[0]);
    close(gate[1]);
    for (int i = 0, status = 0; i < PROCESSES; i++) {
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_holds(PROCESSES * PROBLEMS);
}

TEST(sixteen_processes_create_one_database) {
    create_together(EXT4_SUPER_MAGIC);
    create_together(NFS_SUPER_MAGIC);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_write_loses_no_finished_problem_and_leaves_no_half_of_one),
        cmocka_unit_test(locks_that_fail_for_a_while_are_tried_again),
        cmocka_unit_test(locks_that_never_work_are_given_up_on),
        cmocka_unit_test(only_a_local_disk_gets_a_write_ahead_log),
        cmocka_unit_test(no_other_process_can_commit_during_a_checkpoint),
        cmocka_unit_test(sixteen_processes_create_one_database),
    };
    return cmocka_run_group_tests(tests, install_vfs, NULL);
}
