// What a database, a tag or a run has to say about each problem, for comparing with another.
#ifndef GFXTUNE_DB_SNAPSHOT_H
#define GFXTUNE_DB_SNAPSHOT_H

#include "db/store.h"

// A problem on a kind of device.
typedef struct {
    char *arch, *device_name, *problem;
    int64_t cu_count;
} Place;

typedef struct {
    Place place;
    char *provider, *instance, *fingerprint, *cache, *load;
    double time_us, spread, control_us, control_spread;
    int samples;
    int64_t finished_at;
} Standing;

typedef struct {
    Place place;
    char *provider, *instance, *detail;
    Status status;
} Failure;

// The standings are the winners, in the order of compare_places. The leaders are each provider's
// best in the same finals, in that order and then by provider.
typedef struct {
    Standing *standings;
    size_t standing_count;
    Failure *failures;
    size_t failure_count;
    Standing *leaders;
    size_t leader_count;
} Snapshot;

int compare_devices(const Place *a, const Place *b);
int compare_places(const Place *a, const Place *b);

bool store_knows_tag(Store *store, const char *tag, bool *known, Error *error);
bool store_knows_run(Store *store, const char *run_id, bool *known, Error *error);

// With a tag or a `run_id`, the winners as they were then; with neither, as they are in `best`.
// The failures are the instances whose latest result there is wrong, crashed, timeout or
// compile_error. Free it whether or not this succeeds.
bool store_snapshot(Store *store, const Selection *selection, const char *run_id,
                    Snapshot *snapshot, Error *error);
void snapshot_free(Snapshot *snapshot);

// Whether the instance's latest result, up to a time, was a failure too.
bool store_had_failed(Store *store, const Failure *failure, int64_t until, bool *had_failed,
                      Error *error);

#endif
