#include "search/build.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include "ops/call.h"

#include <poll.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_MILLISECONDS = 100, LONGEST_BUILD_SECONDS = 600 };
static const char unfinished[] = "the compiler did not finish";

struct Build {
    char *key;
    char *problem; // the first that asked for it
    const Provider *provider;
    char *instance; // both NULL for the kernels that check
    bool finished, retried;
    Status status;
    char *failure;
};

typedef struct {
    Worker worker;
    Build *build; // NULL when idle
    double deadline;
} Builder;

struct Builders {
    const WorkerSetup *setup;
    Builder *workers;
    size_t worker_count;
    struct pollfd *waiting; // for each worker, and then for the caller
    Build **queue;
    size_t queued, started;
    void *index; // of the builds, by key
};

Builders *builders_open(const WorkerSetup *setup, size_t count) {
    Builders *builders = allocate(1, sizeof *builders);
    builders->setup = setup;
    builders->worker_count = count;
    builders->workers = allocate(builders->worker_count, sizeof *builders->workers);
    builders->waiting = allocate(builders->worker_count + 1, sizeof *builders->waiting);
    return builders;
}

static void free_build(void *opaque) {
    Build *build = opaque;
    free(build->key);
    free(build->problem);
    free(build->instance);
    free(build->failure);
    free(build);
}

void builders_close(Builders *builders) {
    if (!builders)
        return;
    for (size_t i = 0; i < builders->worker_count; i++)
        (builders->workers[i].build ? worker_kill : worker_stop)(&builders->workers[i].worker);
    tdestroy(builders->index, free_build);
    free((void *)builders->queue);
    free(builders->waiting);
    free(builders->workers);
    free(builders);
}

static int compare_keys(const void *left, const void *right) {
    return strcmp(((const Build *)left)->key, ((const Build *)right)->key);
}

Digest variant_of(const Problem *problem) {
    Text macros = {0};
    problem_macros(problem, &macros);
    Digest digest = digest_start();
    digest_add(&digest, problem->op->name);
    digest_add(&digest, text_string(&macros));
    text_free(&macros);
    return digest;
}

// `candidate` is NULL for the kernels that check.
static const Build *find_or_queue(Builders *builders, const char *problem, const char *variant,
                                  const Candidate *candidate) {
    Build *build = allocate(1, sizeof *build);
    build->problem = duplicate(problem);
    if (candidate) {
        build->provider = candidate->provider;
        build->instance = duplicate(candidate->instance.name);
        variant = candidate->instance.build_key[0] ? candidate->instance.build_key : variant;
    }
    build->key = candidate ? formatted("%s %s %s", variant, build->provider->name, build->instance)
                           : duplicate(variant);
    Build *const *entry = (Build *const *)tsearch(build, &builders->index, compare_keys);
    if (entry && *entry != build) {
        free_build(build);
        return *entry;
    }
    *APPEND(builders->queue, builders->queued) = build;
    return build;
}

static void add_to_order(BuildOrder *order, const Build *build, size_t candidate) {
    APPEND(order->items, order->count)->build = build;
    order->items[order->count - 1].candidate = candidate;
}

void builders_order(Builders *builders, const char *problem, const Candidates *candidates,
                    BuildOrder *order) {
    Problem parsed;
    Digest digest =
        problem_parse(&parsed, problem, &(Error){0}) ? variant_of(&parsed) : digest_start();
    char variant[DIGEST_TEXT_SIZE];
    digest_text(&digest, variant);
    for (size_t i = 0; i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        if (!candidate_is_live(candidate) || !candidate->instance.needs_build)
            continue;
        if (order->count == 0)
            add_to_order(order, find_or_queue(builders, problem, variant, NULL), i);
        size_t before = builders->queued;
        add_to_order(order, find_or_queue(builders, problem, variant, candidate), i);
        order->first_asked += builders->queued - before;
    }
}

static bool begin_build(const Builders *builders, Builder *builder, Build *build, Error *error) {
    if (!builder->worker.pid &&
        !worker_start(&builder->worker, builders->setup, WORKER_BUILDS, error))
        return false;
    builder->build = build;
    builder->deadline = clock_seconds() + LONGEST_BUILD_SECONDS;
    Request request = {.kind = build->instance ? REQUEST_BUILD : REQUEST_BUILD_CHECKS};
    COPY_STRING(request.problem, build->problem);
    if (build->instance) {
        COPY_STRING(request.provider, build->provider->name);
        COPY_STRING(request.instance, build->instance);
    }
    worker_send(&builder->worker, &request);
    return true;
}

bool compiler_broke_down(const char *detail) {
    return starts_with(detail, unfinished) || strstr(detail, "internal compiler error") ||
           strstr(detail, "frontend command failed");
}

// A compiler may run out of memory, or be killed, because of the others beside it. So it gets a
// second try now, and a failure that is not the source's is tried again by the next run.
static bool collect(const Builders *builders, Builder *builder, Error *error) {
    Reply reply;
    WorkerEvent event = worker_receive(&builder->worker, 0, &reply);
    Build *build = builder->build;
    builder->build = NULL;
    bool replied = event == WORKER_REPLIED, failed = !replied || !reply.ok;
    bool lacked_memory = failed && replied && reply.error.out_of_memory;
    if ((event == WORKER_DIED || lacked_memory) && !build->retried) {
        build->retried = true;
        return begin_build(builders, builder, build, error);
    }
    build->finished = true;
    if (!failed)
        return true;
    if (event == WORKER_INTERRUPTED || !build->instance ||
        (replied && !lacked_memory && reply.error.status != EXIT_FOUND)) {
        *error = reply.error;
        return false;
    }
    build->status = lacked_memory ? STATUS_NO_MEMORY : STATUS_COMPILE_ERROR;
    if (event == WORKER_TIMED_OUT)
        build->failure = formatted("%s in %d s", unfinished, LONGEST_BUILD_SECONDS);
    else if (event == WORKER_DIED)
        build->failure = formatted("%s: %s", unfinished, reply.error.text);
    else
        build->failure = duplicate(reply.error.text);
    return true;
}

static bool give_work(Builders *builders, Error *error) {
    for (size_t i = 0; i < builders->worker_count; i++) {
        Builder *builder = &builders->workers[i];
        bool can_start = !builder->build && builders->started < builders->queued;
        if (can_start &&
            !begin_build(builders, builder, builders->queue[builders->started++], error))
            return false;
        builders->waiting[i] =
            (struct pollfd){.fd = builder->build ? builder->worker.socket : -1, .events = POLLIN};
    }
    return true;
}

bool builders_work(Builders *builders, int wake, bool may_wait, Error *error) {
    if (!give_work(builders, error))
        return false;
    builders->waiting[builders->worker_count] = (struct pollfd){.fd = wake, .events = POLLIN};
    poll(builders->waiting, builders->worker_count + 1, may_wait ? POLL_MILLISECONDS : 0);
    for (size_t i = 0; i < builders->worker_count; i++) {
        Builder *builder = &builders->workers[i];
        bool due = builders->waiting[i].revents || clock_seconds() > builder->deadline;
        if (builder->build && due && !collect(builders, builder, error))
            return false;
    }
    return !stop_requested() || fail_as_stopped(error);
}

bool builders_deliver(BuildOrder *order, Candidates *candidates) {
    for (; order->finished < order->count; order->finished++) {
        const Build *build = order->items[order->finished].build;
        if (!build->finished)
            return false;
        if (build->failure)
            candidate_fail(&candidates->items[order->items[order->finished].candidate],
                           build->status, build->failure);
    }
    return true;
}

void build_order_free(BuildOrder *order) {
    free(order->items);
    *order = (BuildOrder){0};
}
