#include "bench/bench.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/number.h"
#include "bench/inputs.h"
#include "bench/npy.h"
#include "bench/verify.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { USUAL_ALIGN = 16 };

bool bench_open(Bench *bench, Checker *checker, const Problem *problem, Error *error) {
    *bench = (Bench){.checker = checker, .problem = *problem};
    return buffers_allocate(&bench->buffers, checker->backend, problem, error);
}

static void forget_recordings(Bench *bench) {
    for (size_t i = 0; i < bench->recording_count; i++)
        bench->checker->backend->free_graph(bench->recordings[i].graph);
    free(bench->recordings);
    bench->recordings = NULL;
    bench->recording_count = 0;
}

void bench_close(Bench *bench) {
    forget_recordings(bench);
    buffers_free(&bench->buffers);
    bench->checker = NULL;
}

bool bench_compute_reference(Bench *bench, Error *error) {
    void *pointers[MAX_TENSORS];
    buffers_pointers(&bench->buffers, 0, pointers);
    Call call;
    call_init(&call, &bench->problem);
    call_bind(&call, pointers, NULL);
    gfxtune_reference_header header = {(double *)bench->buffers.expected.memory,
                                       (float *)bench->buffers.allowed.memory,
                                       bench->conditions.init};
    return checker_launch_reference(bench->checker, &bench->problem, &call, &header, error) &&
           record_checksums(bench, error);
}

bool bench_load(Bench *bench, const Conditions *conditions, Error *error) {
    Buffers *buffers = &bench->buffers;
    forget_recordings(bench);
    bench->conditions = *conditions;
    // Timing uses what an allocator gives, unless the problem itself says that pointers are worse.
    int64_t align = problem_integer(&bench->problem, "align");
    buffers->shift = conditions->awkward || align < USUAL_ALIGN ? align : 0;
    // No launch of a cold sample may find what an earlier one left in the cache.
    buffers_resize(buffers, conditions->cold ? conditions->launches : 1);
    if (conditions->cold)
        bench->conditions.launches = buffers->set_count;

    bench->output_poisoned = true;
    bool ok = fill_inputs(bench->checker, buffers, conditions->init, conditions->seed, error) &&
              poison_outputs(bench, 0, error) &&
              (!conditions->verify || bench_compute_reference(bench, error));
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
static void blame_launch(const Bench *bench, Outcome *outcome, const Error *cause) {
    Error later;
    bool device_is_well = bench->checker->backend->wait(&later);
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

static bool prepare(Bench *bench, const Subject *subject, Outcome *outcome, Error *error) {
    *outcome = (Outcome){.time_us = NAN, .max_error = NAN};
    bool moved = false;
    bool ok = subject->provider->prepare(subject->state, subject->index, error) &&
              buffers_reserve_workspace(&bench->buffers, subject->instance->workspace_bytes, &moved,
                                        error);
    if (moved)
        forget_recordings(bench);
    return ok || blame_preparing(outcome, error);
}

static bool enqueue(const Bench *bench, const Subject *subject, void *const *pointers,
                    Error *error) {
    return subject->provider->enqueue(subject->state, subject->index, pointers,
                                      buffers_workspace(&bench->buffers), error);
}

// Copies the addend into the output, and points the kernel at it there.
static bool move_addend_in_place(const Bench *bench, void **pointers, Error *error) {
    const Buffers *buffers = &bench->buffers;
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
        return checker_launch(bench->checker, CHECK_COPY_ELEMENTS, &arguments, error);
    }
    return true;
}

static bool start_timing(const Bench *bench, int clock, Error *error) {
    return (!bench->conditions.cold || checker_evict_caches(bench->checker, error)) &&
           bench->checker->backend->start_clock(clock, error);
}

static bool begin_check(Bench *bench, const Subject *subject, int clock, void **pointers,
                        Error *error) {
    buffers_pointers(&bench->buffers, 0, pointers);
    return (bench->output_poisoned || poison_outputs(bench, 0, error)) &&
           poison_workspace(bench, subject->instance->workspace_bytes, error) &&
           (!bench->conditions.awkward || move_addend_in_place(bench, pointers, error)) &&
           start_timing(bench, clock, error);
}

bool bench_check(Bench *bench, const Subject *subject, Outcome *outcome, Error *error) {
    if (!prepare(bench, subject, outcome, error))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    const Backend *backend = bench->checker->backend;
    bool verify = bench->conditions.verify;
    void *pointers[MAX_TENSORS];
    if (!begin_check(bench, subject, 0, pointers, error))
        return false;
    if (!enqueue(bench, subject, pointers, error) || !backend->stop_clock(0, error) ||
        (verify && !verify_set(bench, 0, subject->instance->workspace_bytes, outcome, error)) ||
        !backend->elapsed(0, &outcome->time_us, error))
        blame_launch(bench, outcome, error);
    bench->output_poisoned = verify && outcome->status == STATUS_OK;
    return true;
}

bool bench_screen(Bench *bench, const Subject *subjects, int count, Screening *screening,
                  Error *error) {
    const Backend *backend = bench->checker->backend;
    *screening = (Screening){0};
    bool ok = clear_findings(bench, count, error);
    for (int i = 0; ok && i < count; screening->count = ++i) {
        Outcome prepared;
        void *pointers[MAX_TENSORS];
        if (!prepare(bench, &subjects[i], &prepared, error) || prepared.status != STATUS_OK)
            break;
        ok = begin_check(bench, &subjects[i], i, pointers, error) &&
             enqueue(bench, &subjects[i], pointers, error) && backend->stop_clock(i, error) &&
             scan_launch(bench, i, subjects[i].instance->workspace_bytes, error);
        bench->output_poisoned = true;
    }
    ok = ok && judge_launches(bench, screening, error);
    for (int i = 0; ok && i < screening->count; i++)
        ok = backend->elapsed(i, &screening->times_us[i], error);
    bench->output_poisoned &= ok && screening->fault.status == STATUS_OK;
    return ok;
}

static bool enqueue_sample(const Bench *bench, const Subject *subject, Error *error) {
    for (int launch = 0; launch < bench->conditions.launches; launch++) {
        void *pointers[MAX_TENSORS];
        buffers_pointers(&bench->buffers, launch % bench->buffers.set_count, pointers);
        if (!enqueue(bench, subject, pointers, error))
            return false;
    }
    return true;
}

// Leaves `graph` NULL when a sample is better launched directly.
static bool find_graph(Bench *bench, const Subject *subject, void **graph, Error *error) {
    const Backend *backend = bench->checker->backend;
    if (!backend->begin_graph || bench->conditions.launches == 1)
        return true;
    for (size_t i = 0; i < bench->recording_count; i++) {
        if (bench->recordings[i].instance == subject->instance) {
            *graph = bench->recordings[i].graph;
            return true;
        }
    }
    if (!backend->begin_graph(error))
        return false;
    Error ending;
    bool recorded = enqueue_sample(bench, subject, error);
    if (!backend->end_graph(graph, recorded ? error : &ending))
        return false;
    if (!recorded) {
        backend->free_graph(*graph);
        return false;
    }
    *APPEND(bench->recordings, bench->recording_count) = (Recording){subject->instance, *graph};
    return backend->upload_graph(*graph, error);
}

bool bench_sample(Bench *bench, const Subject *subject, bool recheck, Outcome *outcome,
                  Error *error) {
    if (!prepare(bench, subject, outcome, error))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    const Backend *backend = bench->checker->backend;
    int last_set = (bench->conditions.launches - 1) % bench->buffers.set_count;
    int64_t workspace_bytes = subject->instance->workspace_bytes;
    recheck &= bench->conditions.verify;
    bench->output_poisoned = false;
    void *graph = NULL;
    bool ok =
        find_graph(bench, subject, &graph, error) &&
        (!recheck || (poison_outputs(bench, last_set, error) &&
                      poison_workspace(bench, workspace_bytes, error))) &&
        start_timing(bench, 0, error) &&
        (graph ? backend->launch_graph(graph, error) : enqueue_sample(bench, subject, error)) &&
        backend->stop_clock(0, error) &&
        (!recheck || verify_set(bench, last_set, workspace_bytes, outcome, error)) &&
        backend->elapsed(0, &outcome->time_us, error);
    if (!ok)
        blame_launch(bench, outcome, error);
    outcome->time_us /= bench->conditions.launches;
    return true;
}

static bool dump_tensor(const Bench *bench, int index, const char *folder, Error *error) {
    const Buffers *buffers = &bench->buffers;
    const Tensor *tensor = &buffers->tensors[index];
    char *path = formatted("%s/%s.npy", folder, tensor->name);
    if (tensor->role == TENSOR_UNUSED) { // an earlier dump's would pass for this problem's
        unlink(path);
        free(path);
        return true;
    }
    void *data = allocate((size_t)tensor_bytes(tensor), 1);
    bool ok = buffers->backend->read(data, buffers_tensor(buffers, 0, index), tensor_bytes(tensor),
                                     error) &&
              npy_write(path, tensor, bench->checker->device->arch, data, error);
    free(data);
    free(path);
    return ok;
}

bool bench_dump(Bench *bench, const Subject *subject, const char *folder, Error *error) {
    Outcome outcome;
    void *pointers[MAX_TENSORS];
    buffers_pointers(&bench->buffers, 0, pointers);
    bench->output_poisoned = false;
    bool ok = make_folders(folder, error) && prepare(bench, subject, &outcome, error) &&
              outcome.status == STATUS_OK && poison_outputs(bench, 0, error) &&
              enqueue(bench, subject, pointers, error);
    for (int i = 0; ok && i < bench->buffers.tensor_count; i++)
        ok = dump_tensor(bench, i, folder, error);
    return ok;
}
