// A large product makes a card draw more than its power limit, and the card answers by lowering its
// clocks. A server runs in that state all day, so that is where a final belongs. From rest, the
// time of one launch develops like this on an H200:
//
//     first 30 ms     full clocks
//     to 150 ms       the clocks fall, and a launch takes up to a fifth longer
//     to 800 ms       a plateau, on which the card still draws some 6% more than its limit
//     after that      a swing: each second has a dip, which holds that second's power to the limit
//
// So a rested card runs the leading instance. If that slows down, the problem is at the power
// limit: the finalists are ranked with no pause between them, and the winner is then timed alone,
// because the clock depends on which kernel runs. The winner of a large problem is timed for a
// whole second, which averages the swing out. Others are timed on the plateau, and get what the
// swing cost the problems most like them.
//
// Memory draws its power whatever the clocks are. So a problem that keeps it busy may stay at full
// clocks until the first dip, and its dips are deeper. The first of each intensity takes a second.
//
// A winner below the limit is timed alone too, briefly: only launches that follow each other
// without a break pay for writing their outputs back from the cache.
//
// Everything is judged from times, so no management library is needed.
#include "search/steady_state.h"

#include "base/clock.h"
#include "base/number.h"

#include <math.h>

// A stretch is a series of turns. Its time is their median, which ignores an outlier.
enum { WARMING_TURNS = 5, WINNERS_SAMPLES = 3, SWING_STRETCHES = 15, MOST_PLATEAU_STRETCHES = 10 };

// The length of a turn, which is several samples on end. The card idles between turns.
static const double warming_turn_us = 5e3, short_turn_us = 1.5e3, alone_turn_us = 10e3;

static const double rest_seconds = 0.06, recovery_seconds = 0.1;
static const double warming_us = 150e3, settling_us = 20e3, plateau_us = 60e3, swing_us = 1e6;
// A change this large ends the warming early; at its end, the smaller one counts.
static const double clear_change = 0.04, least_change = 0.01;
// The card is on the plateau once successive stretches are this close, and no longer creep up.
static const double plateau_range = 0.015, creep = 0.004;
// Beyond this rise while the winner runs alone, the swing has begun.
static const double dip_rise = 0.05;
// Intensities within this factor are alike.
static const double like_intensity = 1.5;
// Shares of the ceilings: of memory when it is busy, and of arithmetic when it then adds too much.
static const double busy_memory = 2.0 / 3, notable_arithmetic = 0.125;
// Problems this large load the card so long in their race that a dip may come at any time.
static const double large_problem_flops = 3e11;
// No card reaches its limit below these rates for each compute unit.
static const double idle_flops_per_cu = 1e10, idle_bytes_per_cu = 2e9;

static bool is_harmless(const SustainedLoad *load, Work rate) {
    static const double margin = 1.05, negligible_share_of_peak = 0.08;
    const PowerHistory *history = load->history;
    for (size_t i = 0; i < history->count && i < REMEMBERED_RATES; i++) {
        const Work *known = &history->harmless[i];
        if (known->variant.state == rate.variant.state &&
            rate.flops <=
                fmax(margin * known->flops, negligible_share_of_peak * load->peak_flops) &&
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

static bool keeps_memory_busy(const SustainedLoad *load, Work rate) {
    return load->peak_bytes > 0 && rate.bytes > busy_memory * load->peak_bytes;
}

static double intensity_of(const SustainedLoad *load) {
    return fmax(load->launch.flops, 1) / fmax(load->launch.bytes, 1);
}

// The mean of like problems' costs. With none it is the nearest's if `any_will_do`, or else 0.
static double swing_cost(const SustainedLoad *load, bool any_will_do) {
    const PowerHistory *history = load->history;
    double sum = 0, count = 0, least_distance = INFINITY, nearest = 0;
    for (size_t i = 0; i < history->swing_count && i < REMEMBERED_RATES; i++) {
        const Swing *swing = &history->swings[i];
        double distance = fabs(log(swing->intensity / intensity_of(load)));
        if (distance < log(like_intensity)) {
            sum += swing->cost;
            count++;
        }
        nearest = distance < least_distance ? swing->cost : nearest;
        least_distance = fmin(least_distance, distance);
    }
    if (count > 0)
        return sum / count;
    return any_will_do ? nearest : 0;
}

// For a problem that has not slowed the card yet. Like problems may have shown that none comes.
static bool awaits_a_dip(const SustainedLoad *load, Work rate) {
    double cost = swing_cost(load, false);
    return keeps_memory_busy(load, rate) && load->peak_flops > 0 &&
           rate.flops > notable_arithmetic * load->peak_flops && (cost == 0 || cost > 1 + creep);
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

// A race of short launches leaves the card idle for much of the time, and seldom slows it.
static bool needs_rest(const Candidate *candidate, double time_us) {
    static const double same_clocks = 1.02;
    const Samples *raced = &candidate->samples;
    return candidate->launches == 1 || raced->count == 0 || time_us > same_clocks * raced->us[0];
}

static bool watch_for_slowing(Candidate *candidate, const Sampler *sampler, bool *slowed,
                              Error *error) {
    const double stretch_us = WARMING_TURNS * warming_turn_us;
    double spent_us = 0, rested_us = 0, latest_us = 0, change = 0;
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
    if (needs_rest(candidate, time_us))
        sampler->rest(sampler->context, rest_seconds);
    if (!watch_for_slowing(candidate, sampler, at_power_limit, error))
        return false;
    *at_power_limit |= awaits_a_dip(load, rate_at(load, time_us));
    if (candidate_is_live(candidate) && !*at_power_limit)
        history->harmless[history->count++ % REMEMBERED_RATES] = rate_at(load, time_us);
    return true;
}

void keep_card_busy(const Subset *finalists) {
    for (size_t i = 0; i < finalists->count; i++)
        set_turn(finalists->items[i], short_turn_us);
}

static bool sample_briefly(Candidate *winner, const Sampler *sampler, Samples *samples,
                           Error *error) {
    double time_us = 0, spent_us = 0;
    set_turn(winner, short_turn_us);
    for (int i = 0; i < WINNERS_SAMPLES && candidate_is_live(winner); i++) {
        if (!median_over(winner, sampler, 0, &time_us, &spent_us, error))
            return false;
        samples_add(samples, time_us);
    }
    return true;
}

static bool is_level(const double *us) {
    bool creeps = us[0] < us[1] && us[1] < us[2] && us[2] > (1 + creep) * us[0];
    return !creeps &&
           fmax(fmax(us[0], us[1]), us[2]) <= (1 + plateau_range) * fmin(fmin(us[0], us[1]), us[2]);
}

// The clocks rise a little while the finalists take turns, so this goes on until they are level. It
// gives no samples if they never are, or if a dip comes first.
static bool sample_plateau(Candidate *winner, double cost, const Sampler *sampler, Samples *samples,
                           Error *error) {
    double stretches_us[MOST_PLATEAU_STRETCHES], spent_us = 0;
    for (int i = 0; i < MOST_PLATEAU_STRETCHES && candidate_is_live(winner); i++) {
        if (!median_over(winner, sampler, plateau_us / WINNERS_SAMPLES, &stretches_us[i], &spent_us,
                         error))
            return false;
        if (stretches_us[i] > (1 + dip_rise) * stretches_us[0])
            break;
        int first = i + 1 - WINNERS_SAMPLES;
        if (first < 0 || !is_level(stretches_us + first))
            continue;
        for (; first <= i; first++)
            samples_add(samples, cost * stretches_us[first]);
        break;
    }
    return true;
}

// Each sample is the mean of every third stretch, and so spans the whole swing. Their spread then
// shows the error of the mean, which `diff` needs, and not the size of the swing.
static bool sample_swing(Candidate *winner, const SustainedLoad *load, const Sampler *sampler,
                         Samples *samples, Error *error) {
    int64_t each = clamp((int64_t)(swing_us / winner->final_us / WINNERS_SAMPLES), 1,
                         SWING_STRETCHES / WINNERS_SAMPLES);
    int stretches = (int)each * WINNERS_SAMPLES;
    double totals_us[WINNERS_SAMPLES] = {0}, spent_us = 0, time_us = 0, first_us = 0;
    Samples all = {0};
    for (int i = 0; i < stretches && candidate_is_live(winner); i++) {
        double left_us = swing_us * (i + 1) / stretches - spent_us;
        if (!median_over(winner, sampler, left_us, &time_us, &spent_us, error))
            return false;
        totals_us[i % WINNERS_SAMPLES] += time_us;
        samples_add(&all, time_us);
        first_us = i == 0 ? time_us : first_us;
    }
    for (int i = 0; i < WINNERS_SAMPLES; i++)
        samples_add(samples, totals_us[i] / (double)each);
    // The first stretch is what a plateau would have been, unless it fell in a dip.
    PowerHistory *history = load->history;
    if (all.count == SWING_STRETCHES && candidate_is_live(winner))
        history->swings[history->swing_count++ % REMEMBERED_RATES] =
            (Swing){intensity_of(load), samples_mean(&all) / fmin(first_us, samples_median(&all))};
    return true;
}

static bool sample_at_limit(Candidate *winner, const SustainedLoad *load, const Sampler *sampler,
                            bool full, Samples *samples, Error *error) {
    double cost = swing_cost(load, !keeps_memory_busy(load, rate_at(load, winner->final_us)));
    double ignored_us = 0, spent_us = 0;
    set_turn(winner, alone_turn_us);
    bool ok = winner->final_us > settling_us ||
              median_over(winner, sampler, settling_us, &ignored_us, &spent_us, error);
    if (ok && cost > 0 && !full && load->launch.flops < large_problem_flops)
        ok = sample_plateau(winner, cost, sampler, samples, error);
    ok = ok && (samples->count > 0 || sample_swing(winner, load, sampler, samples, error));
    load->history->recovered_at = clock_seconds() + recovery_seconds;
    return ok;
}

bool time_winner_alone(const Subset *ranking, const SustainedLoad *load, const Sampler *sampler,
                       bool at_power_limit, bool full, Error *error) {
    Candidate *winner = ranking->items[0];
    Samples samples = {0};
    if (!at_power_limit && winner->launches == 1) // too long for its last writes to matter
        return true;
    bool ok = at_power_limit ? sample_at_limit(winner, load, sampler, full, &samples, error)
                             : sample_briefly(winner, sampler, &samples, error);
    if (!ok || !candidate_is_live(winner))
        return ok;
    double scale = (at_power_limit ? samples_mean : samples_median)(&samples) / winner->final_us;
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
