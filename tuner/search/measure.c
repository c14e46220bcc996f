#include "search/measure.h"

#include "base/progress.h"
#include "search/race.h"

#include <math.h>

enum { MOST_LAUNCHES = 32, CONTROL_SAMPLES = 3 };
// Long enough that the clock's own cost and grain are under 1% of a sample.
static const double sample_us = 500;
// Of a problem's time, for the progress bar.
static const double check_share = 0.4;

static size_t count_live(const Candidates *candidates) {
    size_t count = 0;
    FOR_EACH_CANDIDATE (candidate, candidates)
        count += candidate_is_live(candidate);
    return count;
}

static bool check_all(Runner *runner, const Conditions *conditions, Candidates *candidates,
                      Error *error) {
    size_t total = count_live(candidates), done = 0;
    double share = conditions->awkward ? 0 : check_share;
    progress_update(share, "computing the reference of %s", runner->request.problem);
    if (total && !runner_load(runner, conditions, error))
        return false;
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (!candidate_is_live(candidate))
            continue;
        progress_update(share + check_share * (double)done++ / (double)total, "checking %s",
                        runner->request.problem);
        if (!runner_measure(runner, REQUEST_CHECK, candidate, false,
                            conditions->awkward ? &candidate->integer_us : &candidate->first_us,
                            error))
            return false;
    }
    return true;
}

static int launches_in_a_sample(const Candidates *candidates) {
    double fastest_us = INFINITY;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate_is_live(candidate))
            fastest_us = fmin(fastest_us, candidate->integer_us);
    return (int)fmax(1, fmin(MOST_LAUNCHES, ceil(sample_us / fastest_us)));
}

static bool take_sample(void *context, Candidate *candidate, bool last, Error *error) {
    double time_us = NAN;
    if (!runner_measure(context, REQUEST_SAMPLE, candidate, last, &time_us, error))
        return false;
    if (candidate_is_live(candidate))
        samples_add(&candidate->samples, time_us);
    return true;
}

static bool time_control(Runner *runner, double *control_us, Error *error) {
    Samples samples = {0};
    while (samples.count < CONTROL_SAMPLES) {
        if (!runner_time_control(runner, control_us, error))
            return false;
        samples_add(&samples, *control_us);
    }
    *control_us = samples_median(&samples);
    return true;
}

static bool run_passes(Runner *runner, const SearchSettings *settings, Candidates *candidates,
                       double *control_us, Error *error) {
    // Without verification the first pass still warms each instance up.
    Conditions first = {.init = GFXTUNE_INIT_INTEGER,
                        .seed = settings->seed,
                        .launches = 1,
                        .verify = !settings->skip_verify,
                        .awkward = true};
    if (!check_all(runner, &first, candidates, error))
        return false;
    Conditions timed = {.init = settings->init,
                        .seed = settings->seed,
                        .launches = launches_in_a_sample(candidates),
                        .cold = !settings->hot,
                        .verify = first.verify};
    if (!check_all(runner, &timed, candidates, error))
        return false;
    progress_update(2 * check_share, "timing %s", runner->request.problem);
    // The check was a sample like any other, unless samples are of several launches.
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate_is_live(candidate) && runner->request.conditions.launches == 1)
            samples_add(&candidate->samples, candidate->first_us);
    Sampler sampler = {take_sample, runner, runner->request.conditions.launches};
    return (settings->full ? sample_fully : race)(candidates, &sampler, error) &&
           hold_final(candidates, &sampler, error) &&
           (!candidates_winner(candidates) || time_control(runner, control_us, error));
}

bool measure_candidates(Runner *runner, const SearchSettings *settings, Candidates *candidates,
                        double *control_us, Error *error) {
    if (run_passes(runner, settings, candidates, control_us, error))
        return true;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (error->out_of_memory && candidate_is_live(candidate))
            candidate_fail(candidate, STATUS_NO_MEMORY, error->text);
    return error->out_of_memory;
}
