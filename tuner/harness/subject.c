#include "harness/subject.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

void forget_recordings(Harness *harness) {
    for (size_t i = 0; i < harness->recording_count; i++)
        harness->checker->backend->free_graph(harness->recordings[i].graph);
    free(harness->recordings);
    harness->recordings = NULL;
    harness->recording_count = 0;
}

static void blame(Outcome *outcome, Status status, const Error *cause) {
    outcome->status = status;
    outcome->tainted = status == STATUS_CRASHED;
    COPY_STRING(outcome->detail, cause->text);
}

void blame_launch(const Harness *harness, Outcome *outcome, const Error *cause) {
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

bool subject_prepare(Harness *harness, const Subject *subject, Outcome *outcome, Error *error) {
    *outcome = (Outcome){.time_us = NAN, .max_error = NAN};
    bool moved = false;
    bool ok = subject->provider->prepare(subject->state, subject->index, error) &&
              buffers_reserve_workspace(&harness->buffers, subject->instance->workspace_bytes,
                                        &moved, error);
    if (moved)
        forget_recordings(harness);
    return ok || blame_preparing(outcome, error);
}

bool subject_enqueue(const Harness *harness, const Subject *subject, void *const *pointers,
                     Error *error) {
    return subject->provider->enqueue(subject->state, subject->index, pointers,
                                      buffers_workspace(&harness->buffers), error);
}

bool subject_stage(const Harness *harness, const Subject *subject, Error *error) {
    void *pointers[MAX_TENSORS];
    buffers_pointers(&harness->buffers, 0, pointers);
    return !subject->provider->stage ||
           subject->provider->stage(subject->state, subject->index, pointers,
                                    buffers_workspace(&harness->buffers), error);
}

// ROCm submits a graph launch by launch, and an idle device would time that too. An eviction keeps
// the device busy by itself.
bool start_timing(const Harness *harness, int clock, bool is_graph, Error *error) {
    const Checker *checker = harness->checker;
    return (harness->conditions.cold
                ? checker_evict_caches(checker, error)
                : !is_graph || checker_keep_busy(checker, harness->conditions.launches, error)) &&
           checker->backend->start_clock(clock, error);
}
