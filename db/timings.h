// Every instance's time on a problem, from which exports choose.
#ifndef GFXTUNE_DB_TIMINGS_H
#define GFXTUNE_DB_TIMINGS_H

#include "db/store.h"

// `instance`, `run` and `fingerprint` are the database's own numbers.
typedef struct {
    int64_t instance, run, fingerprint;
    Status status;
    int place; // in the final; 0 when it was not there
    double time_us;
    int64_t workspace_bytes;
    bool same_load;  // as the winner's
    bool from_final; // of this run or an earlier one, and not from the race before it
} Timing;

typedef struct {
    Timing *items;
    size_t count;
} Timings;

// Each instance's latest result up to the winner's final, or its failure since. Times from another
// cache mode, or from a library that has been replaced, are left out. An erratic instance is wrong.
bool store_timings(Store *store, const Winner *winner, const char *providers, Timings *timings,
                   Error *error);
// How often the selected workloads run the problem; 1 when none lists it.
bool store_count(Store *store, const char *problem, const char *workload, double *count,
                 Error *error);

typedef struct {
    int64_t id;
    char *provider, *name;
    bool faulty; // on some problem it was last wrong, crashed or timed out
} StoredInstance;

// All of them, by provider and name, as the winner's device knows them. The caller frees them.
bool store_instances(Store *store, const Winner *winner, StoredInstance **instances, size_t *count,
                     Error *error);

// The fingerprint of a timing, its run's driver and its run's cache mode.
bool store_conditions(Store *store, const Timing *timing, Strings *texts, Error *error);
// The folders that runs on the winner's device were given with --kernels, newest first.
bool store_kernel_folders(Store *store, const Winner *winner, Strings *folders, Error *error);
// Names and values, in turn, that say what the winner's run was.
bool store_describe_run(Store *store, const Winner *winner, Strings *facts, Error *error);

#endif
