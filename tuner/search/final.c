// The final times each provider's best few instances, the vendor's own pick and the last winner
// afresh. They take turns, in rounds, so that any drift of the card hits them all alike. The drift
// is then divided out: each time is divided by how slow its round was for the typical finalist.
#include "search/final.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { SETTLING_ROUNDS = 4 };

// How far behind a provider's best its second, third and so on may have scored and still qualify.
static const double margins[] = {1, 1.05, 1.02, 1.015, 1.01, 1.01};
static const double errors_in_margin = 4;
// A provider this far behind another sends only its best, whatever the drift between their races.
static const double outclassed = 1.25;
// The final goes on, within its budget, until those near the lead have this standard error.
static const double near_the_lead = 1.05, settled_error = 0.004, budget_us = 80e3;

static int ascending(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_times(const void *left, const void *right) {
    const Candidate *a = *(Candidate *const *)left, *b = *(Candidate *const *)right;
    int order = ascending(candidate_time(a), candidate_time(b));
    return order ? order : (a > b) - (a < b);
}

static double score_of(const Candidate *candidate) {
    return candidate->scores.count ? samples_median(&candidate->scores) : INFINITY;
}

static int compare_scores(const void *left, const void *right) {
    int order =
        ascending(score_of(*(Candidate *const *)left), score_of(*(Candidate *const *)right));
    return order ? order : compare_times(left, right);
}

static double best_time(const Subset *subset) {
    double best_us = INFINITY;
    for (size_t i = 0; i < subset->count; i++)
        best_us = fmin(best_us, fmin(subset->items[i]->first_us, candidate_time(subset->items[i])));
    return best_us;
}

// Noisy scores widen the margins. A candidate that once beat the leader qualifies too, since
// something may have disturbed its other samples.
static bool qualifies(const Subset *contenders, size_t rank) {
    const Samples *leading = &contenders->items[0]->scores, *own = &contenders->items[rank]->scores;
    if (rank >= COUNT_OF(margins) || own->count == 0)
        return false;
    double slack = errors_in_margin * contenders->items[0]->score_error;
    return samples_median(own) <= samples_median(leading) * (margins[rank] + slack) ||
           own->us[0] < samples_median(leading);
}

static Subset choose_finalists(const Candidates *candidates) {
    Subset all = subset_of_live(candidates), contenders = {0};
    Subset finalists = {(Candidate **)allocate(all.count, sizeof(Candidate *)), 0};
    double best_us = best_time(&all);
    for (size_t first = 0; first < all.count; first += contenders.count) {
        contenders = subset_of_provider(&all, first);
        qsort((void *)contenders.items, contenders.count, sizeof(Candidate *), compare_scores);
        bool contends = best_time(&contenders) <= outclassed * best_us;
        for (size_t i = 0; i < contenders.count; i++)
            if (i == 0 || contenders.items[i]->prequalified ||
                (contends && qualifies(&contenders, i)))
                finalists.items[finalists.count++] = contenders.items[i];
    }
    free((void *)all.items);
    return finalists;
}

// Long kernels are steady, and need fewer.
static int most_rounds(const Subset *finalists) {
    double round_us = 0;
    for (size_t i = 0; i < finalists->count; i++)
        round_us += candidate_time(finalists->items[i]) * candidate_launches(finalists->items[i]);
    int least = round_us > 2 * budget_us ? 3 : 5;
    return (int)fmax(least, fmin(MOST_SAMPLES, ceil(budget_us / round_us)));
}

typedef struct {
    Subset finalists;
    double (*times)[MOST_SAMPLES]; // of each finalist, in each round
    int rounds;
} FinalRounds;

// How much slower than usual the card was in a round. It takes three finalists to outvote one.
static double level_of(const FinalRounds *table, int round) {
    Samples levels = {0};
    for (size_t i = 0; i < table->finalists.count; i++)
        samples_add(&levels,
                    table->times[i][round] / samples_median(&table->finalists.items[i]->samples));
    return samples_median(&levels);
}

// Gives each finalist the time that it would have had on a steady card. True if those are settled.
static bool remove_drift(const FinalRounds *table) {
    const Subset *finalists = &table->finalists;
    double levels[MOST_SAMPLES], lead_us = INFINITY, unsettled_us = INFINITY;
    for (int round = 0; round < table->rounds; round++)
        levels[round] = level_of(table, round);
    for (size_t i = 0; i < finalists->count; i++) {
        Samples steady = {0};
        for (int round = 0; round < table->rounds; round++)
            samples_add(&steady, table->times[i][round] / levels[round]);
        double time_us = finalists->items[i]->final_us = samples_middle_mean(&steady);
        lead_us = fmin(lead_us, time_us);
        double spread =
            samples_spread(finalists->count > 2 ? &steady : &finalists->items[i]->samples);
        if (median_error(spread, steady.count) > settled_error)
            unsettled_us = fmin(unsettled_us, time_us);
    }
    return table->rounds >= SETTLING_ROUNDS && unsettled_us > near_the_lead * lead_us;
}

// Each round starts with another finalist. `whole` is cleared if one fails.
static bool run_round(FinalRounds *table, const Sampler *sampler, Round kind, bool *whole,
                      Error *error) {
    const Subset *finalists = &table->finalists;
    Subset turns = {(Candidate **)allocate(finalists->count, sizeof(Candidate *)),
                    finalists->count};
    for (size_t i = 0; i < turns.count; i++)
        turns.items[i] = finalists->items[(i + (size_t)table->rounds) % turns.count];
    bool ok = sampler->take(sampler->context, &turns, kind, error);
    free((void *)turns.items);
    for (size_t i = 0; ok && i < finalists->count; i++) {
        Candidate *finalist = finalists->items[i];
        *whole &= candidate_is_live(finalist);
        table->times[i][table->rounds] = finalist->latest_us;
        samples_add(&finalist->samples, finalist->latest_us);
    }
    table->rounds++;
    return ok;
}

static bool run_rounds(Subset finalists, const Sampler *sampler, bool full, bool *whole,
                       Error *error) {
    int most = full ? MOST_SAMPLES : most_rounds(&finalists);
    FinalRounds table = {finalists, allocate(finalists.count, sizeof *table.times)};
    // The samples that chose a finalist are the lucky ones.
    for (size_t i = 0; i < finalists.count; i++)
        finalists.items[i]->samples = (Samples){0};
    bool ok = true;
    for (bool last = false, settled = false; ok && *whole && !last;) {
        last = table.rounds + 1 == most || (settled && !full);
        ok = run_round(&table, sampler, last ? ROUND_LAST : ROUND_OF_FINAL, whole, error);
        settled = ok && *whole && remove_drift(&table);
    }
    free(table.times);
    return ok;
}

static void sort_by_time(const Subset *finalists) {
    qsort((void *)finalists->items, finalists->count, sizeof(Candidate *), compare_times);
}

// Leaves the finalists in order. `whole` is cleared if one fails.
static bool rank_finalists(Subset finalists, const Sampler *sampler, const SustainedLoad *load,
                           bool full, bool *whole, Error *error) {
    bool at_power_limit = false;
    if (load) {
        sort_by_time(&finalists);
        if (!warm_card(finalists.items[0], load, sampler, &at_power_limit, error))
            return false;
        *whole = candidate_is_live(finalists.items[0]);
    }
    if (at_power_limit)
        keep_card_busy(&finalists);
    if (!run_rounds(finalists, sampler, full, whole, error))
        return false;
    sort_by_time(&finalists);
    bool ok = !load || !*whole ||
              time_winner_alone(&finalists, load, sampler, at_power_limit, full, error);
    *whole &= candidate_is_live(finalists.items[0]);
    for (size_t i = 0; i < finalists.count; i++)
        finalists.items[i]->lead_in = 0;
    return ok;
}

bool run_final(Candidates *candidates, const Sampler *sampler, const SustainedLoad *load, bool full,
               Error *error) {
    bool ok = true;
    // When a finalist fails, the next best takes its place in a new final.
    for (bool whole = false; ok && !whole;) {
        Subset finalists = choose_finalists(candidates);
        whole = true;
        ok = finalists.count == 0 || rank_finalists(finalists, sampler, load, full, &whole, error);
        for (size_t i = 0; ok && whole && i < finalists.count; i++)
            finalists.items[i]->place = (int)i + 1;
        free((void *)finalists.items);
    }
    return ok;
}
