#include "search/measure.h"

#include "search/race.h"
#include "search/screening.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LAUNCHES = 32 };
// Long enough that the clock's own cost and grain are about 1% of a sample.
static const double sample_us = 250;
// A candidate this many times slower than the fastest is no close rival, and gets fewer launches.
static const double straggler_ratio = 4;
// Of a problem's time, for the progress bar.
static const double check_share = 0.4;

typedef struct {
    Runner *runner;
    Samples *control;
} Sampling;

static int launches_to_fill(double total_us, double launch_us, int most) {
    return (int)fmax(1, fmin(most, ceil(total_us / launch_us)));
}

// Without verification this pass still warms each instance up.
static bool check_on_integers(Runner *runner, const SearchSettings *settings, Subset *subset,
                              Error *error) {
    Conditions conditions = {.init = GFXTUNE_INIT_INTEGER,
                             .seed = settings->seed,
                             .launches = 1,
                             .verify = !settings->skip_verify,
                             .awkward = true};
    bool ok = check_candidates(runner, &conditions, subset, check_share, error);
    for (size_t i = 0; i < subset->count; i++)
        subset->items[i]->integer_us = subset->items[i]->latest_us;
    return ok;
}

static bool check_on_timed_inputs(Runner *runner, const SearchSettings *settings, Subset *subset,
                                  Error *error) {
    double fastest_us = INFINITY;
    for (size_t i = 0; i < subset->count; i++)
        fastest_us = fmin(fastest_us, subset->items[i]->integer_us);
    Conditions conditions = {.init = settings->init,
                             .seed = settings->seed,
                             .launches = launches_to_fill(sample_us, fastest_us, MOST_LAUNCHES),
                             .cold = !settings->hot,
                             .verify = !settings->skip_verify};
    bool ok = check_candidates(runner, &conditions, subset, check_share, error);
    int launches = runner->request.conditions.launches;
    for (size_t i = 0; i < subset->count; i++) {
        Candidate *candidate = subset->items[i];
        candidate->first_us = candidate->latest_us;
        candidate->launches =
            launches_to_fill(straggler_ratio * sample_us,
                             fmin(candidate->first_us, candidate->integer_us), launches);
        candidate->samples = (Samples){0};
        candidate->final_us = 0;
        candidate->place = 0;
        // The check was a sample like any other, unless samples are of several launches.
        if (candidate->launches == 1)
            samples_add(&candidate->samples, candidate->first_us);
    }
    return ok;
}

static bool take_samples(void *context, const Subset *subset, Round round, Error *error) {
    const Sampling *sampling = context;
    RequestKind kind = round == ROUND_LAST ? REQUEST_CHECKED_SAMPLE : REQUEST_SAMPLE;
    if (!runner_measure(sampling->runner, kind, subset, 0, error))
        return false;
    if (round == ROUND_OF_RACE)
        return true;
    double control_us = NAN;
    if (!runner_time_control(sampling->runner, &control_us, error))
        return false;
    samples_add(sampling->control, control_us);
    return true;
}

// So that no candidate comes late in both passes, when the card is hottest.
static void reverse(Subset *subset) {
    for (size_t i = 0; i < subset->count / 2; i++) {
        Candidate *early = subset->items[i];
        subset->items[i] = subset->items[subset->count - 1 - i];
        subset->items[subset->count - 1 - i] = early;
    }
}

static bool check_twice(Runner *runner, const SearchSettings *settings,
                        const Candidates *candidates, Error *error) {
    Subset subset = subset_of_live(candidates);
    bool ok = check_on_integers(runner, settings, &subset, error);
    reverse(&subset);
    ok = ok && check_on_timed_inputs(runner, settings, &subset, error);
    free((void *)subset.items);
    return ok;
}

bool measure_candidates(Runner *runner, const SearchSettings *settings, Candidates *candidates,
                        Samples *control, Error *error) {
    *control = (Samples){0};
    Sampler sampler = {take_samples, &(Sampling){runner, control}};
    if (check_twice(runner, settings, candidates, error) &&
        race(candidates, &sampler, settings->full, error) &&
        run_final(candidates, &sampler, settings->full, error))
        return true;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (error->out_of_memory && candidate_is_live(candidate))
            candidate_fail(candidate, STATUS_NO_MEMORY, error->text);
    return error->out_of_memory;
}
