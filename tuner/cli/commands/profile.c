// gfxtune profile
#include "base/memory.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/search_options.h"
#include "search/measure.h"

#include <stdlib.h>
#include <string.h>

static struct {
    const char *db, *init, *dump;
    bool no_verify;
} given;

static const Option options[] = {
    {"--db", "FILE", OPTION_TEXT, &given.db, NULL,
     "store the results here; without it nothing is stored"},
    {"--init", "int|decimal|ones", OPTION_CHOICE, &given.init, "decimal",
     "the inputs that are timed; only decimal is ever stored"},
    {"--no-verify", NULL, OPTION_SWITCH, &given.no_verify, NULL,
     "time without checking; never stored"},
    {"--dump", "DIR", OPTION_TEXT, &given.dump, NULL,
     "write the inputs and the winner's output as .npy files"},
    {0},
};

// Finalists by place, then the rest by time, then the failures, then what does not apply.
static int compare_for_display(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->place != b->place)
        return (unsigned)(a->place - 1) < (unsigned)(b->place - 1) ? -1 : 1;
    int a_kind = a->status == STATUS_UNSUPPORTED ? STATUS_COUNT : (int)a->status;
    int b_kind = b->status == STATUS_UNSUPPORTED ? STATUS_COUNT : (int)b->status;
    if (a_kind != b_kind)
        return a_kind - b_kind;
    if (a->status == STATUS_OK && candidate_time(a) != candidate_time(b))
        return candidate_time(a) < candidate_time(b) ? -1 : 1;
    return strcmp(a->instance.name, b->instance.name);
}

static void print_candidates(const Problem *problem, const Candidates *candidates) {
    Candidates shown = {allocate(candidates->count, sizeof(Candidate)), 0};
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate->chosen)
            shown.items[shown.count++] = *candidate;
    qsort(shown.items, shown.count, sizeof(Candidate), compare_for_display);
    Table *table =
        output_table("provider instance ms tflops gbps samples max_error verdict detail");
    FOR_EACH_CANDIDATE (candidate, &shown) {
        Measurement result = candidate_measurement(candidate);
        bool unverified = given.no_verify && result.status == STATUS_OK;
        table_text(table, "provider", result.provider);
        table_text(table, "instance", result.instance);
        table_figure(table, "ms", result.time_us / 1e3);
        table_figure(table, "tflops", problem_flops(problem) / result.time_us / 1e6);
        table_figure(table, "gbps", problem_bytes(problem) / result.time_us / 1e3);
        table_integer(table, "samples", result.samples);
        table_figure(table, "max_error", result.max_error);
        table_text(table, "verdict", unverified ? "unverified" : status_name(result.status));
        table_text(table, "detail",
                   !result.detail && result.is_default ? "the library's own pick" : result.detail);
        table_end_row(table);
    }
    table_end(table);
    free(shown.items);
}

static void adjust_settings(SearchSettings *settings) {
    settings->retune = RETUNE_ALL;
    settings->resumes = false;
    settings->verifies_all = true;
    settings->skip_verify = given.no_verify;
    if (!equal(given.init, "decimal"))
        settings->init = equal(given.init, "int") ? GFXTUNE_INIT_INTEGER : GFXTUNE_INIT_ONES;
}

static bool begin_recording(Search *search, Error *error) {
    if (!given.db)
        return true;
    if (!given.no_verify && search->settings.init == GFXTUNE_INIT_DECIMAL)
        return search_record_in(search, given.db, NULL, error);
    note("gfxtune: nothing will be stored: only verified times on decimal inputs are");
    return true;
}

static bool dump(Search *search, const Candidate *winner, Error *error) {
    Conditions timed = conditions_for(&search->settings, search->settings.init);
    timed.verify = false;
    return runner_load(&search->runner, &timed, error) &&
           runner_dump(&search->runner, winner, given.dump, error);
}

static bool profile_problem(Search *search, const Problem *problem, const char *text,
                            Error *error) {
    Candidates candidates = {0};
    bool ok = search_problem(search, text, &candidates, error);
    const Candidate *winner = candidates_winner(&candidates);
    char *cause = ok ? search_explain_emptiness(search, &candidates) : NULL;
    if (cause)
        note("gfxtune: %s", cause);
    else if (ok)
        print_candidates(problem, &candidates);
    free(cause);
    ok = ok && (!search->store || store_finish_run(search->store, error)) &&
         (winner || fail(error, EXIT_FOUND, "no verified instance: %s", text)) &&
         (!given.dump || dump(search, winner, error));
    candidates_free(&candidates);
    return ok;
}

static bool profile(const Strings *operands, Error *error) {
    Problem problem;
    char *text = problem_from_operands(operands, &problem, error);
    Search search = {0};
    bool ok = text && search_from_options(&search, NULL, WORKER_RUNS, error);
    adjust_settings(&search.settings);
    ok = ok && begin_recording(&search, error) && profile_problem(&search, &problem, text, error);
    search_close(&search);
    free(text);
    return ok;
}

const Command profile_command = {
    "profile",
    "PROBLEM",
    "show every instance's time and verdict on one problem",
    OPERANDS_REQUIRED,
    {options, device_options, instance_options, tuning_options, table_options},
    profile};
