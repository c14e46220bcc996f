// The parent's handle on one worker process.
#ifndef GFXTUNE_WORKER_WORKER_H
#define GFXTUNE_WORKER_WORKER_H

#include "worker/protocol.h"

#include <stdatomic.h>

typedef struct {
    Device device;
    const Strings *kernel_folders;
    const char *library_path;
    const atomic_bool *cancelled; // interrupts a wait, as a stop signal does; may be NULL
} WorkerSetup;

// Zeroed when there is no process.
typedef struct {
    pid_t pid;
    int socket;
    const atomic_bool *cancelled;
} Worker;

typedef enum { WORKER_REPLIED, WORKER_DIED, WORKER_TIMED_OUT, WORKER_INTERRUPTED } WorkerEvent;

bool worker_start(Worker *worker, const WorkerSetup *setup, WorkerRole role, Error *error);
// If the worker is dead, the next receive says so.
void worker_send(const Worker *worker, const Request *request);
// On anything but a reply the worker is gone, and reply->error says what happened.
WorkerEvent worker_receive(Worker *worker, double seconds, Reply *reply);
void worker_kill(Worker *worker);
// Lets an idle worker clean up.
void worker_stop(Worker *worker);

// Whether this account of a worker's death points to the system, as when memory runs out.
bool was_killed_from_outside(const char *detail);

// Always false.
bool fail_as_stopped(Error *error);

#endif
