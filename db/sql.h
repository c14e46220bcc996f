// A thin layer over SQLite. The first failure sticks: later statements do nothing, and
// sql_finish reports it, so a transaction reads as a plain list of statements.
#ifndef GFXTUNE_DB_SQL_H
#define GFXTUNE_DB_SQL_H

#include "db/store.h"

#include <sqlite3.h>

typedef struct Descriptors Descriptors;

struct Store {
    sqlite3 *connection;
    char *path;
    bool uses_wal, read_only;
    sqlite3_stmt **statements; // prepared once each
    size_t statement_count;
    bool failed;
    Error failure;
    int64_t run, device;
    char run_id[RUN_ID_SIZE];
    Descriptors *descriptors; // read when they are first needed
};

// `types` has a letter for each parameter: s a string or NULL, i an int64_t, d a double (NaN is
// NULL). Strings are copied. Step through the result to its end; it is NULL after a failure.
sqlite3_stmt *sql_query(Store *store, const char *sql, const char *types, ...);
bool sql_step(Store *store, sqlite3_stmt *query);
// The first column of the last row, or 0 when there is none.
int64_t sql_integer(Store *store, sqlite3_stmt *query);
#define sql_value(store, ...) sql_integer(store, sql_query(store, __VA_ARGS__))
#define sql_run(store, ...) ((void)sql_value(store, __VA_ARGS__))
// Statements with no parameters and no results.
void sql_script(Store *store, const char *sql);

// NULL gives "" and NaN. The caller frees the string.
char *column_string(sqlite3_stmt *query, int column);
double column_real(sqlite3_stmt *query, int column);

// Fails as a statement would.
void sql_damaged(Store *store, const char *finding);

void sql_begin(Store *store);
// Commits the open transaction, if any, or rolls it back after a failure.
bool sql_finish(Store *store, Error *error);

// Replaces the database named `schema` of another connection with a copy of the store's.
bool sql_copy(Store *store, sqlite3 *to, const char *schema, Error *error);

// In read.c. Conditions on a device `d`, by parameters 1 to 4, and on a problem `p`, by the
// seventh.
extern const char device_filter[], workload_filter[];
// In migrate.c. The first refuses a file that is not ours, or is of a newer format.
bool store_check_format(Store *store, bool may_be_empty, bool *current, Error *error);
bool store_upgrade(Store *store, Error *error);
// In integrity.c. To be quick, it does not read the pages of a large file.
bool store_check_integrity(Store *store, bool must_be_quick, Error *error);
// In journal.c. If no one else has the file open, the last leaves it without a log, so that it can
// be copied and read from a read-only place.
void journal_guard_checkpoints(Store *store);
void journal_choose(Store *store);
void journal_close(Store *store);
// In parameters.c. The second describes every instance that has no parameters yet.
void store_instance_parameters(Store *store, int64_t id, const char *provider, const char *name);
void store_fill_parameters(Store *store);
void store_forget_descriptors(Store *store);
// In write.c. The first adds the problem if it is new.
int64_t store_problem_id(Store *store, const char *text);
int64_t microseconds_now(void);
// In workloads.c. It fails, as a statement would, if there is no such workload.
void store_drop_workload(Store *store, const char *workload);
// In fields.c
void store_problem_fields(Store *store, int64_t problem_id, const Problem *problem);
void store_refill_fields(Store *store); // after problems were added or removed by SQL
bool store_fields_are_current(Store *store);
void store_rebuild_fields(Store *store);

#endif
