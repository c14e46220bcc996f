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

// What is kept beside each instance's latest result.
typedef struct {
    int64_t finals; // the newest of each device and problem; at least 1
    double seconds; // everything younger than this
} Retention;

// Changes neither `best` nor what a run finds to do. With `dry` it only counts.
bool store_prune(Store *store, const Retention *keep, bool dry, int64_t *removed, Error *error);

typedef struct {
    int64_t runs, problems, results;
} Census;

bool store_census(Store *store, Census *census, Error *error);

#endif
