#include "search/race.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

// How far behind its provider's leader a candidate may be and go on to the next round.
static const double margins[] = {1.25, 1.12, 1.07, 1.04, 1.03};
// A lone launch is timed with about this much of the runtime's own delay.
static const double launch_jitter_us = 2;

// How far behind the overall leader a provider's first, second... may be and enter the final. A
// card at its power limit can order close rivals differently there, under sustained load.
static const double final_margins[] = {INFINITY, 1.10, 1.10, 1.04, 1.04, 1.04};
enum { SURE_FINALISTS = 3, SETTLING_ROUNDS = 6 };
static const double final_budget_us = 200e3, settled_error = 0.004;

static bool take_round(Heat *heat, const Sampler *sampler, Round round, Error *error) {
    if (heat->count && !sampler->take(sampler->context, heat, round, error))
        return false;
    heat_drop_failed(heat);
    for (size_t i = 0; i < heat->count; i++)
        samples_add(&heat->items[i]->samples, heat->items[i]->latest_us);
    return true;
}

typedef struct {
    double time_us, integer_us;
} Lead;

// Noise only ever slows a launch, so a candidate is judged by its best showing.
static bool could_win(const Candidate *candidate, const Lead *lead, size_t round) {
    if (round > 0)
        return candidate->samples.us[0] <= lead->time_us * margins[round];
    return candidate->first_us <= lead->time_us * margins[0] + launch_jitter_us ||
           candidate->integer_us <= lead->integer_us * margins[1];
}

static void drop_laggards(Heat *heat, size_t round) {
    Lead lead = {INFINITY, INFINITY};
    for (size_t i = 0; i < heat->count; i++) {
        lead.time_us = fmin(lead.time_us, candidate_time(heat->items[i]));
        lead.integer_us = fmin(lead.integer_us, heat->items[i]->integer_us);
    }
    size_t kept = 0;
    for (size_t i = 0; i < heat->count; i++)
        if (could_win(heat->items[i], &lead, round))
            heat->items[kept++] = heat->items[i];
    heat->count = kept;
}

static bool all_seeded(const Heat *heat) {
    for (size_t i = 0; i < heat->count; i++)
        if (!heat->items[i]->seeded)
            return false;
    return true;
}

static bool race_heat(Heat heat, const Sampler *sampler, Error *error) {
    if (heat.count == 1 || all_seeded(&heat))
        return true;
    for (size_t round = 0; round < COUNT_OF(margins); round++) {
        drop_laggards(&heat, round);
        if (round > 0 && heat.count <= SURE_FINALISTS)
            return true;
        if (!take_round(&heat, sampler, ROUND_OF_RACE, error))
            return false;
    }
    return true;
}

// A provider's candidates stand together.
bool race(Candidates *candidates, const Sampler *sampler, Error *error) {
    Heat all = heat_of_live(candidates);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < all.count; first = end) {
        while (end < all.count && all.items[end]->provider == all.items[first]->provider)
            end++;
        ok = race_heat((Heat){all.items + first, end - first}, sampler, error);
    }
    free((void *)all.items);
    return ok;
}

bool sample_fully(Candidates *candidates, const Sampler *sampler, Error *error) {
    Heat heat = heat_of_live(candidates);
    bool ok = true;
    for (int round = 0; ok && round < MOST_SAMPLES; round++)
        ok = take_round(&heat, sampler, ROUND_OF_RACE, error);
    free((void *)heat.items);
    return ok;
}

static int compare_times(const void *left, const void *right) {
    const Candidate *a = *(Candidate *const *)left, *b = *(Candidate *const *)right;
    double a_us = candidate_time(a), b_us = candidate_time(b);
    return a_us != b_us ? (a_us > b_us) - (a_us < b_us) : (a > b) - (a < b);
}

static void sort_by_time(Heat *heat) {
    qsort((void *)heat->items, heat->count, sizeof(Candidate *), compare_times);
}

static Heat choose_finalists(const Candidates *candidates) {
    Heat heat = heat_of_live(candidates);
    sort_by_time(&heat);
    size_t count = 0;
    for (size_t i = 0; i < heat.count; i++) {
        Candidate *candidate = heat.items[i];
        size_t ahead = 0;
        for (size_t j = 0; j < count; j++)
            ahead += heat.items[j]->provider == candidate->provider;
        double behind = candidate_time(candidate) / candidate_time(heat.items[0]);
        if (candidate->seeded || ahead == 0 ||
            (ahead < COUNT_OF(final_margins) && behind <= final_margins[ahead]))
            heat.items[count++] = candidate;
    }
    heat.count = count;
    return heat;
}

// Long kernels are steady, and need fewer.
static int most_rounds(const Heat *finalists) {
    double round_us = 0;
    for (size_t i = 0; i < finalists->count; i++)
        round_us += candidate_time(finalists->items[i]) * finalists->items[i]->launches;
    int least = round_us > 2 * final_budget_us ? 3 : 5;
    return (int)fmax(least, fmin(MOST_SAMPLES, ceil(final_budget_us / round_us)));
}

static bool is_settled(const Heat *finalists) {
    for (size_t i = 0; i < finalists->count; i++) {
        const Samples *samples = &finalists->items[i]->samples;
        if (samples->count < SETTLING_ROUNDS ||
            median_error(samples_spread(samples), samples->count) > settled_error)
            return false;
    }
    return true;
}

// So that none always runs first, or always in the heat of the same rival.
static void vary_order(Heat *heat, int round) {
    for (size_t i = (size_t)round % 2; i + 1 < heat->count; i += 2) {
        Candidate *first = heat->items[i];
        heat->items[i] = heat->items[i + 1];
        heat->items[i + 1] = first;
    }
}

static bool run_final(Heat *finalists, const Sampler *sampler, bool full, Error *error) {
    int rounds = full ? MOST_SAMPLES : most_rounds(finalists);
    // The samples that chose a finalist are the lucky ones.
    for (size_t i = 0; i < finalists->count; i++)
        finalists->items[i]->samples = (Samples){0};
    for (int round = 1; round < rounds && (full || !is_settled(finalists)); round++) {
        if (!take_round(finalists, sampler, ROUND_OF_FINAL, error))
            return false;
        vary_order(finalists, round - 1);
    }
    return take_round(finalists, sampler, ROUND_LAST, error);
}

bool hold_final(Candidates *candidates, const Sampler *sampler, bool full, Error *error) {
    bool ok = true;
    // When a finalist fails, the next best takes its place in a new final.
    for (bool whole = false; ok && !whole;) {
        Heat finalists = choose_finalists(candidates);
        size_t entered = finalists.count;
        ok = entered == 0 || run_final(&finalists, sampler, full, error);
        whole = ok && finalists.count == entered;
        if (whole)
            sort_by_time(&finalists);
        for (size_t i = 0; whole && i < finalists.count; i++)
            finalists.items[i]->place = (int)i + 1;
        free((void *)finalists.items);
    }
    return ok;
}
