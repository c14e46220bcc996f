// Compilers, kernels and vendor libraries run in worker processes, so that none can take the run
// down. A worker is this same program; it gets fixed-size messages on descriptor 3.
#ifndef GFXTUNE_WORKER_PROTOCOL_H
#define GFXTUNE_WORKER_PROTOCOL_H

#include "harness/harness.h"
#include "worker/ceilings.h"

#include <limits.h>
#include <sys/types.h>

#define WORKER_COMMAND "--worker"

enum { WORKER_SOCKET = 3, PROBLEM_TEXT_SIZE = 2048 };

typedef enum { WORKER_LISTS, WORKER_BUILDS, WORKER_RUNS } WorkerRole; // each can do the earlier too

// The first message, which has no reply. Folders of kernels come as arguments.
typedef struct {
    pid_t parent;
    WorkerRole role;
    Device device;
    char library_path[PATH_MAX];
} Greeting;

typedef enum {
    REQUEST_COMPILER, // its name, as `text`
    REQUEST_PROVIDER, // `available`, and `text` about it
    REQUEST_LIST,     // a reply with `more` for each instance, then one without
    REQUEST_BUILD,
    REQUEST_BUILD_CHECKS,
    REQUEST_PREPARE,
    REQUEST_LOAD,
    REQUEST_CHECK,
    REQUEST_SCREEN,
    REQUEST_SAMPLE,
    REQUEST_CHECKED_SAMPLE,
    REQUEST_UNBROKEN_SAMPLE, // its lead-in is timed with it, if that stays cold
    REQUEST_CONTROL,
    REQUEST_CEILINGS, // `rates`
    REQUEST_DUMP,
} RequestKind;

// Instances of the request's provider.
typedef struct {
    int count;
    char names[CLOCK_COUNT][INSTANCE_NAME_SIZE];
} InstanceGroup;

typedef struct {
    RequestKind kind;
    char problem[PROBLEM_TEXT_SIZE]; // may be empty
    char provider[PROVIDER_NAME_SIZE], instance[INSTANCE_NAME_SIZE];
    Conditions conditions;
    int launches; // in this sample; no more than the conditions allow
    int lead_in;  // untimed samples ahead of it
    union {
        InstanceGroup group;   // to screen
        char folder[PATH_MAX]; // to dump to
        bool with_memory;      // for the ceilings
    };
} Request;

typedef struct {
    bool ok, available, more;
    Error error;
    Outcome outcome;
    bool erratic; // the outcome is wrong, but the instance has been right on the same inputs
    union {
        Instance instance;
        Screening screening;
        PeakRates rates;
    };
    int launches;
    double load_seconds;
    char text[DETAIL_SIZE];
} Reply;

// The worker's main.
int worker_serve(const Strings *kernel_folders);

#endif
