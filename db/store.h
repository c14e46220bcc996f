// The results database. Nothing outside db/ talks to SQLite.
#ifndef GFXTUNE_DB_STORE_H
#define GFXTUNE_DB_STORE_H

#include "backend/backend.h"
#include "db/status.h"
#include "workload/workload.h"

typedef struct Store Store;

typedef enum {
    STORE_INSPECT, // never writes to the file
    STORE_READ,    // upgrades a file of an older format, if it can be written
    STORE_LOOK_UP, // the same, for a few rows: a large file is checked only for being cut short
    STORE_CHANGE,  // needs a file that can be written
    STORE_CREATE,  // the same, but creates it if it is missing
} StoreAccess;

// A file that is not ours, is damaged or is of a newer format, is refused untouched. NULL on
// failure.
Store *store_open_as(const char *path, StoreAccess access, Error *error);
// STORE_CREATE or STORE_READ.
Store *store_open(const char *path, bool for_writing, Error *error);
void store_close(Store *store);

enum { RUN_ID_SIZE = 17 };

typedef struct {
    const char *provider;
    char *version;
} LibraryVersion;

typedef struct {
    const Device *device;
    const char *run_id; // NULL for a new one
    const char *tag, *compiler, *libraries, *cache;
    const char *kernel_folders; // one a line; may be NULL
    int64_t seed;
    double timeout_seconds;         // 0 when none was given
    const LibraryVersion *versions; // winners from any other version stop counting
    size_t version_count;
    const char *load, *tried; // its --load and --try; NULL for "burst" and "likely"
    double tolerance;         // 0 for 1
} RunDescription;

// What follows, up to store_finish_run, belongs to this run and its device.
bool store_begin_run(Store *store, const RunDescription *run, Error *error);
const char *store_run_id(const Store *store);
// Lets store_history be used without beginning a run.
bool store_look_at(Store *store, const Device *device, Error *error);

// The highest rate that the run measured: of "memory" in bytes a second, or of an input type such
// as "bf16" in FLOP a second.
typedef struct {
    const char *name;
    double rate;
} Ceiling;

bool store_ceilings(Store *store, const Ceiling *ceilings, size_t count, Error *error);
// Replaces the records of each workload that is named, and the layers of each of its steps.
bool store_workloads(Store *store, const Workloads *workloads, Error *error);

// An instance's latest result on a problem, or an earlier `wrong` of the same code that still
// holds.
typedef struct {
    char *provider, *instance, *fingerprint;
    char *detail;     // NULL if there is none
    char *tag, *load; // of its run, as are the next two
    double timeout_seconds, tolerance;
    Status status;
    double time_us;
    int place;       // in the newest ranking; 0 when it is not there
    bool owed_final; // it led once, and the newest ranking was made without it
} PastResult;

// Sorted by provider, then instance.
typedef struct {
    PastResult *results;
    size_t count;
} History;

bool store_history(Store *store, const char *problem, History *history, Error *error);
void history_free(History *history);

// NaN stands for a figure that there is none of.
typedef struct {
    const char *provider, *instance, *fingerprint, *detail;
    Status status;
    double time_us, spread, max_error;
    int samples;
    int64_t workspace_bytes;
    int place; // in the final; 0 when it was not there
    bool is_default;
    bool erratic; // it is wrong, but was also right in this trial
} Measurement;

// The state of a card. NaN stands for what it does not report.
typedef struct {
    double clock_mhz, memory_clock_mhz, temperature_c, other_users;
    bool knows_throttling;
    char throttling[64]; // the causes, joined by commas
} CardReading;

typedef struct {
    const char *problem;
    Measurement *measurements;
    size_t measurement_count;
    const PastResult **owed_finals;
    size_t owed_count;
    const LibraryVersion *versions; // of libraries that the run has opened since it began
    size_t version_count;
    double seconds, control_us, control_spread;
    int card;
    const CardReading *reading; // may be NULL
} Trial;

// Commits all of it or none.
bool store_trial(Store *store, const Trial *trial, Error *error);
// Notes that the run found these problems finished, so that it can be compared with others.
bool store_adoptions(Store *store, const Strings *problems, Error *error);
bool store_finish_run(Store *store, Error *error);

// Zeroed members select everything. `card` is a glob, `device_name` an exact name, and `providers`
// a list joined by commas.
typedef struct {
    const char *arch, *card, *device_name, *tag, *providers, *workload, *problem;
    int64_t cu_count;
} Selection;

typedef struct {
    char *run_id, *arch, *device_name, *problem, *provider, *instance;
    int64_t cu_count, workspace_bytes;
    double time_us, tflops, gbps, default_time_us, speedup;
    char *family;
    char *load, *cache; // of its run, as is the tolerance
    double tolerance, flops, bytes, floor_us;
    int64_t device_id, instance_id, fingerprint_id; // the database's own numbers
} Winner;

typedef struct {
    Winner *items;
    size_t count;
} Winners;

// Appends the best instance of each selected device and problem, sorted by both.
bool store_winners(Store *store, const Selection *selection, Winners *winners, Error *error);
void winners_free(Winners *winners);
// For each selected device that has a winner, the flags that choose it.
bool store_devices(Store *store, const Selection *selection, Strings *devices, Error *error);

#endif
