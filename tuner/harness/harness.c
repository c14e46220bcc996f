#include "harness/harness.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/number.h"
#include "harness/inputs.h"
#include "harness/npy.h"
#include "harness/reference.h"
#include "harness/verify.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { USUAL_ALIGN = 16 };

bool harness_open(Harness *harness, Checker *checker, const Problem *problem, Error *error) {
    *harness = (Harness){.checker = checker, .problem = *problem, .bytes = problem_bytes(problem)};
    return buffers_allocate(&harness->buffers, checker->backend, problem, error);
}

static void forget_recordings(Harness *harness) {
    for (size_t i = 0; i < harness->recording_count; i++)
        harness->checker->backend->free_graph(harness->recordings[i].graph);
    free(harness->recordings);
    harness->recordings = NULL;
    harness->recording_count = 0;
}

void harness_close(Harness *harness) {
    forget_recordings(harness);
    buffers_free(&harness->buffers);
    harness->checker = NULL;
}

bool harness_load(Harness *harness, const Conditions *conditions, Error *error) {
    Buffers *buffers = &harness->buffers;
    forget_recordings(harness);
    harness->conditions = *conditions;
    // Timing uses what an allocator gives, unless the problem itself says that pointers are worse.
    int64_t align = problem_integer(&harness->problem, "align");
    buffers->shift = conditions->awkward || align < USUAL_ALIGN ? align : 0;
    if (conditions->cold && !checker_reserve_scratch(harness->checker, INT32_MAX, error))
        return false;
    // No launch of a cold sample may find what an earlier one left in the cache.
    buffers_resize(buffers, conditions->cold ? conditions->launches : 1);
    if (conditions->cold)
        harness->conditions.launches = buffers->set_count;

    harness->output_poisoned = true;
    harness->round = 0;
    bool ok = buffers->backend->fill(harness->checker->wanted_rounds, 0, sizeof(int64_t), error) &&
              make_inputs(harness, conditions->init, error) &&
              (conditions->init != GFXTUNE_INIT_EDGE || count_rounds(harness, error)) &&
              poison_outputs(harness, 0, error) &&
              (!conditions->verify || harness_compute_reference(harness, error));
    for (int set = 1; ok && set < buffers->set_count; set++)
        ok = buffers->backend->copy(buffers_set(buffers, set), buffers_set(buffers, 0),
                                    buffers->first_set.bytes, error);
    return ok && buffers->backend->wait(error);
}

static void blame(Outcome *outcome, Status status, const Error *cause) {
    outcome->status = status;
    outcome->tainted = status == STATUS_CRASHED;
    COPY_STRING(outcome->detail, cause->text);
}

// A call that fails and leaves the device well was refused; anything else is a crash.
static void blame_launch(const Harness *harness, Outcome *outcome, const Error *cause) {
    Error later;
    bool device_is_well = harness->checker->backend->wait(&later);
    blame(outcome, device_is_well ? STATUS_UNSUPPORTED : STATUS_CRASHED,
          device_is_well ? cause : &later);
}

bool blame_preparing(Outcome *outcome, const Error *cause) {
    if (cause->out_of_memory || cause->status == EXIT_FOUND)
        blame(outcome, cause->out_of_memory ? STATUS_NO_MEMORY : STATUS_COMPILE_ERROR, cause);
    else if (cause->status == EXIT_USAGE)
        blame(outcome, STATUS_UNSUPPORTED, cause);
    return outcome->status != STATUS_OK;
}

static bool prepare(Harness *harness, const Subject *subject, Outcome *outcome, Error *error) {
    *outcome = (Outcome){.time_us = NAN, .max_error = NAN};
    bool moved = false;
    bool ok = subject->provider->prepare(subject->state, subject->index, error) &&
              buffers_reserve_workspace(&harness->buffers, subject->instance->workspace_bytes,
                                        &moved, error);
    if (moved)
        forget_recordings(harness);
    return ok || blame_preparing(outcome, error);
}

static bool enqueue(const Harness *harness, const Subject *subject, void *const *pointers,
                    Error *error) {
    return subject->provider->enqueue(subject->state, subject->index, pointers,
                                      buffers_workspace(&harness->buffers), error);
}

// It is due whenever the inputs or the workspace may have changed. All sets hold the same inputs.
static bool stage(const Harness *harness, const Subject *subject, Error *error) {
    void *pointers[MAX_TENSORS];
    buffers_pointers(&harness->buffers, 0, pointers);
    return !subject->provider->stage ||
           subject->provider->stage(subject->state, subject->index, pointers,
                                    buffers_workspace(&harness->buffers), error);
}

// Copies the addend into the output, and points the kernel at it there.
static bool move_addend_in_place(const Harness *harness, void **pointers, Error *error) {
    const Buffers *buffers = &harness->buffers;
    for (int i = 0; i < buffers->tensor_count; i++) {
        if (buffers->tensors[i].role != TENSOR_ADDEND)
            continue;
        gfxtune_view stored = view_stored(&buffers->tensors[i].view, NULL);
        gfxtune_check_args arguments = tensor_arguments(buffers, 0, buffers->first_output, &stored);
        arguments.source = pointers[i];
        pointers[i] = arguments.data;
        if (view_span(&stored) == arguments.count)
            return buffers->backend->copy(arguments.data, arguments.source,
                                          tensor_bytes(&buffers->tensors[i]), error);
        return checker_launch(harness->checker, CHECK_COPY_ELEMENTS, &arguments, error);
    }
    return true;
}

// ROCm submits a graph launch by launch, and an idle device would time that too. An eviction keeps
// the device busy by itself.
static bool start_timing(const Harness *harness, int clock, bool is_graph, Error *error) {
    const Checker *checker = harness->checker;
    return (harness->conditions.cold
                ? checker_evict_caches(checker, error)
                : !is_graph || checker_keep_busy(checker, harness->conditions.launches, error)) &&
           checker->backend->start_clock(clock, error);
}

static bool begin_check(Harness *harness, const Subject *subject, int clock, void **pointers,
                        Error *error) {
    buffers_pointers(&harness->buffers, 0, pointers);
    return (harness->output_poisoned || poison_outputs(harness, 0, error)) &&
           poison_workspace(harness, subject->instance->workspace_bytes, error) &&
           stage(harness, subject, error) &&
           (!harness->conditions.awkward || move_addend_in_place(harness, pointers, error)) &&
           start_timing(harness, clock, false, error);
}

static bool check_launch(Harness *harness, const Subject *subject, Outcome *outcome, Error *error) {
    const Backend *backend = harness->checker->backend;
    bool verify = harness->conditions.verify;
    void *pointers[MAX_TENSORS];
    if (!begin_check(harness, subject, 0, pointers, error))
        return false;
    if (!enqueue(harness, subject, pointers, error) || !backend->stop_clock(0, error) ||
        (verify && !verify_set(harness, 0, subject->instance->workspace_bytes, outcome, error)) ||
        !backend->elapsed(0, &outcome->time_us, error))
        blame_launch(harness, outcome, error);
    harness->output_poisoned = verify && outcome->status == STATUS_OK;
    return true;
}

// A launch on other data comes first, to catch a kernel that remembers its inputs by their address.
static bool check_on_edge_values(Harness *harness, const Subject *subject, Outcome *outcome,
                                 Error *error) {
    void *pointers[MAX_TENSORS];
    buffers_pointers(&harness->buffers, 0, pointers);
    harness->output_poisoned = false;
    if (!make_inputs(harness, GFXTUNE_INIT_DECIMAL, error))
        return false;
    if (!stage(harness, subject, error) || !enqueue(harness, subject, pointers, error) ||
        !harness->buffers.backend->wait(error))
        blame_launch(harness, outcome, error);
    for (int round = 0; round < harness->rounds && outcome->status == STATUS_OK; round++) {
        bool has_reference = round == harness->round;
        harness->round = round;
        if (!make_round_inputs(harness, error) ||
            (!has_reference && !harness_compute_reference(harness, error)) ||
            !check_launch(harness, subject, outcome, error))
            return false;
    }
    outcome->max_error = NAN; // errors at such different scales cannot be compared
    return true;
}

bool harness_check(Harness *harness, const Subject *subject, Outcome *outcome, Error *error) {
    if (!prepare(harness, subject, outcome, error))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    return harness->conditions.init == GFXTUNE_INIT_EDGE
               ? check_on_edge_values(harness, subject, outcome, error)
               : check_launch(harness, subject, outcome, error);
}

bool harness_screen(Harness *harness, const Subject *subjects, int count, Screening *screening,
                    Error *error) {
    const Backend *backend = harness->checker->backend;
    *screening = (Screening){0};
    if (harness->conditions.init == GFXTUNE_INIT_EDGE)
        return true;
    bool ok = clear_findings(harness, count, error);
    for (int i = 0; ok && i < count; screening->count = ++i) {
        Outcome prepared;
        void *pointers[MAX_TENSORS];
        if (!prepare(harness, &subjects[i], &prepared, error) || prepared.status != STATUS_OK)
            break;
        ok = begin_check(harness, &subjects[i], i, pointers, error) &&
             enqueue(harness, &subjects[i], pointers, error) && backend->stop_clock(i, error) &&
             scan_launch(harness, i, subjects[i].instance->workspace_bytes, error);
        harness->output_poisoned = true;
    }
    ok = ok && judge_launches(harness, screening, error);
    for (int i = 0; ok && i < screening->count; i++)
        ok = backend->elapsed(i, &screening->times_us[i], error);
    harness->output_poisoned &= ok && screening->fault.status == STATUS_OK;
    return ok;
}

static bool enqueue_sample(const Harness *harness, const Subject *subject, Error *error) {
    for (int launch = 0; launch < harness->conditions.launches; launch++) {
        void *pointers[MAX_TENSORS];
        buffers_pointers(&harness->buffers, launch % harness->buffers.set_count, pointers);
        if (!enqueue(harness, subject, pointers, error))
            return false;
    }
    return true;
}

// Leaves `graph` NULL when a sample is better launched directly.
static bool find_graph(Harness *harness, const Subject *subject, void **graph, Error *error) {
    const Backend *backend = harness->checker->backend;
    if (!backend->begin_graph || harness->conditions.launches == 1)
        return true;
    for (size_t i = 0; i < harness->recording_count; i++) {
        if (harness->recordings[i].instance == subject->instance) {
            *graph = harness->recordings[i].graph;
            return true;
        }
    }
    if (!backend->begin_graph(error))
        return false;
    Error ending;
    bool recorded = enqueue_sample(harness, subject, error);
    if (!backend->end_graph(graph, recorded ? error : &ending))
        return false;
    if (!recorded) {
        backend->free_graph(*graph);
        return false;
    }
    *APPEND(harness->recordings, harness->recording_count) = (Recording){subject->instance, *graph};
    return backend->upload_graph(*graph, error);
}

static bool launch_samples(const Harness *harness, const Subject *subject, void *graph, int count,
                           Error *error) {
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = graph ? harness->checker->backend->launch_graph(graph, error)
                   : enqueue_sample(harness, subject, error);
    return ok;
}

bool harness_sample(Harness *harness, const Subject *subject, bool recheck, Outcome *outcome,
                    Error *error) {
    if (!prepare(harness, subject, outcome, error))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    const Backend *backend = harness->checker->backend;
    int last_set = (harness->conditions.launches - 1) % harness->buffers.set_count;
    int64_t workspace_bytes = subject->instance->workspace_bytes;
    recheck &= harness->conditions.verify;
    harness->output_poisoned = false;
    void *graph = NULL;
    bool ok = stage(harness, subject, error) && find_graph(harness, subject, &graph, error) &&
              (!recheck || (poison_outputs(harness, last_set, error) &&
                            poison_workspace(harness, workspace_bytes, error) &&
                            stage(harness, subject, error))) &&
              start_timing(harness, 0, graph != NULL, error) &&
              launch_samples(harness, subject, graph, 1, error) && backend->stop_clock(0, error) &&
              (!recheck || verify_set(harness, last_set, workspace_bytes, outcome, error)) &&
              backend->elapsed(0, &outcome->time_us, error);
    if (!ok)
        blame_launch(harness, outcome, error);
    outcome->time_us /= harness->conditions.launches;
    return true;
}

bool harness_enqueue(Harness *harness, const Subject *subject, int samples, Outcome *outcome,
                     Error *error) {
    if (!prepare(harness, subject, outcome, error))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    harness->output_poisoned = false;
    void *graph = NULL;
    if (!stage(harness, subject, error) || !find_graph(harness, subject, &graph, error) ||
        !launch_samples(harness, subject, graph, samples, error))
        blame_launch(harness, outcome, error);
    return true;
}

bool harness_needs_no_eviction(const Harness *harness) {
    return !harness->conditions.cold || harness->conditions.launches * harness->bytes >=
                                            (double)checker_eviction_bytes(harness->checker);
}

static bool clock_samples(const Harness *harness, const Subject *subject, void *graph, int count,
                          int clock, Error *error) {
    const Backend *backend = harness->checker->backend;
    return backend->start_clock(clock, error) &&
           launch_samples(harness, subject, graph, count, error) &&
           backend->stop_clock(clock, error);
}

// A plain launch takes a little longer than a graph's, and programs use both, so the time is
// midway. The plain ones are queued while the graphs run, which keeps the host's own delays out of
// it.
static bool time_both_ways(Harness *harness, const Subject *subject, int samples, double *time_us,
                           Error *error) {
    enum { MOST_PLAIN_SAMPLES = 2 };
    static const double least_plain_us = 8; // no host keeps up with shorter launches
    const Backend *backend = harness->checker->backend;
    void *graph = NULL;
    if (!find_graph(harness, subject, &graph, error))
        return false;
    int launches = harness->conditions.launches;
    int plain = graph ? (int)smaller(MOST_PLAIN_SAMPLES, samples / 2) : 0;
    double plain_us = 0;
    if (!clock_samples(harness, subject, graph, samples - plain, 0, error) ||
        (plain && !(clock_samples(harness, subject, NULL, plain, 1, error) &&
                    backend->elapsed(1, &plain_us, error))) ||
        !backend->elapsed(0, time_us, error))
        return false;
    *time_us /= (samples - plain) * launches;
    if (plain && *time_us >= least_plain_us)
        *time_us = (*time_us + plain_us / (plain * launches)) / 2;
    return true;
}

bool harness_time_unbroken(Harness *harness, const Subject *subject, int samples, Outcome *outcome,
                           Error *error) {
    if (!harness_enqueue(harness, subject, 1, outcome, error))
        return false;
    if (outcome->status == STATUS_OK &&
        !time_both_ways(harness, subject, samples, &outcome->time_us, error))
        blame_launch(harness, outcome, error);
    return true;
}

static bool dump_tensor(const Harness *harness, int index, const char *folder, Error *error) {
    const Buffers *buffers = &harness->buffers;
    const Tensor *tensor = &buffers->tensors[index];
    char *path = formatted("%s/%s.npy", folder, tensor->name);
    if (tensor->role == TENSOR_UNUSED) { // an earlier dump's would pass for this problem's
        unlink(path);
        free(path);
        return true;
    }
    void *data = allocate((size_t)logical_bytes(tensor), 1);
    bool ok = buffers->backend->read(data, buffers_logical(buffers, index), logical_bytes(tensor),
                                     error) &&
              npy_write(path, tensor, harness->checker->device->arch, data, error);
    free(data);
    free(path);
    return ok;
}

bool harness_dump(Harness *harness, const Subject *subject, const char *folder, Error *error) {
    Outcome outcome;
    void *pointers[MAX_TENSORS];
    buffers_pointers(&harness->buffers, 0, pointers);
    harness->output_poisoned = false;
    bool ok = make_folders(folder, error) && prepare(harness, subject, &outcome, error) &&
              outcome.status == STATUS_OK && poison_outputs(harness, 0, error) &&
              stage(harness, subject, error) && enqueue(harness, subject, pointers, error);
    for (int i = 0; ok && i < harness->buffers.tensor_count; i++)
        ok = dump_tensor(harness, i, folder, error);
    return ok;
}
