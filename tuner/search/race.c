// The race finds the few instances of each provider that could be its fastest, in as few launches
// as it can. It only selects: the final (final.c) times them afresh and decides the winner.
//
// Every instance arrives with two timings, from its two verified launches. Those far behind in
// both are dropped at once. The rest are sampled in rounds, and after each round the race drops
// those that are too slow, and then those that do not fit in the round's time budget.
//
// The difficulty is drift: a card that reaches its power limit slows by a tenth within a few
// milliseconds, which is more than the gaps between good instances. So raw times are never compared
// across a round. One instance, the baseline, is timed again after every five others:
//
//     baseline  a b c d e  baseline  f g h i j  baseline ...
//
// An instance's score is its time divided by the baseline's times around it. The changes between
// successive baseline times measure the noise, and the margins for dropping widen with it.
//
// The race ends when three instances are left, when the scores are precise enough, or after eight
// rounds. With `--search full` nothing is dropped, and every instance gets 15 rounds.
#include "search/race.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { TURNS_BETWEEN_BASELINES = 5, MOST_ROUNDS = 8, LEAST_STEPS = 4, SURE_FINALISTS = 3 };

// To be sampled at all, a candidate must be within these factors of its provider's best, in the
// check on timed inputs or in the one on integers. A lone launch's time varies by about 2 us.
static const double check_margin = 1.20, integer_margin = 1.12, launch_jitter_us = 2;
// A candidate that came this close in a check survives the first round whatever its sample.
static const double proven_margin = 1.02;
// Later, its best score must be within this margin of the leader's, plus some standard errors.
static const double least_margin = 0.02, errors_in_margin = 3.5;
static const double assumed_noise = 0.03, settled_error = 0.004;
// On a large problem a hundred instances may lie within the noise. So the first round may take only
// this share of the time of launching every instance once, and each later round half the last.
static const double budget_share = 0.08, least_budget_us = 15e3;

// With launches this long, a last few candidates go straight to the final.
static const double steady_launch_us = 10e3;

typedef struct {
    Subset contenders;
    Candidate *baseline;
    const Sampler *sampler;
    double best_first_us, best_integer_us;
    double budget_us;
    Samples steps; // relative changes between the baseline's successive times
} Race;

static bool take(const Race *race, Subset subset, Error *error) {
    if (subset.count && !race->sampler->take(race->sampler->context, &subset, ROUND_OF_RACE, error))
        return false;
    for (size_t i = 0; i < subset.count; i++)
        samples_add(&subset.items[i]->samples, subset.items[i]->latest_us);
    return true;
}

// A median of the nearest times follows a lasting change of speed, and ignores a single outlier.
static double baseline_around(const double *baseline_us, size_t count, size_t group) {
    Samples near = {0};
    for (size_t i = group ? group - 1 : 0; i < count && i <= group + 2; i++)
        samples_add(&near, baseline_us[i]);
    return near.count > 2 ? samples_median(&near) : near.us[0];
}

static void score_round(Race *race, const Subset *others, const double *baseline_us, size_t count) {
    for (size_t i = 1; i < count; i++)
        samples_add(&race->steps, fabs(log(baseline_us[i] / baseline_us[i - 1])));
    for (size_t i = 0; i < others->count; i++)
        samples_add(&others->items[i]->scores,
                    others->items[i]->latest_us /
                        baseline_around(baseline_us, count, i / TURNS_BETWEEN_BASELINES));
    samples_add(&race->baseline->scores, 1);
}

// Odd rounds run backwards. Nothing is scored if the baseline fails.
static bool run_round(Race *race, int round, Error *error) {
    Subset others = {(Candidate **)allocate(race->contenders.count, sizeof(Candidate *)), 0};
    for (size_t i = 0; i < race->contenders.count; i++) {
        Candidate *candidate =
            race->contenders.items[round % 2 ? race->contenders.count - 1 - i : i];
        if (candidate != race->baseline)
            others.items[others.count++] = candidate;
    }
    double *baseline_us = allocate(others.count / TURNS_BETWEEN_BASELINES + 2, sizeof *baseline_us);
    size_t count = 0, done = 0;
    bool ok = true;
    while (ok && candidate_is_live(race->baseline) && (count == 0 || done < others.count)) {
        size_t left = count ? others.count - done : 0;
        Subset group = {others.items + done,
                        left < TURNS_BETWEEN_BASELINES ? left : TURNS_BETWEEN_BASELINES};
        ok = take(race, group, error) && take(race, (Subset){&race->baseline, 1}, error);
        done += group.count;
        baseline_us[count++] = race->baseline->latest_us;
    }
    if (ok && candidate_is_live(race->baseline))
        score_round(race, &others, baseline_us, count);
    subset_drop_failed(&race->contenders);
    free(baseline_us);
    free((void *)others.items);
    return ok;
}

// The standard error of a score. The median step between two samples is about one deviation.
static double score_error(const Race *race, int rounds) {
    double noise = race->steps.count < LEAST_STEPS ? assumed_noise : samples_median(&race->steps);
    return noise / sqrt(rounds);
}

static bool did_well_in_a_check(const Race *race, const Candidate *candidate, int rounds) {
    if (rounds > 0)
        return rounds == 1 && (candidate->first_us <= race->best_first_us * proven_margin ||
                               candidate->integer_us <= race->best_integer_us * proven_margin);
    return candidate->first_us <= race->best_first_us * check_margin + launch_jitter_us ||
           candidate->integer_us <= race->best_integer_us * integer_margin;
}

// Other work on the machine only ever slows a launch, so a candidate is judged by its best score.
static void drop_slow(Race *race, int rounds) {
    Subset *contenders = &race->contenders;
    double lead = INFINITY;
    for (size_t i = 0; i < contenders->count; i++)
        lead = fmin(lead, samples_median(&contenders->items[i]->scores));
    double allowed =
        rounds ? lead * (1 + least_margin + errors_in_margin * score_error(race, rounds)) : 0;
    size_t kept = 0;
    for (size_t i = 0; i < contenders->count; i++) {
        Candidate *candidate = contenders->items[i];
        if (did_well_in_a_check(race, candidate, rounds) ||
            (rounds > 0 && candidate->scores.us[0] <= allowed))
            contenders->items[kept++] = candidate;
    }
    contenders->count = kept;
}

static double promise_of(const Race *race, const Candidate *candidate) {
    if (candidate->scores.count)
        return samples_median(&candidate->scores);
    return candidate->first_us / race->best_first_us +
           candidate->integer_us / race->best_integer_us;
}

static int compare_promise(const void *left, const void *right, void *race) {
    const Candidate *a = *(Candidate *const *)left, *b = *(Candidate *const *)right;
    double lead = promise_of(race, a) - promise_of(race, b);
    return lead != 0 ? (lead > 0) - (lead < 0) : (a > b) - (a < b);
}

static void keep_within_budget(Race *race, int rounds) {
    Subset *contenders = &race->contenders;
    qsort_r((void *)contenders->items, contenders->count, sizeof(Candidate *), compare_promise,
            race);
    double left_us = ldexp(race->budget_us, -rounds);
    size_t kept = 0;
    for (; kept < contenders->count && (kept < SURE_FINALISTS || left_us > 0); kept++)
        left_us -= contenders->items[kept]->first_us * contenders->items[kept]->launches;
    contenders->count = kept;
}

static bool is_decided(const Race *race, int rounds) {
    bool can_stop = rounds > 1 || (rounds == 0 && race->best_first_us > steady_launch_us);
    return race->contenders.count <= (can_stop ? SURE_FINALISTS : 1) || rounds == MOST_ROUNDS ||
           (rounds > 1 && score_error(race, rounds) < settled_error);
}

// So few are left that all can go to the final.
static void score_as_tied(const Race *race) {
    for (size_t i = 0; i < race->contenders.count; i++)
        samples_add(&race->contenders.items[i]->scores, 1);
}

static Race start_race(Subset contenders, const Sampler *sampler) {
    Race race = {contenders, contenders.items[0], sampler, INFINITY, INFINITY};
    for (size_t i = 0; i < contenders.count; i++) {
        Candidate *candidate = contenders.items[i];
        candidate->scores = (Samples){0};
        race.best_first_us = fmin(race.best_first_us, candidate->first_us);
        race.best_integer_us = fmin(race.best_integer_us, candidate->integer_us);
        if (candidate->first_us < race.baseline->first_us)
            race.baseline = candidate;
        race.budget_us += budget_share * candidate->first_us;
    }
    race.budget_us = fmax(race.budget_us, least_budget_us);
    return race;
}

static bool race_provider(Subset contenders, const Sampler *sampler, bool full, Error *error) {
    Race race = start_race(contenders, sampler);
    for (int rounds = 0; rounds < MOST_SAMPLES; rounds++) {
        if (!full) {
            drop_slow(&race, rounds);
            keep_within_budget(&race, rounds);
        }
        if (!full && is_decided(&race, rounds)) {
            if (rounds == 0)
                score_as_tied(&race);
            break;
        }
        if (!run_round(&race, rounds, error))
            return false;
        if (!candidate_is_live(race.baseline))
            return race.contenders.count == 0 ||
                   race_provider(race.contenders, sampler, full, error);
        for (size_t i = 0; i < race.contenders.count; i++)
            race.contenders.items[i]->score_error = score_error(&race, rounds + 1);
    }
    return true;
}

static bool all_prequalified(const Subset *subset) {
    for (size_t i = 0; i < subset->count; i++)
        if (!subset->items[i]->prequalified)
            return false;
    return true;
}

bool race(Candidates *candidates, const Sampler *sampler, bool full, Error *error) {
    Subset all = subset_of_live(candidates), contenders = {0};
    bool ok = true;
    for (size_t first = 0; ok && first < all.count; first += contenders.count) {
        contenders = subset_of_provider(&all, first);
        ok = all_prequalified(&contenders) || race_provider(contenders, sampler, full, error);
    }
    free((void *)all.items);
    return ok;
}
