// The race and the final, on made-up times.
#include "tests/support/unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "search/race.h"

#include <math.h>
#include <stdlib.h>

enum { INSTANCES = 300, SEEDS = 100 };

static const Provider ours = {.name = "ours"}, theirs = {.name = "theirs"};

typedef struct {
    Candidates candidates;
    double true_us[INSTANCES];
    double noise, drift;
    int throttled_from, throttled_turns; // by 12%, on and off
    double final_penalty[INSTANCES];     // under sustained load
    uint64_t random;
    int turns, checked_turns;
} Track;

static double uniform(Track *track) {
    return ((double)(random_next(&track->random) >> 11) + 0.5) * 0x1p-53;
}

static double time_of(Track *track, size_t index) {
    double normal = sqrt(-2 * log(uniform(track))) * cos(2 * M_PI * uniform(track));
    int since = track->turns - track->throttled_from;
    bool throttled =
        track->throttled_turns && since >= 0 && since / track->throttled_turns % 2 == 0;
    return track->true_us[index] * (1 + track->noise * normal) * (throttled ? 1.12 : 1) *
           (1 + track->drift * sin(track->turns++ / 150.0));
}

static bool take(void *context, const Heat *heat, Round round, Error *error) {
    (void)error;
    Track *track = context;
    for (size_t i = 0; i < heat->count; i++) {
        size_t index = (size_t)(heat->items[i] - track->candidates.items);
        double penalty = round == ROUND_OF_RACE ? 0 : track->final_penalty[index];
        heat->items[i]->latest_us = time_of(track, index) * (1 + penalty);
        track->checked_turns += round == ROUND_LAST;
    }
    return true;
}

// The best takes 100 us and the next 102; the rest thin out towards 300. Gives the best's index.
static size_t line_up(Track *track) {
    track->candidates = (Candidates){allocate(INSTANCES, sizeof(Candidate)), INSTANCES};
    size_t best = random_next(&track->random) % INSTANCES;
    for (size_t i = 0; i < INSTANCES; i++) {
        track->true_us[i] = 102 + 200 * uniform(track);
        track->candidates.items[i] = (Candidate){.provider = &ours, .chosen = true, .launches = 1};
    }
    track->true_us[best] = 100;
    track->true_us[(best + 1 + random_next(&track->random) % (INSTANCES - 1)) % INSTANCES] = 102;
    return best;
}

static size_t run_race(Track *track) {
    Candidate *candidates = track->candidates.items;
    for (size_t i = 0; i < INSTANCES; i++)
        candidates[i].integer_us = time_of(track, i);
    for (size_t i = INSTANCES; i-- > 0;) {
        candidates[i].first_us = time_of(track, i);
        samples_add(&candidates[i].samples, candidates[i].first_us);
    }
    Error error;
    Sampler sampler = {take, track};
    assert_true(race(&track->candidates, &sampler, false, &error));
    assert_true(hold_final(&track->candidates, &sampler, false, &error));
    return (size_t)(candidates_winner(&track->candidates) - candidates);
}

TEST(the_winner_is_rarely_a_lucky_sample) {
    int wrong_picks = 0, wrong_by_one_sample = 0, turns = 0;
    double loss = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Track track = {.noise = 0.03, .drift = 0.03, .random = (uint64_t)seed};
        size_t best = line_up(&track), winner = run_race(&track), luckiest = 0;
        for (size_t i = 0; i < INSTANCES; i++)
            if (track.candidates.items[i].first_us < track.candidates.items[luckiest].first_us)
                luckiest = i;
        wrong_picks += winner != best;
        wrong_by_one_sample += luckiest != best;
        loss += log(track.true_us[winner] / 100) / SEEDS;
        turns += track.turns;
        candidates_free(&track.candidates);
    }
    print_message(
        "wrong picks: %d of %d (by one sample: %d); loss %.2f%%; %.2f turns an instance\n",
        wrong_picks, SEEDS, wrong_by_one_sample, 100 * loss, (double)turns / SEEDS / INSTANCES);
    assert_in_range(wrong_picks, 0, 10);
    assert_in_range(wrong_by_one_sample, 40, SEEDS);
    assert_in_range(turns, 0, 4 * SEEDS * INSTANCES);
}

// Among equals, the samples that chose the winner would put it 5% or more below the truth.
TEST(the_stored_time_is_from_fresh_samples) {
    double mean_us = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Track track = {.noise = 0.03, .random = (uint64_t)seed};
        line_up(&track);
        for (size_t i = 0; i < INSTANCES; i++) {
            track.true_us[i] = 100;
            track.final_penalty[i] = 0.5;
        }
        const Candidate *winner = &track.candidates.items[run_race(&track)];
        assert_true(winner->samples.us[0] > 125);
        mean_us += candidate_time(winner) / SEEDS;
        candidates_free(&track.candidates);
    }
    assert_true(fabs(mean_us / 150 - 1) < 0.02);
}

// Half the instances within 5% of the best, on a problem that takes 20 ms.
TEST(a_crowded_race_of_long_kernels_costs_less_than_a_third_check) {
    double loss = 0;
    int turns = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Track track = {.noise = 0.015, .drift = 0.03, .random = (uint64_t)seed};
        line_up(&track);
        for (size_t i = 0; i < INSTANCES; i++)
            track.true_us[i] = 20e3 * (i % 2 ? 1.3 : 1 + 0.05 * uniform(&track));
        loss += log(track.true_us[run_race(&track)] / 20e3) / SEEDS;
        turns += track.turns - 2 * INSTANCES;
        candidates_free(&track.candidates);
    }
    print_message("crowded: loss %.2f%%; %d samples\n", 100 * loss, turns / SEEDS);
    assert_true(loss < 0.01);
    assert_in_range(turns, 0, SEEDS * INSTANCES);
}

// Sixty rivals within 12% of the best, as on a large GEMM.
TEST(a_card_that_throttles_in_the_middle_does_not_choose_the_winner) {
    double loss = 0, worst = 0;
    int turns = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Track track = {.noise = 0.004,
                       .throttled_from = 300 + 4 * seed,
                       .throttled_turns = 40 + seed,
                       .random = (uint64_t)seed};
        size_t best = line_up(&track);
        for (size_t i = 0; i < INSTANCES; i++)
            if (i != best)
                track.true_us[i] = i % 5 ? 150 : 101 + 11 * uniform(&track);
        double behind = log(track.true_us[run_race(&track)] / 100);
        loss += behind / SEEDS;
        worst = fmax(worst, behind);
        turns += track.turns - 2 * INSTANCES;
        candidates_free(&track.candidates);
    }
    print_message("throttled: loss %.2f%%, at worst %.2f%%; %d samples\n", 100 * loss, 100 * worst,
                  turns / SEEDS);
    assert_true(loss < 0.002 && worst < 0.03);
}

TEST(a_few_long_kernels_meet_only_in_the_final) {
    Track track = {.true_us = {51e3, 50e3, 90e3}};
    Candidate three[3];
    for (size_t i = 0; i < COUNT_OF(three); i++)
        three[i] = (Candidate){.provider = &ours,
                               .chosen = true,
                               .launches = 1,
                               .integer_us = track.true_us[i],
                               .first_us = track.true_us[i]};
    track.candidates = (Candidates){three, COUNT_OF(three)};
    Error error;
    Sampler sampler = {take, &track};
    assert_true(race(&track.candidates, &sampler, false, &error));
    assert_int_equal(track.turns, 0);
    assert_true(hold_final(&track.candidates, &sampler, false, &error));
    assert_int_equal(three[1].place, 1);
    assert_int_equal(three[0].place, 2);
    assert_int_equal(three[2].place, 0);
}

static bool take_with_a_hiccup(void *context, const Heat *heat, Round round, Error *error) {
    take(context, heat, round, error);
    for (size_t i = 0; i < heat->count; i++)
        if (heat->items[i]->latest_us == 100 && heat->items[i]->turns++ == 0)
            heat->items[i]->latest_us = 5000;
    return true;
}

TEST(the_best_survives_a_bad_check_and_a_bad_sample) {
    Track track = {.true_us = {100, 200}};
    Candidate pair[] = {
        {.provider = &ours, .chosen = true, .launches = 2, .integer_us = 100, .first_us = 5000},
        {.provider = &ours, .chosen = true, .launches = 2, .integer_us = 200, .first_us = 200}};
    track.candidates = (Candidates){pair, COUNT_OF(pair)};
    Error error;
    Sampler sampler = {take_with_a_hiccup, &track};
    assert_true(race(&track.candidates, &sampler, false, &error));
    assert_true(hold_final(&track.candidates, &sampler, false, &error));
    assert_int_equal(pair[0].place, 1);
}

TEST(a_close_rival_that_holds_up_better_under_load_wins) {
    Track track = {0};
    line_up(&track);
    for (size_t i = 0; i < INSTANCES; i++) {
        track.true_us[i] = i < 5 ? 100 + 0.2 * (double)i : 200;
        track.final_penalty[i] = i == 4 ? 0.05 : 0.12;
    }
    assert_int_equal(run_race(&track), 4);
    candidates_free(&track.candidates);
}

TEST(the_final_holds_each_providers_best_and_the_seeded_and_checks_each) {
    Track track = {0};
    line_up(&track);
    Candidate *candidates = track.candidates.items;
    for (size_t i = 0; i < INSTANCES; i++) {
        track.true_us[i] = 100 + 20 * (double)i;
        candidates[i].provider = i < 200 ? &ours : &theirs;
    }
    candidates[50].seeded = true;
    assert_int_equal(run_race(&track), 0);
    assert_int_equal(candidates[50].place, 2);
    assert_int_equal(candidates[200].place, 3);
    assert_int_equal(track.checked_turns, 3);
    assert_in_range(candidates[0].samples.count, 5, MOST_SAMPLES - 1);
    candidates_free(&track.candidates);
}

TEST(a_spread_is_the_interquartile_range_over_the_median) {
    Samples samples = {0};
    samples_add(&samples, 10);
    assert_true(isnan(samples_spread(&samples)));
    static const double more[] = {1000, 9, 11, 8};
    for (size_t i = 0; i < COUNT_OF(more); i++)
        samples_add(&samples, more[i]);
    assert_float_equal(samples_median(&samples), 10, 0);
    assert_float_equal(samples_spread(&samples), 0.2, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_winner_is_rarely_a_lucky_sample),
        cmocka_unit_test(a_crowded_race_of_long_kernels_costs_less_than_a_third_check),
        cmocka_unit_test(the_stored_time_is_from_fresh_samples),
        cmocka_unit_test(the_best_survives_a_bad_check_and_a_bad_sample),
        cmocka_unit_test(a_few_long_kernels_meet_only_in_the_final),
        cmocka_unit_test(a_card_that_throttles_in_the_middle_does_not_choose_the_winner),
        cmocka_unit_test(a_close_rival_that_holds_up_better_under_load_wins),
        cmocka_unit_test(the_final_holds_each_providers_best_and_the_seeded_and_checks_each),
        cmocka_unit_test(a_spread_is_the_interquartile_range_over_the_median),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
