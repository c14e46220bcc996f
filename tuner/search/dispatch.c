// The run's main loop. Each problem in flight is a job in a slot, and moves through these states:
//
//     FREE -> BUILDING -> READY -> RUNNING -> DONE -> FREE
//
// The calling thread admits a problem and decides what is due for it, orders its builds from the
// pool of compilers, and stores it once it is done. It alone touches the database. Each device has
// a thread, its feeder, which takes the earliest READY job and measures it. If a device fails, its
// job is planned again for another.
#include "search/dispatch.h"

#include "backend/devices.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/process.h"
#include "base/progress.h"
#include "search/health/health.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { PROBLEMS_AHEAD = 32 };

// A feeder owns a slot's job while it is SLOT_RUNNING, and the calling thread at all other times.
typedef enum {
    SLOT_FREE,
    SLOT_BUILDING,
    SLOT_READY,
    SLOT_RUNNING,
    SLOT_DONE,
    SLOT_FAILED
} SlotState;

typedef struct Pipeline Pipeline;

// One device, and the thread that feeds it.
typedef struct {
    Pipeline *pipeline;
    Runner *runner, own_runner;
    Monitor *monitor;
    pthread_t thread;
    bool started;
    Error failure;
} Feeder;

typedef struct {
    _Atomic SlotState state;
    size_t task;
    Job job;
    Feeder *_Atomic feeder;
} Slot;

struct Pipeline {
    Search *search;
    const Agenda *agenda;
    Runner *planner, own_planner;
    Builders *builders;
    Feeder *feeders;
    Slot *slots;
    size_t feeder_count, feeders_left, slot_count, admitted, retired;
    Strings warned;

    pthread_mutex_t lock;
    pthread_cond_t work_is_ready;
    int wake; // feeders write to it
    atomic_bool closing, has_measured;
};

// However short the budget, one problem is tuned, so that repeating the command gets somewhere.
static bool only_plans(const Pipeline *pipeline) {
    const Agenda *agenda = pipeline->agenda;
    return agenda->dry ||
           (agenda->deadline > 0 && pipeline->has_measured && clock_seconds() > agenda->deadline);
}

static Slot *earliest_in(const Pipeline *pipeline, SlotState state) {
    Slot *earliest = NULL;
    for (Slot *slot = pipeline->slots; slot < pipeline->slots + pipeline->slot_count; slot++)
        if (slot->state == state && (!earliest || slot->task < earliest->task))
            earliest = slot;
    return earliest;
}

// NULL when the pipeline is closing.
static Slot *claim_slot(Feeder *feeder) {
    Pipeline *pipeline = feeder->pipeline;
    Slot *slot = NULL;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->closing && !(slot = earliest_in(pipeline, SLOT_READY)))
        pthread_cond_wait(&pipeline->work_is_ready, &pipeline->lock);
    if (slot) {
        slot->feeder = feeder;
        slot->state = SLOT_RUNNING;
    }
    pthread_mutex_unlock(&pipeline->lock);
    return slot;
}

static bool run_job(Feeder *feeder, Job *job) {
    Pipeline *pipeline = feeder->pipeline;
    if (!job_choose(job, pipeline->search, feeder->runner, &feeder->failure))
        return false;
    if (!job->has_work || only_plans(pipeline))
        return true;
    pipeline->has_measured = true;
    if (!job_measure(job, pipeline->search, feeder->runner, &feeder->failure))
        return false;
    job->has_reading = monitor_read(feeder->monitor, &job->reading);
    return true;
}

static void *feed_device(void *opaque) {
    Feeder *feeder = opaque;
    if (!feeder->pipeline->agenda->dry)
        feeder->monitor = monitor_open(&feeder->runner->setup.device);
    bool ok = true;
    for (Slot *slot = NULL; ok && (slot = claim_slot(feeder));) {
        ok = run_job(feeder, &slot->job);
        slot->state = ok ? SLOT_DONE : SLOT_FAILED;
        eventfd_write(feeder->pipeline->wake, 1);
    }
    return NULL;
}

static bool plan(Pipeline *pipeline, Slot *slot, Runner *planner, Error *error) {
    Job *job = &slot->job;
    job_clear(job);
    slot->state = SLOT_BUILDING;
    if (!job_plan(job, pipeline->search, planner, error))
        return false;
    if (pipeline->agenda->dry || !only_plans(pipeline))
        builders_order(pipeline->builders, job->problem, &job->candidates, &job->order);
    return true;
}

static Slot *slot_for_next_task(const Pipeline *pipeline) {
    return pipeline->admitted < pipeline->agenda->count ? earliest_in(pipeline, SLOT_FREE) : NULL;
}

// One a step, so that builders and feeders are never left waiting for long.
static bool admit(Pipeline *pipeline, Error *error) {
    Slot *slot = slot_for_next_task(pipeline);
    if (!slot)
        return true;
    slot->task = pipeline->admitted++;
    slot->job.problem = pipeline->agenda->tasks[slot->task].problem;
    // The first device's worker is still idle, and has read the families already.
    return plan(pipeline, slot, slot->task ? pipeline->planner : &pipeline->search->runner, error);
}

static void release_built(Pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    for (Slot *slot = pipeline->slots; slot < pipeline->slots + pipeline->slot_count; slot++) {
        if (slot->state == SLOT_BUILDING &&
            (only_plans(pipeline) || builders_deliver(&slot->job.order, &slot->job.candidates))) {
            slot->state = SLOT_READY;
            pthread_cond_signal(&pipeline->work_is_ready);
        }
    }
    pthread_mutex_unlock(&pipeline->lock);
}

static void advance_progress(const Pipeline *pipeline) {
    if (pipeline->retired < pipeline->agenda->count)
        progress_next(pipeline->agenda->tasks[pipeline->retired].weight);
}

static bool retire_done(Pipeline *pipeline, Error *error) {
    const Agenda *agenda = pipeline->agenda;
    bool ok = true;
    for (Slot *slot = NULL; ok && (slot = earliest_in(pipeline, SLOT_DONE));) {
        Job *job = &slot->job;
        ok = (!job->measured || !pipeline->search->store ||
              job_record(job, pipeline->search, error)) &&
             agenda->finished(agenda->context, slot->task, job, error);
        if (job->has_reading)
            warn_of_doubts(&job->reading, job->card, !pipeline->search->settings.burst,
                           &pipeline->warned);
        if (!job->measured)
            progress_skip();
        job_clear(job);
        slot->state = SLOT_FREE;
        pipeline->retired++;
        advance_progress(pipeline);
    }
    return ok;
}

// The run goes on while any device still works.
static bool reassign_failed(Pipeline *pipeline, Error *error) {
    Slot *slot = earliest_in(pipeline, SLOT_FAILED);
    if (!slot)
        return true;
    const Feeder *feeder = slot->feeder;
    if (feeder->failure.status != EXIT_MACHINE || --pipeline->feeders_left == 0) {
        *error = feeder->failure;
        return false;
    }
    note("gfxtune: going on without device %d: %s", feeder->runner->setup.device.ordinal,
         feeder->failure.text);
    return plan(pipeline, slot, pipeline->planner, error);
}

static void show_progress(const Pipeline *pipeline) {
    const Slot *running = earliest_in(pipeline, SLOT_RUNNING);
    const Slot *building = earliest_in(pipeline, SLOT_BUILDING);
    if (running)
        progress_update(running->feeder->runner->share, "measuring %s", running->job.problem);
    else if (building && building->job.order.count)
        progress_update(0, "compiling %zu of %zu instances", building->job.order.finished,
                        building->job.order.count - 1);
}

static bool step(Pipeline *pipeline, Error *error) {
    if (!admit(pipeline, error))
        return false;
    release_built(pipeline);
    show_progress(pipeline);
    if (!builders_work(pipeline->builders, pipeline->wake, !slot_for_next_task(pipeline), error))
        return false;
    eventfd_read(pipeline->wake, &(eventfd_t){0});
    return retire_done(pipeline, error) && reassign_failed(pipeline, error);
}

static Runner runner_like(const Runner *model, const Device *device, WorkerRole role) {
    Runner runner = {model->setup, role, model->timeout_seconds, model->lookahead};
    runner.setup.device = *device;
    return runner;
}

// Where the CPU is the device, a compiler beside it would spoil its times.
static void set_up(Pipeline *pipeline) {
    Search *search = pipeline->search;
    Runner *first = &search->runner;
    first->setup.cancelled = &pipeline->closing;
    first->worker.cancelled = &pipeline->closing;
    size_t feeders = pipeline->feeders_left = pipeline->feeder_count = 1 + search->other_count;
    pipeline->feeders = allocate(feeders, sizeof(Feeder));
    pipeline->feeders[0].runner = first;
    for (size_t i = 1; i < feeders; i++) {
        Feeder *feeder = &pipeline->feeders[i];
        feeder->own_runner = runner_like(first, &search->other_devices[i - 1], first->role);
        feeder->runner = &feeder->own_runner;
    }
    bool overlaps = !device_is_cpu(&first->setup.device) || feeders > 1;
    pipeline->slot_count = overlaps ? PROBLEMS_AHEAD + feeders : 1;
    pipeline->slots = allocate(pipeline->slot_count, sizeof(Slot));
    pipeline->own_planner = runner_like(first, &first->setup.device,
                                        first->role == WORKER_LISTS ? WORKER_LISTS : WORKER_BUILDS);
    pipeline->planner = overlaps ? &pipeline->own_planner : first;
    int64_t free_cores = larger(1, core_count() - (overlaps ? (int64_t)feeders : 0));
    pipeline->builders =
        builders_open(&pipeline->own_planner.setup, pipeline->agenda->dry ? 0 : (size_t)free_cores);
}

static bool start_feeders(Pipeline *pipeline, Error *error) {
    pipeline->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int cause = pipeline->wake < 0 ? errno : 0;
    for (size_t i = 0; !cause && i < pipeline->feeder_count; i++) {
        Feeder *feeder = &pipeline->feeders[i];
        feeder->pipeline = pipeline;
        cause = pthread_create(&feeder->thread, NULL, feed_device, feeder);
        feeder->started = !cause;
    }
    return !cause || fail(error, EXIT_MACHINE, "cannot start a thread: %s", strerror(cause));
}

static void stop_feeders(Pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    pipeline->closing = true;
    pthread_cond_broadcast(&pipeline->work_is_ready);
    pthread_mutex_unlock(&pipeline->lock);
    for (size_t i = 0; i < pipeline->feeder_count; i++)
        if (pipeline->feeders[i].started)
            pthread_join(pipeline->feeders[i].thread, NULL);
}

static void tear_down(Pipeline *pipeline) {
    for (size_t i = 0; i < pipeline->slot_count; i++)
        job_clear(&pipeline->slots[i].job);
    for (size_t i = 0; i < pipeline->feeder_count; i++) {
        runner_close(&pipeline->feeders[i].own_runner);
        monitor_close(pipeline->feeders[i].monitor);
    }
    Runner *first = &pipeline->search->runner;
    first->setup.cancelled = first->worker.cancelled = NULL;
    first->last_run = NULL;
    builders_close(pipeline->builders);
    runner_close(&pipeline->own_planner);
    strings_free(&pipeline->warned);
    close(pipeline->wake);
    free(pipeline->slots);
    free(pipeline->feeders);
}

bool pipeline_run(Search *search, const Agenda *agenda, Error *error) {
    Pipeline pipeline = {.search = search,
                         .agenda = agenda,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .work_is_ready = PTHREAD_COND_INITIALIZER};
    double total_weight = 0;
    for (size_t i = 0; i < agenda->count; i++)
        total_weight += agenda->tasks[i].weight;
    progress_begin(agenda->count, total_weight);
    advance_progress(&pipeline);

    set_up(&pipeline);
    bool ok = start_feeders(&pipeline, error);
    while (ok && pipeline.retired < agenda->count)
        ok = step(&pipeline, error);
    stop_feeders(&pipeline);
    Error later;
    retire_done(&pipeline, &later);
    progress_end();
    tear_down(&pipeline);
    return ok;
}

static bool keep_candidates(void *context, size_t task, Job *job, Error *error) {
    (void)task, (void)error;
    FOR_EACH_CANDIDATE (candidate, &job->candidates)
        candidate->past = NULL;
    *(Candidates *)context = job->candidates;
    job->candidates = (Candidates){0};
    return true;
}

bool search_problem(Search *search, const char *problem, Candidates *candidates, Error *error) {
    Agenda agenda = {&(Task){problem, 1}, 1, .finished = keep_candidates, .context = candidates};
    return pipeline_run(search, &agenda, error);
}
