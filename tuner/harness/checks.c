#include "harness/checks.h"

#include "harness/inputs.h"
#include "harness/reference.h"
#include "harness/subject.h"
#include "harness/verify.h"

#include <math.h>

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

static bool begin_check(Harness *harness, const Subject *subject, int clock, void **pointers,
                        Error *error) {
    buffers_pointers(&harness->buffers, 0, pointers);
    return (harness->output_poisoned || poison_outputs(harness, 0, error)) &&
           poison_workspace(harness, subject->instance->workspace_bytes, error) &&
           subject_stage(harness, subject, error) &&
           (!harness->conditions.awkward || move_addend_in_place(harness, pointers, error)) &&
           start_timing(harness, clock, false, error);
}

static bool check_launch(Harness *harness, const Subject *subject, Outcome *outcome, Error *error) {
    const Backend *backend = harness->checker->backend;
    bool verify = harness->conditions.verify;
    void *pointers[MAX_TENSORS];
    if (!begin_check(harness, subject, 0, pointers, error))
        return false;
    if (!subject_enqueue(harness, subject, pointers, error) || !backend->stop_clock(0, error) ||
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
    if (!subject_stage(harness, subject, error) ||
        !subject_enqueue(harness, subject, pointers, error) ||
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
    if (!subject_prepare(harness, subject, outcome, error))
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
        if (!subject_prepare(harness, &subjects[i], &prepared, error) ||
            prepared.status != STATUS_OK)
            break;
        ok = begin_check(harness, &subjects[i], i, pointers, error) &&
             subject_enqueue(harness, &subjects[i], pointers, error) &&
             backend->stop_clock(i, error) &&
             scan_launch(harness, i, subjects[i].instance->workspace_bytes, error);
        harness->output_poisoned = true;
    }
    ok = ok && judge_launches(harness, screening, error);
    for (int i = 0; ok && i < screening->count; i++)
        ok = backend->elapsed(i, &screening->times_us[i], error);
    harness->output_poisoned &= ok && screening->fault.status == STATUS_OK;
    return ok;
}
