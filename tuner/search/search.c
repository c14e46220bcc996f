#include "search/search.h"

#include "backend/devices.h"
#include "base/memory.h"
#include "base/progress.h"
#include "family/fingerprint.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char left_to_try_all[] = " (--try all runs it)";

bool search_warms(const SearchSettings *settings, const Device *device) {
    return !settings->burst && !device_is_cpu(device);
}

static bool serves(const Provider *provider, const Device *device) {
    return !provider->backend || equal(provider->backend, device->backend);
}

// The library's path is dropped: another node may have the same build in another place.
void library_versions_add(LibraryVersions *libraries, const Provider *provider, const char *about) {
    int length = (int)strcspn(about, "(/");
    if (about[0])
        *APPEND(libraries->items, libraries->count) =
            (LibraryVersion){provider->name, formatted("%.*s", length, about)};
}

void library_versions_free(LibraryVersions *libraries) {
    for (size_t i = 0; i < libraries->count; i++)
        free(libraries->items[i].version);
    free(libraries->items);
    *libraries = (LibraryVersions){0};
}

// Without this, a family whose `archs` do not match would be left out silently.
static bool warn_if_empty(Search *search, const Provider *provider, Error *error) {
    Candidates candidates = {0};
    bool ok = runner_list(&search->runner, provider, &candidates, error);
    if (ok && candidates.count == 0)
        note("gfxtune: warning: the provider %s has no instance for %s; see its families' `archs`, "
             "`source` and `valid`",
             provider->name, search->runner.setup.device.arch);
    candidates_free(&candidates);
    return ok;
}

bool search_ask_provider(Runner *runner, const Provider *provider, Reply *reply, Error *error) {
    if (runner_ask(runner, REQUEST_PROVIDER, provider, reply, error))
        return true;
    if (!provider->module || !runner_lost_worker(runner, error))
        return false;
    reply->available = false;
    snprintf(reply->text, sizeof reply->text, "on opening it, %.900s", error->text);
    return true;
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
    if (!search_ask_provider(&search->runner, provider, &reply, error))
        return false;
    if (!reply.available && is_named)
        return fail(error, EXIT_USAGE, "the provider %s is not available: %s", provider->name,
                    reply.text);
    if (!reply.available && provider->backend && search->runner.role == WORKER_RUNS)
        note("gfxtune: going on without %s: %s", provider->name, reply.text);
    if (!reply.available)
        return true;
    *APPEND(search->providers, search->provider_count) = provider;
    search->settings.as_server |= provider->from_server;
    library_versions_add(&search->versions, provider, reply.text);
    if (reply.text[0])
        text_printf(&search->libraries, "%s%s", search->libraries.length ? "; " : "", reply.text);
    return provider_needs_device(provider) || warn_if_empty(search, provider, error);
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

static const char *cache_mode_of(const Search *search) {
    return search->settings.hot ? "hot" : "cold";
}

static Text absolute_paths(const Strings *paths) {
    Text lines = {0};
    for (size_t i = 0; i < paths->count; i++) {
        char *path = realpath(paths->items[i], NULL);
        text_printf(&lines, "%s%s", i ? "\n" : "", path ? path : paths->items[i]);
        free(path);
    }
    return lines;
}

bool search_record_in(Search *search, const char *path, const char *run_id, Error *error) {
    Text folders = absolute_paths(search->runner.setup.kernel_folders);
    RunDescription run = {.device = &search->runner.setup.device,
                          .run_id = run_id,
                          .kernel_folders = folders.data,
                          .tag = search->settings.tag,
                          .compiler = text_string(&search->compiler),
                          .libraries = text_string(&search->libraries),
                          .cache = cache_mode_of(search),
                          .seed = search->settings.seed,
                          .timeout_seconds = search->settings.timeout_seconds,
                          .versions = search->versions.items,
                          .version_count = search->versions.count,
                          .load = load_name(&search->settings),
                          .tried = search->settings.tries_all ? "all" : "likely",
                          .tolerance = search->settings.tolerance};
    search->store = store_open(path, true, error);
    bool ok = search->store && store_begin_run(search->store, &run, error) &&
              erratic_list_read(&search->erratic, search->store, error);
    text_free(&folders);
    return ok;
}

bool search_look_in(Search *search, const char *path, Error *error) {
    struct stat file;
    if (stat(path, &file) != 0 || file.st_size == 0)
        return true;
    search->store = store_open_as(path, STORE_INSPECT, error);
    return search->store && store_look_at(search->store, &search->runner.setup.device, error) &&
           erratic_list_read(&search->erratic, search->store, error);
}

void search_close(Search *search) {
    runner_close(&search->runner);
    store_close(search->store);
    erratic_list_free(search->erratic);
    free((void *)search->providers);
    free(search->other_devices);
    library_versions_free(&search->versions);
    text_free(&search->compiler);
    text_free(&search->libraries);
    strings_free(&search->settings.providers);
    strings_free(&search->settings.instances);
}

// A library that crashes or hangs on one problem gets one candidate, named after it, to say so.
static bool list_or_explain(Runner *runner, const Provider *provider, Candidates *candidates,
                            Error *error) {
    size_t first = candidates->count;
    if (runner_list(runner, provider, candidates, error))
        return true;
    if (!provider->module || !runner_lost_worker(runner, error))
        return false;
    candidates->count = first;
    Candidate *stand_in = APPEND(candidates->items, candidates->count);
    *stand_in = (Candidate){.provider = provider, .max_error = NAN};
    COPY_STRING(stand_in->instance.name, provider->name);
    error_prefix(error, "%s could not list its instances", provider->name);
    COPY_STRING(stand_in->instance.declined, error->text);
    note("gfxtune: warning: %s", error->text);
    return true;
}

static void leave_to_try_all(Candidate *candidate) {
    char *detail = formatted("%s%s", candidate->instance.unlikely, left_to_try_all);
    candidate_fail(candidate, STATUS_UNSUPPORTED, detail);
    candidate->unlikely = true;
    free(detail);
}

bool search_list_provider(const Search *search, Runner *runner, const Provider *provider,
                          bool wanted, Candidates *candidates, Error *error) {
    const Strings *globs = &search->settings.instances;
    size_t first = candidates->count;
    Problem problem = {0};
    bool ok =
        (!runner->request.problem[0] || problem_parse(&problem, runner->request.problem, error)) &&
        list_or_explain(runner, provider, candidates, error);
    for (size_t i = first; i < candidates->count; i++) {
        Candidate *candidate = &candidates->items[i];
        result_fingerprint(candidate->instance.fingerprint, problem.op, runner->setup.device.driver,
                           cache_mode_of(search));
        candidate->wanted =
            wanted && (!globs->count || strings_match_glob(globs, candidate->instance.name));
        if (candidate->instance.declined[0])
            candidate_fail(candidate, STATUS_UNSUPPORTED, candidate->instance.declined);
        else if (candidate->instance.unlikely[0] && !search->settings.tries_all)
            leave_to_try_all(candidate);
        candidate->barred = erratic_list_bars(search->erratic, candidate);
    }
    return ok;
}

bool search_list(Search *search, const char *problem, Candidates *candidates, Error *error) {
    runner_set_problem(&search->runner, problem);
    for (size_t i = 0; i < search->provider_count; i++)
        if (!search_list_provider(search, &search->runner, search->providers[i], true, candidates,
                                  error))
            return false;
    return true;
}

char *search_explain_emptiness(const Search *search, const Candidates *candidates) {
    const Candidate *barred = NULL;
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (candidate->wanted && (candidate->chosen || !candidate->barred))
            return NULL;
        barred = candidate->wanted ? candidate : barred;
    }
    if (barred)
        return formatted("%s has been both right and wrong on this device", barred->instance.name);
    if (candidates->count && search->settings.instances.count)
        return formatted("--instances matches none of the %zu instances", candidates->count);
    return formatted("no %sprovider offers an instance for this on %s",
                     search->settings.providers.count ? "chosen " : "",
                     search->runner.setup.device.arch);
}
