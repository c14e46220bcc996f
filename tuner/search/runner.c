#include "search/runner.h"

#include "base/memory.h"

#include <math.h>

// Filling the inputs and computing the reference is the yardstick for how long a problem takes.
static const double least_timeout_seconds = 60, slowest_healthy_ratio = 100;

void runner_close(Runner *runner) {
    worker_stop(&runner->worker);
}

void runner_set_problem(Runner *runner, const char *problem) {
    COPY_STRING(runner->request.problem, problem ? problem : "");
    runner->loaded = false;
}

static bool send_request(Runner *runner, RequestKind kind, Error *error) {
    if (!runner->worker.pid) {
        runner->loaded = false;
        if (!worker_start(&runner->worker, &runner->setup, runner->role, error))
            return false;
    }
    runner->request.kind = kind;
    worker_send(&runner->worker, &runner->request);
    return true;
}

static bool receive_reply(Runner *runner, Reply *reply, Error *error) {
    if (worker_receive(&runner->worker, INFINITY, reply) == WORKER_REPLIED && reply->ok)
        return true;
    *error = reply->error;
    return false;
}

bool runner_ask(Runner *runner, RequestKind kind, const Provider *provider, Reply *reply,
                Error *error) {
    if (provider)
        COPY_STRING(runner->request.provider, provider->name);
    return send_request(runner, kind, error) && receive_reply(runner, reply, error);
}

bool runner_list(Runner *runner, const Provider *provider, Candidates *candidates, Error *error) {
    Reply reply;
    bool ok = runner_ask(runner, REQUEST_LIST, provider, &reply, error);
    for (; ok && reply.more; ok = receive_reply(runner, &reply, error))
        *APPEND(candidates->items, candidates->count) = (Candidate){.provider = provider,
                                                                    .instance = reply.instance,
                                                                    .max_error = NAN,
                                                                    .integer_us = NAN,
                                                                    .first_us = NAN};
    return ok;
}

static bool ensure_loaded(Runner *runner, Error *error) {
    if (runner->worker.pid && runner->loaded)
        return true;
    Reply reply;
    if (!runner_ask(runner, REQUEST_LOAD, NULL, &reply, error))
        return false;
    runner->load_seconds = reply.load_seconds;
    runner->request.conditions.launches = reply.launches;
    runner->loaded = true;
    return true;
}

bool runner_load(Runner *runner, const Conditions *conditions, Error *error) {
    runner->request.conditions = *conditions;
    runner->loaded = false;
    return ensure_loaded(runner, error);
}

static void name_instance(Runner *runner, const Candidate *candidate) {
    COPY_STRING(runner->request.provider, candidate->provider->name);
    COPY_STRING(runner->request.instance, candidate->instance.name);
}

static double time_allowed(const Runner *runner, RequestKind kind) {
    int launches = kind == REQUEST_SAMPLE ? runner->request.conditions.launches : 1;
    double launch = runner->timeout_seconds > 0
                        ? runner->timeout_seconds
                        : fmax(least_timeout_seconds, slowest_healthy_ratio * runner->load_seconds);
    return launches * launch + runner->load_seconds;
}

bool runner_measure(Runner *runner, RequestKind kind, Candidate *candidate, bool recheck,
                    double *time_us, Error *error) {
    name_instance(runner, candidate);
    runner->request.recheck = recheck;
    if (!ensure_loaded(runner, error) || !send_request(runner, kind, error))
        return false;
    Reply reply;
    WorkerEvent event = worker_receive(&runner->worker, time_allowed(runner, kind), &reply);
    if (event == WORKER_DIED || event == WORKER_TIMED_OUT) {
        candidate_fail(candidate, event == WORKER_DIED ? STATUS_CRASHED : STATUS_TIMEOUT,
                       reply.error.text);
        return true;
    }
    if (event == WORKER_INTERRUPTED || !reply.ok) {
        *error = reply.error;
        return false;
    }
    *time_us = reply.outcome.time_us;
    candidate->max_error = fmax(candidate->max_error, reply.outcome.max_error);
    if (reply.outcome.status != STATUS_OK)
        candidate_fail(candidate, reply.outcome.status, reply.outcome.detail);
    if (reply.outcome.tainted)
        worker_kill(&runner->worker);
    return true;
}

bool runner_time_control(Runner *runner, double *time_us, Error *error) {
    Reply reply;
    if (!ensure_loaded(runner, error) || !runner_ask(runner, REQUEST_CONTROL, NULL, &reply, error))
        return false;
    *time_us = reply.outcome.time_us;
    return true;
}

bool runner_dump(Runner *runner, const Candidate *candidate, const char *folder, Error *error) {
    Reply reply;
    name_instance(runner, candidate);
    COPY_STRING(runner->request.folder, folder);
    return ensure_loaded(runner, error) && runner_ask(runner, REQUEST_DUMP, NULL, &reply, error);
}
