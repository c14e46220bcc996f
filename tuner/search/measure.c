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
} Track;

static int launches_to_fill(double total_us, double launch_us, int most) {
    return (int)fmax(1, fmin(most, ceil(total_us / launch_us)));
}

// Without verification this pass still warms each instance up.
static bool check_on_integers(Runner *runner, const SearchSettings *settings, Heat *heat,
                              Error *error) {
    Conditions conditions = {.init = GFXTUNE_INIT_INTEGER,
                             .seed = settings->seed,
                             .launches = 1,
                             .verify = !settings->skip_verify,
                             .awkward = true};
    bool ok = check_candidates(runner, &conditions, heat, check_share, error);
    for (size_t i = 0; i < heat->count; i++)
        heat->items[i]->integer_us = heat->items[i]->latest_us;
    return ok;
}

static bool check_on_timed_inputs(Runner *runner, const SearchSettings *settings, Heat *heat,
                                  Error *error) {
    double fastest_us = INFINITY;
    for (size_t i = 0; i < heat->count; i++)
        fastest_us = fmin(fastest_us, heat->items[i]->integer_us);
    Conditions conditions = {.init = settings->init,
                             .seed = settings->seed,
                             .launches = launches_to_fill(sample_us, fastest_us, MOST_LAUNCHES),
                             .cold = !settings->hot,
                             .verify = !settings->skip_verify};
    bool ok = check_candidates(runner, &conditions, heat, check_share, error);
    int launches = runner->request.conditions.launches;
    for (size_t i = 0; i < heat->count; i++) {
        Candidate *candidate = heat->items[i];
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

static bool take_samples(void *context, const Heat *heat, Round round, Error *error) {
    const Track *track = context;
    RequestKind kind = round == ROUND_LAST ? REQUEST_CHECKED_SAMPLE : REQUEST_SAMPLE;
    if (!runner_measure(track->runner, kind, heat, 0, error))
        return false;
    if (round == ROUND_OF_RACE)
        return true;
    double control_us = NAN;
    if (!runner_time_control(track->runner, &control_us, error))
        return false;
    samples_add(track->control, control_us);
    return true;
}

// So that no candidate comes late in both passes, when the card is hottest.
static void reverse(Heat *heat) {
    for (size_t i = 0; i < heat->count / 2; i++) {
        Candidate *early = heat->items[i];
        heat->items[i] = heat->items[heat->count - 1 - i];
        heat->items[heat->count - 1 - i] = early;
    }
}

static bool check_twice(Runner *runner, const SearchSettings *settings,
                        const Candidates *candidates, Error *error) {
    Heat heat = heat_of_live(candidates);
    bool ok = check_on_integers(runner, settings, &heat, error);
    reverse(&heat);
    ok = ok && check_on_timed_inputs(runner, settings, &heat, error);
    free((void *)heat.items);
    return ok;
}

bool measure_candidates(Runner *runner, const SearchSettings *settings, Candidates *candidates,
                        Samples *control, Error *error) {
    *control = (Samples){0};
    Sampler sampler = {take_samples, &(Track){runner, control}};
    if (check_twice(runner, settings, candidates, error) &&
        race(candidates, &sampler, settings->full, error) &&
        hold_final(candidates, &sampler, settings->full, error))
        return true;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (error->out_of_memory && candidate_is_live(candidate))
            candidate_fail(candidate, STATUS_NO_MEMORY, error->text);
    return error->out_of_memory;
}
