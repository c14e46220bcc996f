// One device's worker, as the search sees it. When the worker dies or hangs, the runner finds the
// instance that is to blame, starts a new worker and goes on.
#ifndef GFXTUNE_SEARCH_RUNNER_H
#define GFXTUNE_SEARCH_RUNNER_H

#include "search/steady_state.h"
#include "worker/worker.h"

// Set the first four members and zero the rest. One thread at a time may use it.
typedef struct {
    WorkerSetup setup;
    WorkerRole role;
    double timeout_seconds; // for one launch; 0 scales it to the problem
    size_t lookahead;       // requests that may wait behind the one that is running

    Worker worker;
    PowerHistory power;
    uint64_t probed_dtypes;            // bit N: the ceiling for type N has been asked for
    double peak_flops[64], peak_bytes; // those ceilings
    Request request;                   // holds the current problem and conditions
    bool loaded;
    double load_seconds;
    bool checks_singly;   // a group's check failed, so this problem's go one by one
    bool worker_is_used;  // it has run an instance
    Candidate *last_run;  // the latest that it ran on this problem, or NULL
    _Atomic double share; // of the problem that is done, for other threads to show
} Runner;

void runner_close(Runner *runner);
// NULL for none.
void runner_set_problem(Runner *runner, const char *problem);

// For a request about no instance. If a new worker dies of it too, the machine has failed.
bool runner_ask(Runner *runner, RequestKind kind, const Provider *provider, Reply *reply,
                Error *error);
// After a request has failed: whether that is because the worker died or hung.
bool runner_lost_worker(const Runner *runner, const Error *error);
bool runner_list(Runner *runner, const Provider *provider, Candidates *candidates, Error *error);

// May lower runner->request.conditions.launches.
bool runner_load(Runner *runner, const Conditions *conditions, Error *error);
// Prepares, checks or samples each candidate in turn, and moves `share` on by `progress`. An
// instance that does badly is failed; this fails only if the machine does.
bool runner_measure(Runner *runner, RequestKind kind, const Subset *subset, double progress,
                    Error *error);
// Checks one provider's candidates together, and fails none of them. If the screening has no fault,
// its first `count` have passed. The count is 0 if the worker died or hung.
bool runner_screen(Runner *runner, const Subset *group, Screening *screening, Error *error);
bool runner_time_control(Runner *runner, double *time_us, Error *error);
bool runner_dump(Runner *runner, const Candidate *candidate, const char *folder, Error *error);

#endif
