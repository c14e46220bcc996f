// What a problem's candidates go through on the device, in order:
//
//   1. a check of one launch on integers, where a missing term shows;
//   2. a check of one launch on the inputs that are timed, where lost precision shows;
//   3. the race and the final;
//   4. more checks of the winner, for faults that show on some launches only;
//   5. a check of the finalists on edge values, such as zeros, subnormals and overflow.
//
// If a finalist fails in 4 or 5, every other candidate gets check 5, and the ranking is made again.
#include "search/measure.h"

#include "base/clock.h"
#include "search/build.h"
#include "search/final.h"
#include "search/race.h"
#include "search/screening.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LAUNCHES = 32, FEW_CANDIDATES = 8 };
// Long enough that the clock's own cost and grain are about 1% of a sample.
static const double sample_us = 250;
// A candidate this many times slower than the fastest is no close rival, and gets fewer launches.
static const double straggler_ratio = 4;
// Of a problem's time, for the progress bar.
static const double check_share = 0.4;

typedef struct {
    Runner *runner;
    const SearchSettings *settings;
    Candidates *candidates;
    Samples *control;
} Measuring;

static int launches_to_fill(double total_us, double launch_us, int most) {
    return (int)fmax(1, fmin(most, ceil(total_us / launch_us)));
}

Conditions conditions_for(const SearchSettings *settings, gfxtune_init init) {
    return (Conditions){.init = init,
                        .seed = settings->seed,
                        .launches = 1,
                        .verify = !settings->skip_verify,
                        .as_server = settings->as_server,
                        .tolerance = settings->tolerance};
}

// Without verification this pass still warms each instance up.
static bool check_on_integers(const Measuring *measuring, Error *error) {
    Conditions conditions = conditions_for(measuring->settings, GFXTUNE_INIT_INTEGER);
    conditions.awkward = true;
    Subset live = subset_of_live(measuring->candidates);
    bool ok = check_candidates(measuring->runner, &conditions, &live, check_share, error);
    for (size_t i = 0; i < live.count; i++)
        live.items[i]->integer_us = live.items[i]->latest_us;
    free((void *)live.items);
    return ok;
}

static void reverse(Subset *subset) {
    for (size_t i = 0; i < subset->count / 2; i++) {
        Candidate *early = subset->items[i];
        subset->items[i] = subset->items[subset->count - 1 - i];
        subset->items[subset->count - 1 - i] = early;
    }
}

static void start_timing(Candidate *candidate, int most_launches) {
    candidate->first_us = candidate->latest_us;
    candidate->launches =
        launches_to_fill(straggler_ratio * sample_us,
                         fmin(candidate->first_us, candidate->integer_us), most_launches);
    candidate->samples = (Samples){0};
    candidate->final_us = 0;
    candidate->place = candidate->lead_in = 0;
    // The check was a sample like any other, unless samples are of several launches.
    if (candidate->launches == 1)
        samples_add(&candidate->samples, candidate->first_us);
}

static bool check_on_timed_inputs(const Measuring *measuring, Error *error) {
    Subset live = subset_of_live(measuring->candidates);
    reverse(&live); // so that no candidate comes late in both passes, when the card is hottest
    double fastest_us = INFINITY;
    for (size_t i = 0; i < live.count; i++)
        fastest_us = fmin(fastest_us, live.items[i]->integer_us);
    Conditions conditions = conditions_for(measuring->settings, measuring->settings->init);
    conditions.launches = launches_to_fill(sample_us, fastest_us, MOST_LAUNCHES);
    conditions.cold = !measuring->settings->hot;
    bool ok = check_candidates(measuring->runner, &conditions, &live, check_share, error);
    for (size_t i = 0; i < live.count; i++)
        start_timing(live.items[i], measuring->runner->request.conditions.launches);
    free((void *)live.items);
    return ok;
}

// Loading the inputs costs a reference, so no candidate is checked twice.
static bool check_on_edge_values(const Measuring *measuring, bool everyone, Error *error) {
    Runner *runner = measuring->runner;
    Subset due = subset_of_live(measuring->candidates);
    everyone |= due.count <= FEW_CANDIDATES;
    size_t kept = 0;
    for (size_t i = 0; i < due.count; i++) {
        Candidate *candidate = due.items[i];
        if (!candidate->met_edge_values && (everyone || candidate->place)) {
            candidate->met_edge_values = true;
            due.items[kept++] = candidate;
        }
    }
    due.count = kept;
    Conditions conditions = conditions_for(measuring->settings, GFXTUNE_INIT_EDGE);
    bool ok = due.count == 0 || !conditions.verify ||
              ((runner->request.conditions.init == GFXTUNE_INIT_EDGE ||
                runner_load(runner, &conditions, error)) &&
               runner_measure(runner, REQUEST_CHECK, &due, 0, error));
    free((void *)due.items);
    return ok;
}

// A data race may spoil one launch in many. Small problems, which have time for many launches,
// are the likeliest to show it.
static bool check_winner_again(const Measuring *measuring, Error *error) {
    enum { MOST_CHECKS = 32 };
    static const double budget_seconds = 4e-3;
    Candidate *winner = candidates_winner(measuring->candidates);
    if (!winner || measuring->settings->skip_verify)
        return true;
    double end = clock_seconds() + budget_seconds - 1e-6 * winner->first_us;
    bool ok = true;
    for (int i = 0; ok && i < MOST_CHECKS && winner->place && clock_seconds() < end; i++)
        ok = runner_measure(measuring->runner, REQUEST_CHECK, &(Subset){&winner, 1}, 0, error);
    winner->erratic |= winner->status == STATUS_WRONG;
    return ok;
}

static bool take_samples(void *context, const Subset *subset, Round round, Error *error) {
    const Measuring *measuring = context;
    static const RequestKind kinds[] = {[ROUND_OF_RACE] = REQUEST_SAMPLE,
                                        [ROUND_OF_WARMING] = REQUEST_UNBROKEN_SAMPLE,
                                        [ROUND_OF_FINAL] = REQUEST_SAMPLE,
                                        [ROUND_LAST] = REQUEST_CHECKED_SAMPLE};
    if (!runner_measure(measuring->runner, kinds[round], subset, 0, error))
        return false;
    if (round != ROUND_OF_FINAL && round != ROUND_LAST)
        return true;
    double control_us = NAN;
    if (!runner_time_control(measuring->runner, &control_us, error))
        return false;
    samples_add(measuring->control, control_us);
    return true;
}

static void rest(void *context, double seconds) {
    (void)context;
    usleep((useconds_t)(1e6 * seconds));
}

static bool rank(Measuring *measuring, Error *error) {
    Runner *runner = measuring->runner;
    const SearchSettings *settings = measuring->settings;
    const Device *device = &runner->setup.device;
    Problem problem;
    if (!problem_parse(&problem, runner->request.problem, error))
        return false;
    SustainedLoad load = {{variant_of(&problem), problem_flops(&problem), problem_bytes(&problem)},
                          device->cu_count,
                          &runner->power,
                          runner->peak_flops[problem_integer(&problem, "dtype")],
                          runner->peak_bytes};
    bool warms = search_warms(settings, device);
    Sampler sampler = {take_samples, measuring, rest};
    *measuring->control = (Samples){0};
    return race(measuring->candidates, &sampler, settings->full, error) &&
           run_final(measuring->candidates, &sampler, warms ? &load : NULL, settings->full, error);
}

static size_t count_finalists(const Candidates *candidates) {
    size_t count = 0;
    FOR_EACH_CANDIDATE (candidate, candidates)
        count += candidate->place > 0;
    return count;
}

static bool find_verified_ranking(Measuring *measuring, Error *error) {
    const SearchSettings *settings = measuring->settings;
    for (;;) {
        if (!check_on_timed_inputs(measuring, error) ||
            (!settings->verify_only && !rank(measuring, error)))
            return false;
        size_t finalists = count_finalists(measuring->candidates);
        bool everyone = settings->full || settings->verifies_all || settings->verify_only;
        if (!check_winner_again(measuring, error) ||
            !check_on_edge_values(measuring, everyone, error))
            return false;
        if (count_finalists(measuring->candidates) == finalists)
            return true;
        // The next best is likely to share the fault, so find all who do.
        if (!check_on_edge_values(measuring, true, error))
            return false;
    }
}

bool measure_candidates(Runner *runner, const SearchSettings *settings, Candidates *candidates,
                        Samples *control, Error *error) {
    Measuring measuring = {runner, settings, candidates, control};
    if (check_on_integers(&measuring, error) && find_verified_ranking(&measuring, error))
        return true;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (error->out_of_memory && candidate_is_live(candidate))
            candidate_fail(candidate, STATUS_NO_MEMORY, error->text);
    return error->out_of_memory;
}
