// Joining databases, and thinning out their history.
#ifndef GFXTUNE_DB_UPKEEP_H
#define GFXTUNE_DB_UPKEEP_H

#include "db/store.h"

// The later of two results counts, so a host with a wrong clock can hide a newer one.
typedef struct {
    double seconds_ahead;      // of this host's clock, that the file's latest result is dated
    int64_t replaced_failures; // by an `ok` that another host dated less than a day later
} ClockDoubts;

// Adds all of the database at `path`, or nothing. That file is not changed.
bool store_merge(Store *store, const char *path, ClockDoubts *doubts, Error *error);

// What pruning keeps beside each instance's latest result.
typedef struct {
    int64_t finals; // the newest of each device and problem; at least 1
    double seconds; // everything younger than this
} Retention;

typedef struct {
    Retention keep;
    bool removes_history;  // which changes neither `best` nor what a run finds to do
    bool removes_unlisted; // problems that no workload lists and that have no result to keep by age
    Strings dropped_workloads; // forgotten first
    bool dry;                  // only counts
} Pruning;

typedef struct {
    int64_t results, problems;
} Pruned;

bool store_prune(Store *store, const Pruning *pruning, Pruned *pruned, Error *error);

typedef struct {
    int64_t runs, problems, results;
} Census;

bool store_census(Store *store, Census *census, Error *error);

#endif
