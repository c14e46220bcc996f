#include "search/race.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { TURNS_BETWEEN_PACES = 5, MOST_ROUNDS = 8, LEAST_STEPS = 4, SURE_FINALISTS = 3 };

// To be sampled at all, a candidate must be this near its provider's best in one of its checks.
// These allow for drift, and a lone launch is timed with about 2 us of the runtime's own delay.
static const double check_margin = 1.20, integer_margin = 1.12, launch_jitter_us = 2;
// One that is this near in a check is not put out by a single sample.
static const double proven_margin = 1.02;
// After that it must be this near in its best sample, plus some errors of the leader's score.
static const double least_margin = 0.02, errors_in_margin = 3.5;
static const double assumed_noise = 0.03, settled_error = 0.004;
// On a large problem a hundred instances may lie within the noise of a card at its power limit. So
// the first round may take only this share of one check of them all, and each later one half that.
static const double budget_share = 0.08, least_budget_us = 15e3;

// Launches this long need no race to weed out a last few.
static const double steady_launch_us = 10e3;

// The pacer is timed after every few candidates, and their scores are their times over its own.
typedef struct {
    Heat field;
    Candidate *pacer;
    const Sampler *sampler;
    double best_first_us, best_integer_us;
    double budget_us;
    Samples steps; // from each of the pacer's times to the next, as shares
} Race;

static bool take(const Race *race, Heat heat, Error *error) {
    if (heat.count && !race->sampler->take(race->sampler->context, &heat, ROUND_OF_RACE, error))
        return false;
    for (size_t i = 0; i < heat.count; i++)
        samples_add(&heat.items[i]->samples, heat.items[i]->latest_us);
    return true;
}

// The median of the paces around a group follows a step, and ignores a hiccup.
static double pace_around(const double *paces, size_t count, size_t group) {
    Samples near = {0};
    for (size_t i = group ? group - 1 : 0; i < count && i <= group + 2; i++)
        samples_add(&near, paces[i]);
    return near.count > 2 ? samples_median(&near) : near.us[0];
}

static void score_round(Race *race, const Heat *others, const double *paces, size_t count) {
    for (size_t i = 1; i < count; i++)
        samples_add(&race->steps, fabs(log(paces[i] / paces[i - 1])));
    for (size_t i = 0; i < others->count; i++)
        samples_add(&others->items[i]->scores,
                    others->items[i]->latest_us /
                        pace_around(paces, count, i / TURNS_BETWEEN_PACES));
    samples_add(&race->pacer->scores, 1);
}

// Odd rounds run backwards. Nothing is scored if the pacer fails.
static bool run_round(Race *race, int round, Error *error) {
    Heat others = {(Candidate **)allocate(race->field.count, sizeof(Candidate *)), 0};
    for (size_t i = 0; i < race->field.count; i++) {
        Candidate *candidate = race->field.items[round % 2 ? race->field.count - 1 - i : i];
        if (candidate != race->pacer)
            others.items[others.count++] = candidate;
    }
    double *paces = allocate(others.count / TURNS_BETWEEN_PACES + 2, sizeof *paces);
    size_t count = 0, done = 0;
    bool ok = true;
    while (ok && candidate_is_live(race->pacer) && (count == 0 || done < others.count)) {
        size_t left = count ? others.count - done : 0;
        Heat group = {others.items + done, left < TURNS_BETWEEN_PACES ? left : TURNS_BETWEEN_PACES};
        ok = take(race, group, error) && take(race, (Heat){&race->pacer, 1}, error);
        done += group.count;
        paces[count++] = race->pacer->latest_us;
    }
    if (ok && candidate_is_live(race->pacer))
        score_round(race, &others, paces, count);
    heat_drop_failed(&race->field);
    free(paces);
    free((void *)others.items);
    return ok;
}

// Of a score after some rounds. The median step between two samples is about one deviation.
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
static void drop_laggards(Race *race, int rounds) {
    Heat *field = &race->field;
    double lead = INFINITY;
    for (size_t i = 0; i < field->count; i++)
        lead = fmin(lead, samples_median(&field->items[i]->scores));
    double allowed =
        rounds ? lead * (1 + least_margin + errors_in_margin * score_error(race, rounds)) : 0;
    size_t kept = 0;
    for (size_t i = 0; i < field->count; i++) {
        Candidate *candidate = field->items[i];
        if (did_well_in_a_check(race, candidate, rounds) ||
            (rounds > 0 && candidate->scores.us[0] <= allowed))
            field->items[kept++] = candidate;
    }
    field->count = kept;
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
    Heat *field = &race->field;
    qsort_r((void *)field->items, field->count, sizeof(Candidate *), compare_promise, race);
    double left_us = ldexp(race->budget_us, -rounds);
    size_t kept = 0;
    for (; kept < field->count && (kept < SURE_FINALISTS || left_us > 0); kept++)
        left_us -= field->items[kept]->first_us * field->items[kept]->launches;
    field->count = kept;
}

static bool is_decided(const Race *race, int rounds) {
    bool can_stop = rounds > 1 || (rounds == 0 && race->best_first_us > steady_launch_us);
    return race->field.count <= (can_stop ? SURE_FINALISTS : 1) || rounds == MOST_ROUNDS ||
           (rounds > 1 && score_error(race, rounds) < settled_error);
}

// So few are left that all can go to the final.
static void call_it_a_tie(const Race *race) {
    for (size_t i = 0; i < race->field.count; i++)
        samples_add(&race->field.items[i]->scores, 1);
}

static Race line_up(Heat field, const Sampler *sampler) {
    Race race = {field, field.items[0], sampler, INFINITY, INFINITY};
    for (size_t i = 0; i < field.count; i++) {
        Candidate *candidate = field.items[i];
        candidate->scores = (Samples){0};
        race.best_first_us = fmin(race.best_first_us, candidate->first_us);
        race.best_integer_us = fmin(race.best_integer_us, candidate->integer_us);
        if (candidate->first_us < race.pacer->first_us)
            race.pacer = candidate;
        race.budget_us += budget_share * candidate->first_us;
    }
    race.budget_us = fmax(race.budget_us, least_budget_us);
    return race;
}

static bool race_provider(Heat field, const Sampler *sampler, bool full, Error *error) {
    Race race = line_up(field, sampler);
    for (int rounds = 0; rounds < MOST_SAMPLES; rounds++) {
        if (!full) {
            drop_laggards(&race, rounds);
            keep_within_budget(&race, rounds);
        }
        if (!full && is_decided(&race, rounds)) {
            if (rounds == 0)
                call_it_a_tie(&race);
            break;
        }
        if (!run_round(&race, rounds, error))
            return false;
        if (!candidate_is_live(race.pacer))
            return race.field.count == 0 || race_provider(race.field, sampler, full, error);
        for (size_t i = 0; i < race.field.count; i++)
            race.field.items[i]->score_error = score_error(&race, rounds + 1);
    }
    return true;
}

static bool all_seeded(const Heat *heat) {
    for (size_t i = 0; i < heat->count; i++)
        if (!heat->items[i]->seeded)
            return false;
    return true;
}

bool race(Candidates *candidates, const Sampler *sampler, bool full, Error *error) {
    Heat all = heat_of_live(candidates), field = {0};
    bool ok = true;
    for (size_t first = 0; ok && first < all.count; first += field.count) {
        field = heat_of_provider(&all, first);
        ok = all_seeded(&field) || race_provider(field, sampler, full, error);
    }
    free((void *)all.items);
    return ok;
}
