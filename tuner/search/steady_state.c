// A large product makes a card draw more than its power limit, and the card answers by lowering its
// clocks. A server runs in that state all day, so that is where a final belongs. From rest, the
// time of one launch develops like this on an H200:
//
//     first 30 ms     full clocks
//     to 150 ms       the clocks fall, and a launch takes up to a fifth longer
//     to 800 ms       a plateau, a few percent faster than the long-run mean
//     after that      a swing around that mean, as the card holds each second's power to its limit
//
// So the card first rests, and then runs the leading instance. If that slows down, the problem is
// at the power limit: the finalists are ranked with no pause between them, and the winner is then
// timed alone, because the clock depends on which kernel runs. The winner of a large problem is
// timed for a whole second, which averages the swing out; others are timed on the plateau.
//
// Everything is judged from times, so no management library is needed.
#include "search/steady_state.h"

#include "base/clock.h"
#include "base/number.h"

#include <math.h>

enum { SAMPLES_COMPARED = 5, LEAST_STRETCHES = 3 };

// The length of a turn, which is a lead-in and one timed sample. The card idles between turns.
static const double warming_turn_us = 5e3, ranking_turn_us = 1.5e3, alone_turn_us = 10e3;

static const double rest_seconds = 0.06, recovery_seconds = 0.1;
static const double warming_us = 150e3, settling_us = 20e3, plateau_us = 90e3, swing_us = 1e6;
// A change this large ends the warming early; at its end, the smaller one counts.
static const double clear_change = 0.04, least_change = 0.01;
// Problems this large take a tenth of a millisecond or more, and most of a model's time.
static const double large_problem_flops = 1e11;
// No card reaches its limit below these rates for each compute unit.
static const double idle_flops_per_cu = 1e10, idle_bytes_per_cu = 2e9;

static bool is_harmless(const SustainedLoad *load, Work rate) {
    static const double margin = 1.05;
    const PowerHistory *history = load->history;
    for (size_t i = 0; i < history->count && i < REMEMBERED_RATES; i++) {
        const Work *known = &history->harmless[i];
        if (known->variant.state == rate.variant.state && rate.flops <= margin * known->flops &&
            rate.bytes <= margin * known->bytes)
            return true;
    }
    return rate.flops < idle_flops_per_cu * load->cu_count &&
           rate.bytes < idle_bytes_per_cu * load->cu_count;
}

static Work rate_at(const SustainedLoad *load, double time_us) {
    const Work *launch = &load->launch;
    return (Work){launch->variant, 1e6 * launch->flops / time_us, 1e6 * launch->bytes / time_us};
}

static void set_turn(Candidate *candidate, double turn_us) {
    double sample_us = candidate_time(candidate) * candidate->launches;
    candidate->lead_in = (int)fmax(0, round(turn_us / sample_us) - 1);
}

// Takes turns for about `duration_us`, and at least one. Stops early if the candidate fails.
static bool median_over(Candidate *candidate, const Sampler *sampler, double duration_us,
                        double *median_us, double *spent_us, Error *error) {
    Samples samples = {0};
    double end_us = *spent_us + duration_us, turn_us = 0;
    do {
        if (!sampler->take(sampler->context, &(Subset){&candidate, 1}, ROUND_OF_WARMING, error))
            return false;
        samples_add(&samples, candidate->latest_us);
        turn_us = candidate->latest_us * candidate_launches(candidate);
        *spent_us += turn_us;
    } while (candidate_is_live(candidate) && *spent_us + turn_us / 2 < end_us &&
             samples.count < MOST_SAMPLES);
    *median_us = samples_median(&samples);
    return true;
}

// The card may still be slow from the race. A check then gives the time at full clocks, provided
// that the launch is too long for the cache and the runtime's delay to matter.
static bool is_slower_than_checked(const Candidate *candidate, double time_us) {
    static const double long_launch_us = 200;
    double checked_us = fmin(candidate->first_us, candidate->integer_us);
    return checked_us > long_launch_us && time_us > (1 + clear_change) * checked_us;
}

static bool watch_for_slowing(Candidate *candidate, const Sampler *sampler, bool *slowed,
                              Error *error) {
    const double stretch_us = SAMPLES_COMPARED * warming_turn_us;
    double spent_us = 0, rested_us = 0, latest_us = 0, change = 0;
    sampler->rest(sampler->context, rest_seconds);
    set_turn(candidate, warming_turn_us);
    bool ok = median_over(candidate, sampler, stretch_us, &rested_us, &spent_us, error);
    // A launch longer than the first stretch has slowed the card before it ends.
    *slowed = rested_us > stretch_us;
    while (ok && candidate_is_live(candidate) && !*slowed && change < clear_change &&
           spent_us + stretch_us / 2 < warming_us) {
        ok = median_over(candidate, sampler, stretch_us, &latest_us, &spent_us, error);
        change = fabs(latest_us / rested_us - 1);
    }
    *slowed |= change > least_change || is_slower_than_checked(candidate, latest_us);
    candidate->lead_in = 0;
    return ok;
}

bool warm_card(Candidate *candidate, const SustainedLoad *load, const Sampler *sampler,
               bool *at_power_limit, Error *error) {
    static const double glance_us = 750;
    PowerHistory *history = load->history;
    *at_power_limit = false;
    sampler->rest(sampler->context, fmax(0, history->recovered_at - clock_seconds()));
    double time_us = 0, spent_us = 0;
    candidate->lead_in = 0;
    if (!median_over(candidate, sampler, glance_us, &time_us, &spent_us, error))
        return false;
    if (!candidate_is_live(candidate) || is_harmless(load, rate_at(load, time_us)))
        return true;
    if (!watch_for_slowing(candidate, sampler, at_power_limit, error))
        return false;
    if (candidate_is_live(candidate) && !*at_power_limit)
        history->harmless[history->count++ % REMEMBERED_RATES] = rate_at(load, time_us);
    return true;
}

void keep_card_busy(const Subset *finalists) {
    for (size_t i = 0; i < finalists->count; i++)
        set_turn(finalists->items[i], ranking_turn_us);
}

// Each sample is the median of a stretch, which ignores an outlier. Their mean follows the swing.
bool time_winner_alone(const Subset *ranking, const SustainedLoad *load, const Sampler *sampler,
                       bool full, Error *error) {
    Candidate *winner = ranking->items[0];
    double window_us = full || load->launch.flops >= large_problem_flops ? swing_us : plateau_us;
    double turn_us = fmax(alone_turn_us, winner->final_us);
    int stretches = (int)clamp((int64_t)(window_us / turn_us / 3), LEAST_STRETCHES, MOST_SAMPLES);
    double time_us = 0, spent_us = 0, total_us = 0;
    set_turn(winner, alone_turn_us);
    bool ok = turn_us > settling_us ||
              median_over(winner, sampler, settling_us, &time_us, &spent_us, error);
    Samples samples = {0};
    spent_us = 0;
    while (ok && candidate_is_live(winner) && samples.count < stretches) {
        double left_us = window_us * (samples.count + 1) / stretches - spent_us;
        ok = median_over(winner, sampler, left_us, &time_us, &spent_us, error);
        samples_add(&samples, time_us);
        total_us += time_us;
    }
    load->history->recovered_at = clock_seconds() + recovery_seconds;
    if (!ok || !candidate_is_live(winner))
        return ok;
    double scale = total_us / samples.count / winner->final_us;
    for (size_t i = 0; i < ranking->count; i++)
        ranking->items[i]->final_us *= scale;
    winner->samples = samples;
    return true;
}

double likely_warming_seconds(double flops) {
    static const double least_warmed_flops = 3e9;
    double timed_us = flops >= large_problem_flops ? swing_us : plateau_us;
    return flops < least_warmed_flops ? 0 : rest_seconds + 1e-6 * (warming_us + timed_us);
}
