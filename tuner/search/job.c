#include "search/job.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/progress.h"
#include "ops/dtype.h"
#include "search/due.h"
#include "search/measure.h"

#include <stdlib.h>
#include <string.h>

static bool is_open(const Search *search, const Provider *provider) {
    for (size_t i = 0; i < search->provider_count; i++)
        if (search->providers[i] == provider)
            return true;
    return false;
}

// --providers narrows what is tried, but the last final's instances still take part in the next.
static bool is_incumbent(const Job *job, const Search *search, const Provider *provider) {
    for (size_t i = 0; search->settings.providers.count && i < job->history.count; i++) {
        const PastResult *past = &job->history.results[i];
        if (past->place && equal(past->provider, provider->name))
            return true;
    }
    return false;
}

static bool list_incumbent(Job *job, const Search *search, Runner *runner, const Provider *provider,
                           Error *error) {
    Reply reply;
    if (!search_ask_provider(runner, provider, &reply, error))
        return false;
    if (!reply.available)
        return true;
    library_versions_add(&job->versions, provider, reply.text);
    return search_list_provider(search, runner, provider, false, &job->candidates, error);
}

static bool list_and_choose(Job *job, const Search *search, Runner *runner, bool on_device,
                            Error *error) {
    runner_set_problem(runner, job->problem);
    bool ok = true;
    for (size_t i = 0; ok && provider_at(i); i++) {
        const Provider *provider = provider_at(i);
        if (provider_needs_device(provider) != on_device)
            continue;
        if (is_open(search, provider))
            ok = search_list_provider(search, runner, provider, true, &job->candidates, error);
        else if (is_incumbent(job, search, provider))
            ok = list_incumbent(job, search, runner, provider, error);
    }
    nominees_mark(search->nominees, job->problem, &job->candidates);
    job->has_work = ok && choose_candidates(&job->candidates, &job->history, &search->settings);
    return ok;
}

bool job_plan(Job *job, const Search *search, Runner *planner, Error *error) {
    return (!search->store || store_history(search->store, job->problem, &job->history, error)) &&
           list_and_choose(job, search, planner, false, error);
}

bool job_choose(Job *job, const Search *search, Runner *runner, Error *error) {
    FOR_EACH_CANDIDATE (candidate, &job->candidates) // it may have been found out since the plan
        candidate->barred = erratic_list_bars(search->erratic, candidate);
    return list_and_choose(job, search, runner, true, error);
}

// Once for each device and input type. Without them, only `floor_us` is missing.
static bool measure_ceilings(Job *job, Runner *runner, Error *error) {
    Problem problem;
    if (!problem_parse(&problem, job->problem, error))
        return false;
    int dtype = (int)problem_integer(&problem, "dtype");
    if (runner->probed_dtypes >> dtype & 1)
        return true;
    runner->request.with_memory = !runner->probed_dtypes;
    runner->probed_dtypes |= UINT64_C(1) << dtype;
    Reply reply;
    if (!runner_ask(runner, REQUEST_CEILINGS, NULL, &reply, error)) {
        if (error->status == EXIT_STOPPED)
            return false;
        note("gfxtune: going on without the device's peak rates for %s: %.*s",
             dtype_info(dtype)->name, (int)strcspn(error->text, "\n"), error->text);
        worker_kill(&runner->worker); // a kernel's fault would outlast the request
        return true;
    }
    runner->peak_flops[dtype] = reply.rates.flops;
    if (reply.rates.bytes > 0) {
        runner->peak_bytes = reply.rates.bytes;
        job->ceilings[job->ceiling_count++] = (Ceiling){"memory", reply.rates.bytes};
    }
    if (reply.rates.flops > 0)
        job->ceilings[job->ceiling_count++] = (Ceiling){dtype_info(dtype)->name, reply.rates.flops};
    return true;
}

bool job_measure(Job *job, const Search *search, Runner *runner, Error *error) {
    if (search->store && !measure_ceilings(job, runner, error))
        return false;
    double started_at = clock_seconds();
    do
        job->measured =
            measure_candidates(runner, &search->settings, &job->candidates, &job->control, error);
    while (job->measured && choose_substitutes(&job->candidates));
    job->card = runner->setup.device.ordinal;
    job->seconds = clock_seconds() - started_at;
    return job->measured;
}

static void warn_of_absent_winner(const Job *job, const Trial *trial) {
    for (size_t i = 0; i < trial->owed_count; i++)
        if (trial->owed_finals[i]->place == 1 && candidates_winner(&job->candidates))
            note("gfxtune: %s, the last winner of %s, is not on offer, so the new ranking is "
                 "without it",
                 trial->owed_finals[i]->instance, job->problem);
}

bool job_record(const Job *job, Search *search, Error *error) {
    Trial trial = {.problem = job->problem,
                   .versions = job->versions.items,
                   .version_count = job->versions.count,
                   .seconds = job->seconds,
                   .control_us = samples_median(&job->control),
                   .control_spread = samples_spread(&job->control),
                   .card = job->card,
                   .reading = job->has_reading ? &job->reading : NULL};
    FOR_EACH_CANDIDATE (candidate, &job->candidates)
        if (candidate->chosen)
            *APPEND(trial.measurements, trial.measurement_count) = candidate_measurement(candidate);
    find_absent_leaders(&job->candidates, &job->history, &trial);
    warn_of_absent_winner(job, &trial);
    bool has_wrong = false;
    for (size_t i = 0; i < trial.measurement_count; i++)
        has_wrong |= trial.measurements[i].status == STATUS_WRONG;
    bool ok = (!job->ceiling_count ||
               store_ceilings(search->store, job->ceilings, job->ceiling_count, error)) &&
              store_trial(search->store, &trial, error) &&
              (!has_wrong || erratic_list_read(&search->erratic, search->store, error));
    free(trial.measurements);
    free((void *)trial.owed_finals);
    return ok;
}

void job_clear(Job *job) {
    history_free(&job->history);
    candidates_free(&job->candidates);
    build_order_free(&job->order);
    library_versions_free(&job->versions);
    *job = (Job){.problem = job->problem};
}
