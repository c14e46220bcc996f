#include "harness/timing.h"

#include "base/memory.h"
#include "base/number.h"
#include "harness/subject.h"
#include "harness/verify.h"

static bool enqueue_sample(const Harness *harness, const Subject *subject, Error *error) {
    for (int launch = 0; launch < harness->conditions.launches; launch++) {
        void *pointers[MAX_TENSORS];
        buffers_pointers(&harness->buffers, launch % harness->buffers.set_count, pointers);
        if (!subject_enqueue(harness, subject, pointers, error))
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

// Readies the instance and its graph, and queues samples that are not timed.
static bool lead_in(Harness *harness, const Subject *subject, int samples, void **graph,
                    Outcome *outcome, Error *error) {
    *graph = NULL;
    if (!subject_prepare(harness, subject, outcome, error))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    harness->output_poisoned = false;
    if (!subject_stage(harness, subject, error) || !find_graph(harness, subject, graph, error) ||
        !launch_samples(harness, subject, *graph, samples, error))
        blame_launch(harness, outcome, error);
    return true;
}

bool harness_sample(Harness *harness, const Subject *subject, bool recheck, Outcome *outcome,
                    Error *error) {
    void *graph;
    if (!lead_in(harness, subject, 0, &graph, outcome, error))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    const Backend *backend = harness->checker->backend;
    int last_set = (harness->conditions.launches - 1) % harness->buffers.set_count;
    int64_t workspace_bytes = subject->instance->workspace_bytes;
    recheck &= harness->conditions.verify;
    bool ok = (!recheck || (poison_outputs(harness, last_set, error) &&
                            poison_workspace(harness, workspace_bytes, error) &&
                            subject_stage(harness, subject, error))) &&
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
    void *graph;
    return lead_in(harness, subject, samples, &graph, outcome, error);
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

// A plain launch takes a little longer than a graph's, and most programs use both, so the time is
// midway. The plain ones are queued while the graphs run, which keeps the host's own delays out of
// it.
static bool time_both_ways(const Harness *harness, const Subject *subject, void *graph, int samples,
                           double *time_us, Error *error) {
    enum { MOST_PLAIN_SAMPLES = 2 };
    static const double least_plain_us = 8; // no host keeps up with shorter launches
    const Backend *backend = harness->checker->backend;
    int launches = harness->conditions.launches;
    bool both = graph && !subject->provider->from_server;
    int plain = both ? (int)smaller(MOST_PLAIN_SAMPLES, samples / 2) : 0;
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
    void *graph;
    if (!lead_in(harness, subject, 1, &graph, outcome, error))
        return false;
    if (outcome->status == STATUS_OK &&
        !time_both_ways(harness, subject, graph, samples, &outcome->time_us, error))
        blame_launch(harness, outcome, error);
    return true;
}
