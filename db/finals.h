// What a vendor's table needs to know beyond the winners: whole finals, and libraries' versions.
#ifndef GFXTUNE_DB_FINALS_H
#define GFXTUNE_DB_FINALS_H

#include "db/store.h"

typedef struct {
    char *provider, *instance;
    double time_us, spread;
    int samples;
    bool is_default;
    int64_t workspace_bytes;
} Finalist;

// A problem's newest final on one device, less those that have failed or gone stale since.
typedef struct {
    int64_t device_id, problem_id, cu_count;
    char *arch, *device_name, *device_flags, *problem; // the flags are those that select the device
    Finalist *finalists;                               // by place
    size_t finalist_count;
    Strings origins;
} Final;

typedef struct {
    Final *items;
    size_t count;
} Finals;

// Of one operation's selected problems, by device and problem. The selection's providers are not
// applied.
bool store_finals(Store *store, const Selection *selection, const char *op, Finals *finals,
                  Error *error);
void final_free(Final *final);

// The version whose results count, without the library's name; "" if none was seen. The caller
// frees it.
bool store_library_version(Store *store, int64_t device_id, const char *provider, char **version,
                           Error *error);
// Whether that version has listed an instance whose name matches the glob.
bool store_library_lists(Store *store, int64_t device_id, const char *provider, const char *glob,
                         bool *lists, Error *error);
// What last became of an instance of that version; STATUS_UNSUPPORTED if it was never tried, and
// STATUS_WRONG if it is erratic.
bool store_verdict(Store *store, const Final *final, const char *instance, Status *status,
                   Error *error);

#endif
