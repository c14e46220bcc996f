// The race and the final, on made-up times.
#include "tests/support/unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "search/final.h"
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
} FakeCard;

static double uniform(FakeCard *card) {
    return ((double)(random_next(&card->random) >> 11) + 0.5) * 0x1p-53;
}

static double time_of(FakeCard *card, size_t index) {
    double normal = sqrt(-2 * log(uniform(card))) * cos(2 * M_PI * uniform(card));
    int since = card->turns - card->throttled_from;
    bool throttled = card->throttled_turns && since >= 0 && since / card->throttled_turns % 2 == 0;
    return card->true_us[index] * (1 + card->noise * normal) * (throttled ? 1.12 : 1) *
           (1 + card->drift * sin(card->turns++ / 150.0));
}

static bool take(void *context, const Subset *subset, Round round, Error *error) {
    (void)error;
    FakeCard *card = context;
    for (size_t i = 0; i < subset->count; i++) {
        size_t index = (size_t)(subset->items[i] - card->candidates.items);
        double penalty = round == ROUND_OF_RACE ? 0 : card->final_penalty[index];
        subset->items[i]->latest_us = time_of(card, index) * (1 + penalty);
        card->checked_turns += round == ROUND_LAST;
    }
    return true;
}

// The best takes 100 us and the next 102; the rest thin out towards 300. Gives the best's index.
static size_t make_candidates(FakeCard *card) {
    card->candidates = (Candidates){allocate(INSTANCES, sizeof(Candidate)), INSTANCES};
    size_t best = random_next(&card->random) % INSTANCES;
    for (size_t i = 0; i < INSTANCES; i++) {
        card->true_us[i] = 102 + 200 * uniform(card);
        card->candidates.items[i] = (Candidate){.provider = &ours, .chosen = true, .launches = 1};
    }
    card->true_us[best] = 100;
    card->true_us[(best + 1 + random_next(&card->random) % (INSTANCES - 1)) % INSTANCES] = 102;
    return best;
}

static size_t run_race(FakeCard *card) {
    Candidate *candidates = card->candidates.items;
    for (size_t i = 0; i < INSTANCES; i++)
        candidates[i].integer_us = time_of(card, i);
    for (size_t i = INSTANCES; i-- > 0;) {
        candidates[i].first_us = time_of(card, i);
        samples_add(&candidates[i].samples, candidates[i].first_us);
    }
    Error error;
    Sampler sampler = {take, card};
    assert_true(race(&card->candidates, &sampler, false, &error));
    assert_true(run_final(&card->candidates, &sampler, NULL, false, &error));
    return (size_t)(candidates_winner(&card->candidates) - candidates);
}

TEST(the_winner_is_rarely_a_lucky_sample) {
    int wrong_picks = 0, wrong_by_one_sample = 0, turns = 0;
    double loss = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        FakeCard card = {.noise = 0.03, .drift = 0.03, .random = (uint64_t)seed};
        size_t best = make_candidates(&card), winner = run_race(&card), luckiest = 0;
        for (size_t i = 0; i < INSTANCES; i++)
            if (card.candidates.items[i].first_us < card.candidates.items[luckiest].first_us)
                luckiest = i;
        wrong_picks += winner != best;
        wrong_by_one_sample += luckiest != best;
        loss += log(card.true_us[winner] / 100) / SEEDS;
        turns += card.turns;
        candidates_free(&card.candidates);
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
        FakeCard card = {.noise = 0.03, .random = (uint64_t)seed};
        make_candidates(&card);
        for (size_t i = 0; i < INSTANCES; i++) {
            card.true_us[i] = 100;
            card.final_penalty[i] = 0.5;
        }
        const Candidate *winner = &card.candidates.items[run_race(&card)];
        assert_true(winner->samples.us[0] > 125);
        mean_us += candidate_time(winner) / SEEDS;
        candidates_free(&card.candidates);
    }
    assert_true(fabs(mean_us / 150 - 1) < 0.02);
}

// Half the instances within 5% of the best, on a problem that takes 20 ms.
TEST(a_crowded_race_of_long_kernels_costs_less_than_a_third_check) {
    double loss = 0;
    int turns = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        FakeCard card = {.noise = 0.015, .drift = 0.03, .random = (uint64_t)seed};
        make_candidates(&card);
        for (size_t i = 0; i < INSTANCES; i++)
            card.true_us[i] = 20e3 * (i % 2 ? 1.3 : 1 + 0.05 * uniform(&card));
        loss += log(card.true_us[run_race(&card)] / 20e3) / SEEDS;
        turns += card.turns - 2 * INSTANCES;
        candidates_free(&card.candidates);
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
        FakeCard card = {.noise = 0.004,
                         .throttled_from = 300 + 4 * seed,
                         .throttled_turns = 40 + seed,
                         .random = (uint64_t)seed};
        size_t best = make_candidates(&card);
        for (size_t i = 0; i < INSTANCES; i++)
            if (i != best)
                card.true_us[i] = i % 5 ? 150 : 101 + 11 * uniform(&card);
        double behind = log(card.true_us[run_race(&card)] / 100);
        loss += behind / SEEDS;
        worst = fmax(worst, behind);
        turns += card.turns - 2 * INSTANCES;
        candidates_free(&card.candidates);
    }
    print_message("throttled: loss %.2f%%, at worst %.2f%%; %d samples\n", 100 * loss, 100 * worst,
                  turns / SEEDS);
    assert_true(loss < 0.002 && worst < 0.03);
}

TEST(a_few_long_kernels_meet_only_in_the_final) {
    FakeCard card = {.true_us = {51e3, 50e3, 90e3}};
    Candidate three[3];
    for (size_t i = 0; i < COUNT_OF(three); i++)
        three[i] = (Candidate){.provider = &ours,
                               .chosen = true,
                               .launches = 1,
                               .integer_us = card.true_us[i],
                               .first_us = card.true_us[i]};
    card.candidates = (Candidates){three, COUNT_OF(three)};
    Error error;
    Sampler sampler = {take, &card};
    assert_true(race(&card.candidates, &sampler, false, &error));
    assert_int_equal(card.turns, 0);
    assert_true(run_final(&card.candidates, &sampler, NULL, false, &error));
    assert_int_equal(three[1].place, 1);
    assert_int_equal(three[0].place, 2);
    assert_int_equal(three[2].place, 0);
}

static bool take_with_a_hiccup(void *context, const Subset *subset, Round round, Error *error) {
    take(context, subset, round, error);
    for (size_t i = 0; i < subset->count; i++)
        if (subset->items[i]->latest_us == 100 && subset->items[i]->turns++ == 0)
            subset->items[i]->latest_us = 5000;
    return true;
}

TEST(the_best_survives_a_bad_check_and_a_bad_sample) {
    FakeCard card = {.true_us = {100, 200}};
    Candidate pair[] = {
        {.provider = &ours, .chosen = true, .launches = 2, .integer_us = 100, .first_us = 5000},
        {.provider = &ours, .chosen = true, .launches = 2, .integer_us = 200, .first_us = 200}};
    card.candidates = (Candidates){pair, COUNT_OF(pair)};
    Error error;
    Sampler sampler = {take_with_a_hiccup, &card};
    assert_true(race(&card.candidates, &sampler, false, &error));
    assert_true(run_final(&card.candidates, &sampler, NULL, false, &error));
    assert_int_equal(pair[0].place, 1);
}

TEST(a_close_rival_that_holds_up_better_under_load_wins) {
    FakeCard card = {0};
    make_candidates(&card);
    for (size_t i = 0; i < INSTANCES; i++) {
        card.true_us[i] = i < 5 ? 100 + 0.2 * (double)i : 200;
        card.final_penalty[i] = i == 4 ? 0.05 : 0.12;
    }
    assert_int_equal(run_race(&card), 4);
    candidates_free(&card.candidates);
}

TEST(the_final_holds_each_providers_best_and_the_prequalified_and_checks_each) {
    FakeCard card = {0};
    make_candidates(&card);
    Candidate *candidates = card.candidates.items;
    for (size_t i = 0; i < INSTANCES; i++) {
        card.true_us[i] = 100 + 20 * (double)i;
        candidates[i].provider = i < 200 ? &ours : &theirs;
    }
    candidates[50].prequalified = true;
    assert_int_equal(run_race(&card), 0);
    assert_int_equal(candidates[50].place, 2);
    assert_int_equal(candidates[200].place, 3);
    assert_int_equal(card.checked_turns, 3);
    assert_in_range(candidates[0].samples.count, 5, MOST_SAMPLES - 1);
    candidates_free(&card.candidates);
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
        cmocka_unit_test(the_final_holds_each_providers_best_and_the_prequalified_and_checks_each),
        cmocka_unit_test(a_spread_is_the_interquartile_range_over_the_median),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
