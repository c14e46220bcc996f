#include "search/search.h"

#include "base/memory.h"
#include "base/progress.h"
#include "search/build.h"
#include "search/choose.h"
#include "search/measure.h"

#include <math.h>
#include <stdlib.h>

// Raise it when a change to checking or timing makes stored results unfit to stand beside new ones.
static const char method_version[] = "1";

static bool serves(const Provider *provider, const Device *device) {
    return !provider->backend || equal(provider->backend, device->backend);
}

static bool open_provider(Search *search, const Provider *provider, Error *error) {
    const Strings *named = &search->settings.providers;
    bool is_named = strings_contain(named, provider->name);
    if (named->count && !is_named)
        return true;
    if (!serves(provider, &search->runner.setup.device))
        return !is_named || fail(error, EXIT_USAGE, "the provider %s needs the %s backend",
                                 provider->name, provider->backend);
    Reply reply;
    if (!runner_ask(&search->runner, REQUEST_PROVIDER, provider, &reply, error))
        return false;
    if (!reply.available && is_named)
        return fail(error, EXIT_USAGE, "the provider %s is not available: %s", provider->name,
                    reply.text);
    if (!reply.available && provider->backend && search->runner.role == WORKER_RUNS)
        note("gfxtune: going on without %s: %s", provider->name, reply.text);
    if (!reply.available)
        return true;
    *APPEND(search->providers, search->provider_count) = provider;
    if (reply.text[0])
        text_printf(&search->libraries, "%s%s", search->libraries.length ? "; " : "", reply.text);
    return true;
}

bool search_open(Search *search, Error *error) {
    Reply reply;
    if (!runner_ask(&search->runner, REQUEST_COMPILER, NULL, &reply, error))
        return false;
    text_add(&search->compiler, reply.text);
    for (size_t i = 0; provider_at(i); i++)
        if (!open_provider(search, provider_at(i), error))
            return false;
    return true;
}

static const char *cache_mode(const Search *search) {
    return search->settings.hot ? "hot" : "cold";
}

bool search_record_in(Search *search, const char *path, const char *tag, Error *error) {
    RunDescription run = {.device = &search->runner.setup.device,
                          .tag = tag,
                          .compiler = text_string(&search->compiler),
                          .libraries = text_string(&search->libraries),
                          .cache = cache_mode(search),
                          .seed = search->settings.seed};
    search->store = store_open(path, true, error);
    return search->store && store_begin_run(search->store, &run, error);
}

void search_close(Search *search) {
    runner_close(&search->runner);
    store_close(search->store);
    free((void *)search->providers);
    text_free(&search->compiler);
    text_free(&search->libraries);
    strings_free(&search->settings.providers);
    strings_free(&search->settings.instances);
}

// A provider's fingerprint covers the code; this adds what it was measured on and how.
static void complete_fingerprint(const Search *search, Instance *instance) {
    Digest digest = digest_start();
    digest_add(&digest, instance->fingerprint);
    digest_add(&digest, search->runner.setup.device.driver);
    digest_add(&digest, method_version);
    digest_add(&digest, cache_mode(search));
    digest_text(&digest, instance->fingerprint);
}

static bool list_provider(Search *search, const Provider *provider, bool wanted,
                          Candidates *candidates, Error *error) {
    const Strings *globs = &search->settings.instances;
    size_t first = candidates->count;
    bool ok = runner_list(&search->runner, provider, candidates, error);
    for (size_t i = first; i < candidates->count; i++) {
        Candidate *candidate = &candidates->items[i];
        complete_fingerprint(search, &candidate->instance);
        candidate->wanted =
            wanted && (!globs->count || strings_match_glob(globs, candidate->instance.name));
        if (candidate->instance.declined[0])
            candidate_fail(candidate, STATUS_UNSUPPORTED, candidate->instance.declined);
    }
    return ok;
}

bool search_list(Search *search, const char *problem, Candidates *candidates, Error *error) {
    runner_set_problem(&search->runner, problem);
    for (size_t i = 0; i < search->provider_count; i++)
        if (!list_provider(search, search->providers[i], true, candidates, error))
            return false;
    return true;
}

// --providers narrows what is tried, but the standing leaders must still be met in the final.
static bool list_incumbents(Search *search, const History *history, Candidates *candidates,
                            Error *error) {
    const Strings *named = &search->settings.providers;
    for (size_t i = 0; named->count && provider_at(i); i++) {
        const Provider *provider = provider_at(i);
        bool ranked = false;
        for (size_t j = 0; j < history->count; j++)
            ranked |=
                history->results[j].place && equal(history->results[j].provider, provider->name);
        if (ranked && !strings_contain(named, provider->name) &&
            !list_provider(search, provider, false, candidates, error))
            return false;
    }
    return true;
}

static bool record(const Search *search, const Candidates *candidates, const History *history,
                   Trial *trial, Error *error) {
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate->chosen)
            *APPEND(trial->measurements, trial->measurement_count) =
                candidate_measurement(candidate);
    find_absent_leaders(candidates, history, trial);
    for (size_t i = 0; i < trial->owed_count; i++)
        if (trial->owed_finals[i]->place == 1 && candidates_winner(candidates))
            note("gfxtune: %s, the last winner of %s, is not on offer, so the new ranking is "
                 "without it",
                 trial->owed_finals[i]->instance, trial->problem);
    bool ok = store_trial(search->store, trial, error);
    free(trial->measurements);
    free((void *)trial->owed_finals);
    return ok;
}

bool search_problem(Search *search, const char *problem, Candidates *candidates, Error *error) {
    History history = {0};
    Trial trial = {.problem = problem, .seconds = NAN, .control_us = NAN, .control_spread = NAN};
    bool ok = (!search->store || store_history(search->store, problem, &history, error)) &&
              search_list(search, problem, candidates, error) &&
              list_incumbents(search, &history, candidates, error);
    if (ok && choose_candidates(candidates, &history, search->settings.retune))
        ok = build_candidates(&search->runner.setup, problem, candidates, error) &&
             measure_candidates(&search->runner, &search->settings, candidates, &trial.control_us,
                                error) &&
             (!search->store || record(search, candidates, &history, &trial, error));
    FOR_EACH_CANDIDATE (candidate, candidates)
        candidate->past = NULL;
    history_free(&history);
    return ok;
}
