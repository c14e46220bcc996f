#include "search/runner.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>

// Time limits grow with the problem: they are multiples of the time that its reference took.
static const double least_timeout_seconds = 60, slowest_healthy_ratio = 100;
static const double least_preparing_seconds = 120, least_screening_seconds = 2,
                    least_watching_seconds = 0.2;
static const double longest_listing_seconds = 600;

void runner_close(Runner *runner) {
    worker_stop(&runner->worker);
}

void runner_set_problem(Runner *runner, const char *problem) {
    COPY_STRING(runner->request.problem, problem ? problem : "");
    runner->loaded = runner->checks_singly = false;
    runner->last_run = NULL;
    runner->share = 0;
}

static bool ensure_started(Runner *runner, Error *error) {
    if (runner->worker.pid)
        return true;
    runner->loaded = runner->worker_is_used = false;
    runner->last_run = NULL;
    return worker_start(&runner->worker, &runner->setup, runner->role, error);
}

static bool is_good(WorkerEvent event, const Reply *reply, Error *error) {
    if (event == WORKER_REPLIED && reply->ok)
        return true;
    *error = reply->error;
    return false;
}

// Only a worker that has run instances can have been harmed by one.
static bool may_ask_again(const Runner *runner, WorkerEvent event) {
    return event == WORKER_DIED && runner->worker_is_used;
}

static WorkerEvent ask_once(Runner *runner, RequestKind kind, Reply *reply) {
    runner->request.kind = kind;
    worker_send(&runner->worker, &runner->request);
    bool may_hang = kind == REQUEST_PROVIDER || kind == REQUEST_LIST; // in a vendor's library
    return worker_receive(&runner->worker, may_hang ? longest_listing_seconds : INFINITY, reply);
}

bool runner_ask(Runner *runner, RequestKind kind, const Provider *provider, Reply *reply,
                Error *error) {
    if (provider)
        COPY_STRING(runner->request.provider, provider->name);
    if (!ensure_started(runner, error))
        return false;
    WorkerEvent event = ask_once(runner, kind, reply);
    if (may_ask_again(runner, event))
        return runner_ask(runner, kind, NULL, reply, error);
    return is_good(event, reply, error);
}

bool runner_lost_worker(const Runner *runner, const Error *error) {
    return !runner->worker.pid && error->status == EXIT_MACHINE;
}

bool runner_list(Runner *runner, const Provider *provider, Candidates *candidates, Error *error) {
    Reply reply;
    bool ok = runner_ask(runner, REQUEST_LIST, provider, &reply, error);
    for (; ok && reply.more;
         ok = is_good(worker_receive(&runner->worker, INFINITY, &reply), &reply, error))
        *APPEND(candidates->items, candidates->count) = (Candidate){.provider = provider,
                                                                    .instance = reply.instance,

                                                                    .max_error = NAN,
                                                                    .integer_us = NAN,
                                                                    .first_us = NAN,
                                                                    .launches = 1};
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

static bool ensure_ready(Runner *runner, RequestKind kind, Error *error) {
    return kind == REQUEST_PREPARE ? ensure_started(runner, error) : ensure_loaded(runner, error);
}

static void name_instance(Runner *runner, const Candidate *candidate) {
    COPY_STRING(runner->request.provider, candidate->provider->name);
    COPY_STRING(runner->request.instance, candidate->instance.name);
}

static void send_turn(Runner *runner, RequestKind kind, const Candidate *candidate) {
    name_instance(runner, candidate);
    runner->request.kind = kind;
    runner->request.launches = candidate->launches;
    runner->request.lead_in = candidate->lead_in;
    worker_send(&runner->worker, &runner->request);
}

// One launch gets the whole timeout, and a sample's others four times what the check took.
static double time_allowed(const Runner *runner, RequestKind kind, const Candidate *candidate) {
    if (kind == REQUEST_PREPARE)
        return fmax(least_preparing_seconds, runner->timeout_seconds);
    double launch = runner->timeout_seconds > 0
                        ? runner->timeout_seconds
                        : fmax(least_timeout_seconds, slowest_healthy_ratio * runner->load_seconds);
    double others =
        kind == REQUEST_CHECK ? 0 : 4e-6 * candidate_launches(candidate) * candidate->first_us;
    return launch + others + runner->load_seconds;
}

// Repeats the candidate's turns in a worker of its own. `event` and `reply` are the last turn's.
static bool replay(Runner *runner, RequestKind kind, const Candidate *candidate, WorkerEvent *event,
                   Reply *reply, Error *error) {
    worker_kill(&runner->worker);
    if (!ensure_ready(runner, kind, error))
        return false;
    for (int turn = 0; turn <= candidate->turns; turn++) {
        send_turn(runner, kind, candidate);
        *event = worker_receive(&runner->worker, time_allowed(runner, kind, candidate), reply);
        if (*event != WORKER_REPLIED || !reply->ok || reply->outcome.status != STATUS_OK)
            break;
    }
    runner->worker_is_used = true;
    return true;
}

// Fails the suspect if a worker that has run nothing else dies within `seconds` of running it.
static bool check_for_late_crash(Runner *runner, Candidate *suspect, double seconds, Error *error) {
    WorkerEvent event = WORKER_REPLIED;
    Reply reply;
    if (!replay(runner, REQUEST_CHECK, suspect, &event, &reply, error))
        return false;
    if (event == WORKER_REPLIED)
        event = worker_receive(&runner->worker, seconds, &reply);
    worker_kill(&runner->worker);
    if (event == WORKER_DIED) {
        error_append(&reply.error, ", after the instance had returned");
        candidate_fail(suspect, STATUS_CRASHED, reply.error.text);
    }
    return true;
}

// A worker can be killed by the system, or by something that an earlier instance left behind. So
// the candidate is blamed only if it also kills a fresh worker, or if this is the second death
// under it that no other instance explains.
static bool assign_blame(Runner *runner, RequestKind kind, Candidate *candidate, double seconds,
                         WorkerEvent *event, Reply *reply, Error *error) {
    Candidate *suspect = runner->last_run == candidate ? NULL : runner->last_run;
    Reply death = *reply;
    if (!replay(runner, kind, candidate, event, reply, error))
        return false;
    if (*event != WORKER_REPLIED)
        return true;
    if (suspect && kind != REQUEST_PREPARE &&
        !check_for_late_crash(runner, suspect, least_watching_seconds + 2 * seconds, error))
        return false;
    if (suspect && suspect->status == STATUS_CRASHED)
        return true;
    if (candidate->suspected) {
        *event = WORKER_DIED;
        *reply = death;
    }
    candidate->suspected = true;
    return true;
}

static void take_outcome(Runner *runner, RequestKind kind, Candidate *candidate,
                         const Outcome *outcome) {
    if (kind != REQUEST_PREPARE) {
        candidate->turns++;
        candidate->latest_us = outcome->time_us;
        candidate->max_error = fmax(candidate->max_error, outcome->max_error);
        runner->worker_is_used = true;
        runner->last_run = candidate;
    }
    if (outcome->status != STATUS_OK)
        candidate_fail(candidate, outcome->status, outcome->detail);
    if (outcome->tainted)
        worker_kill(&runner->worker);
}

// Clears `queue_stands` when the requests that were waiting behind this one are lost.
static bool receive_turn(Runner *runner, RequestKind kind, Candidate *candidate, bool *queue_stands,
                         Error *error) {
    Reply reply;
    double started_at = clock_seconds();
    WorkerEvent event =
        worker_receive(&runner->worker, time_allowed(runner, kind, candidate), &reply);
    *queue_stands = event == WORKER_REPLIED && !reply.outcome.tainted;
    if (may_ask_again(runner, event) &&
        !assign_blame(runner, kind, candidate, clock_seconds() - started_at, &event, &reply, error))
        return false;
    if (event == WORKER_DIED || event == WORKER_TIMED_OUT) {
        candidate_fail(candidate, event == WORKER_DIED ? STATUS_CRASHED : STATUS_TIMEOUT,
                       reply.error.text);
        return true;
    }
    if (!is_good(event, &reply, error)) {
        worker_kill(&runner->worker);
        return false;
    }
    take_outcome(runner, kind, candidate, &reply.outcome);
    candidate->erratic = reply.erratic;
    return true;
}

// The worker answers each request before it reads the next, so we know which one it died on.
bool runner_measure(Runner *runner, RequestKind kind, const Subset *subset, double progress,
                    Error *error) {
    for (size_t done = 0, sent = 0; done < subset->count; done++) {
        if (!ensure_ready(runner, kind, error))
            return false;
        for (; sent < subset->count && sent <= done + runner->lookahead; sent++)
            send_turn(runner, kind, subset->items[sent]);
        bool queue_stands = true;
        if (!receive_turn(runner, kind, subset->items[done], &queue_stands, error))
            return false;
        if (!queue_stands)
            sent = done + 1;
        runner->share = runner->share + progress / (double)subset->count;
    }
    return true;
}

static void name_group(Request *request, const Subset *subset) {
    COPY_STRING(request->provider, subset->items[0]->provider->name);
    request->group.count = (int)subset->count;
    for (size_t i = 0; i < subset->count; i++)
        COPY_STRING(request->group.names[i], subset->items[i]->instance.name);
}

// The time limit is short: running out of it only means that the group is checked one by one.
bool runner_screen(Runner *runner, const Subset *group, Screening *screening, Error *error) {
    if (!ensure_loaded(runner, error))
        return false;
    double seconds = fmin(time_allowed(runner, REQUEST_CHECK, group->items[0]),
                          least_screening_seconds + slowest_healthy_ratio * runner->load_seconds);
    Reply reply;
    name_group(&runner->request, group);
    runner->request.kind = REQUEST_SCREEN;
    worker_send(&runner->worker, &runner->request);
    WorkerEvent event = worker_receive(&runner->worker, seconds, &reply);
    if (event == WORKER_INTERRUPTED)
        return is_good(event, &reply, error);
    bool came_through = event == WORKER_REPLIED && reply.ok;
    *screening = came_through ? reply.screening : (Screening){0};
    runner->checks_singly = !came_through || screening->fault.status != STATUS_OK;
    runner->worker_is_used = true;
    if (!came_through || screening->fault.tainted)
        worker_kill(&runner->worker);
    for (int i = 0; !runner->checks_singly && i < screening->count; i++)
        take_outcome(runner, REQUEST_CHECK, group->items[i],
                     &(Outcome){STATUS_OK, screening->times_us[i], screening->max_errors[i]});
    return true;
}

bool runner_time_control(Runner *runner, double *time_us, Error *error) {
    Reply reply;
    if (!ensure_loaded(runner, error))
        return false;
    WorkerEvent event = ask_once(runner, REQUEST_CONTROL, &reply);
    if (may_ask_again(runner, event))
        return runner_time_control(runner, time_us, error);
    if (!is_good(event, &reply, error))
        return false;
    *time_us = reply.outcome.time_us;
    return true;
}

bool runner_dump(Runner *runner, const Candidate *candidate, const char *folder, Error *error) {
    Reply reply;
    name_instance(runner, candidate);
    COPY_STRING(runner->request.folder, folder);
    return ensure_loaded(runner, error) &&
           is_good(ask_once(runner, REQUEST_DUMP, &reply), &reply, error);
}
