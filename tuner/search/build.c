#include "search/build.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/process.h"
#include "base/progress.h"

#include <poll.h>
#include <stdlib.h>

enum { POLL_MILLISECONDS = 100 };
static const double longest_build_seconds = 600;

typedef struct {
    Worker worker;
    Candidate *candidate; // NULL when idle
    double deadline;
} Builder;

typedef struct {
    const WorkerSetup *setup;
    Request request;
    Candidate **queue;
    size_t total, started, finished;
    Builder *builders;
    struct pollfd *waiting;
    size_t builder_count;
} Pool;

static bool give_work(Pool *pool, Builder *builder, Error *error) {
    if (builder->candidate || pool->started == pool->total)
        return true;
    if (!builder->worker.pid && !worker_start(&builder->worker, pool->setup, WORKER_BUILDS, error))
        return false;
    builder->candidate = pool->queue[pool->started++];
    builder->deadline = clock_seconds() + longest_build_seconds;
    COPY_STRING(pool->request.provider, builder->candidate->provider->name);
    COPY_STRING(pool->request.instance, builder->candidate->instance.name);
    worker_send(&builder->worker, &pool->request);
    return true;
}

static bool collect(Pool *pool, Builder *builder, Error *error) {
    Reply reply;
    WorkerEvent event = worker_receive(&builder->worker, 0, &reply);
    Candidate *candidate = builder->candidate;
    builder->candidate = NULL;
    pool->finished++;
    if (event == WORKER_REPLIED && reply.ok)
        return true;
    if (event == WORKER_INTERRUPTED ||
        (event == WORKER_REPLIED && reply.error.status != EXIT_FOUND)) {
        *error = reply.error;
        return false;
    }
    candidate_fail(candidate, STATUS_COMPILE_ERROR,
                   event == WORKER_TIMED_OUT ? "the compiler did not finish" : reply.error.text);
    return true;
}

static bool turn(Pool *pool, Error *error) {
    for (size_t i = 0; i < pool->builder_count; i++) {
        Builder *builder = &pool->builders[i];
        if (!give_work(pool, builder, error))
            return false;
        pool->waiting[i] = (struct pollfd){.fd = builder->candidate ? builder->worker.socket : -1,
                                           .events = POLLIN};
    }
    progress_update(0, "compiling %zu of %zu instances", pool->finished + 1, pool->total);
    poll(pool->waiting, pool->builder_count, POLL_MILLISECONDS);
    for (size_t i = 0; i < pool->builder_count; i++) {
        Builder *builder = &pool->builders[i];
        bool due =
            pool->waiting[i].revents || clock_seconds() > builder->deadline || stop_requested();
        if (builder->candidate && due && !collect(pool, builder, error))
            return false;
    }
    return true;
}

bool build_candidates(const WorkerSetup *setup, const char *problem, Candidates *candidates,
                      Error *error) {
    Pool pool = {.setup = setup, .request.kind = REQUEST_BUILD};
    COPY_STRING(pool.request.problem, problem);
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate_is_live(candidate) && candidate->instance.needs_build)
            *APPEND(pool.queue, pool.total) = candidate;
    pool.builder_count = (size_t)smaller(core_count(), (int64_t)pool.total);
    pool.builders = allocate(pool.builder_count, sizeof *pool.builders);
    pool.waiting = allocate(pool.builder_count, sizeof *pool.waiting);
    bool ok = true;
    while (ok && pool.finished < pool.total)
        ok = turn(&pool, error);
    for (size_t i = 0; i < pool.builder_count; i++)
        (ok ? worker_stop : worker_kill)(&pool.builders[i].worker);
    free(pool.waiting);
    free(pool.builders);
    free((void *)pool.queue);
    return ok;
}
