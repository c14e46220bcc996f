// Finals on a made-up card that slows at its power limit, in the way that an H200 does.
#include "tests/support/unit.h"

#include "base/memory.h"
#include "search/final.h"

#include <math.h>

enum { FINALISTS = 3 };

typedef struct {
    Candidate finalists[FINALISTS];
    double rested_us;           // the first finalist's launch; each next one is 3% slower
    double slowdown[FINALISTS]; // in the long run, at the limit
    double busy_us;             // since the last rest
    double total_us;
    bool recovers_in_last_round, has_raced, dips;
    double write_back;  // the share that unbroken launches add
    double creep_us;    // if not 0, the clocks take this long to fall
    double dip_lead_us; // by which the dips come early
    double peak_flops, peak_bytes;
    bool has_no_plateau; // it slows only in the dips
    int rests;
    double fails_after_us; // the first finalist does, if this is not 0
    PowerHistory history;
} FakeCard;

// Full clocks, then a fall to a plateau, then a swing of one second around the long-run mean. The
// swing is smooth, or all in one dip.
static double share_of_slowdown(const FakeCard *card) {
    double busy_us = card->busy_us,
           fallen = fmin(1, fmax(0, (busy_us - 40e3) / fmax(60e3, card->creep_us)));
    if (card->dips)
        return 0.75 * fallen * !card->has_no_plateau +
               2 * fmax(0, 1 - fabs(fmod(busy_us + card->dip_lead_us, 1e6) - 850e3) / 125e3);
    return busy_us < 800e3 ? 0.85 * fallen : 1 + 0.6 * sin(2 * M_PI * (busy_us - 800e3) / 1e6);
}

static bool take(void *context, const Subset *subset, Round round, Error *error) {
    (void)error;
    FakeCard *card = context;
    for (size_t i = 0; i < subset->count; i++) {
        Candidate *candidate = subset->items[i];
        int index = (int)(candidate - card->finalists);
        candidate->latest_us = card->rested_us * (1 + 0.03 * index) *
                               (1 + card->slowdown[index] * share_of_slowdown(card));
        if (round == ROUND_OF_WARMING && candidate->lead_in)
            candidate->latest_us *= 1 + card->write_back;
        double turn_us = candidate->latest_us * candidate_launches(candidate);
        // Short turns leave the card idle for much of the time, and it recovers.
        card->busy_us = fmax(0, card->busy_us + (turn_us < 1e3 ? -20e3 : turn_us));
        card->total_us += turn_us;
        if (index == 0 && card->fails_after_us > 0 && card->total_us > card->fails_after_us)
            candidate->status = STATUS_CRASHED;
    }
    if (round == ROUND_LAST && card->recovers_in_last_round)
        card->busy_us = 0;
    return true;
}

static void rest(void *context, double seconds) {
    FakeCard *card = context;
    if (seconds >= 0.05) {
        card->busy_us = 0;
        card->rests++;
    }
}

// Gives the winner's time.
static double tune(FakeCard *card, double flops, bool sustained) {
    static const Provider provider = {.name = "ours"};
    for (int i = 0; i < FINALISTS; i++)
        card->finalists[i] = (Candidate){.provider = &provider,
                                         .chosen = true,
                                         .prequalified = true,
                                         .launches = (int)ceil(250 / card->rested_us),
                                         .first_us = card->rested_us * (1 + 0.03 * i) + 4,
                                         .integer_us = card->rested_us * (1 + 0.03 * i) + 4};
    if (card->has_raced)
        samples_add(&card->finalists[0].samples, card->rested_us);
    Candidates candidates = {card->finalists, FINALISTS};
    SustainedLoad load = {
        {.flops = flops, .bytes = 4e7}, 132, &card->history, card->peak_flops, card->peak_bytes};
    card->total_us = 0;
    Error error;
    assert_true(run_final(&candidates, &(Sampler){take, card, rest}, sustained ? &load : NULL,
                          false, &error));
    return candidate_time(candidates_winner(&candidates));
}

TEST(the_time_is_the_long_run_mean_whatever_the_card_did_before) {
    for (int busy_ms = 0; busy_ms < 2000; busy_ms += 130) {
        FakeCard large = {.rested_us = 1200, .slowdown = {.2, .2, .2}, .busy_us = 1e3 * busy_ms};
        assert_float_equal(tune(&large, 1e12, true) / (1200 * 1.2), 1, 0.02);
        assert_true(samples_spread(&large.finalists[0].samples) < 0.01);
        FakeCard small = {.rested_us = 25, .slowdown = {.2, .2, .2}, .busy_us = 1e3 * busy_ms};
        assert_float_equal(tune(&small, 2e10, true) / (25 * 1.2), 1, 0.03);
        small.busy_us = 1e3 * busy_ms; // only a run's first takes a whole second
        assert_float_equal(tune(&small, 2e10, true) / (25 * 1.2), 1, 0.03);
        assert_true(small.total_us < 350e3);
    }
}

TEST(a_short_measurement_gets_what_the_dips_have_cost_a_long_one) {
    FakeCard card = {.rested_us = 25, .slowdown = {.2, .2, .2}, .dips = true};
    assert_float_equal(tune(&card, 2e10, true) / (25 * 1.2), 1, 0.01);
    assert_true(card.total_us > 1e6);
    assert_float_equal(tune(&card, 2e10, true) / (25 * 1.2), 1, 0.01);
    assert_true(card.total_us < 300e3);
}

TEST(clocks_that_rose_during_the_ranking_have_fallen_before_the_winner_is_timed) {
    FakeCard card = {.rested_us = 25, .slowdown = {.2, .2, .2}, .recovers_in_last_round = true};
    card.history = (PowerHistory){.swings = {{500, 1}}, .swing_count = 1};
    assert_float_equal(tune(&card, 2e10, true) / (25 * 1.2), 1, 0.03);
}

TEST(a_card_rests_only_if_it_is_slower_than_in_the_race) {
    for (int busy_ms = 0; busy_ms <= 500; busy_ms += 500) {
        FakeCard card = {.rested_us = 25, .slowdown = {.2, .2, .2}, .busy_us = 1e3 * busy_ms};
        card.has_raced = true;
        assert_float_equal(tune(&card, 2e10, true) / (25 * 1.2), 1, 0.02);
        assert_int_equal(card.rests, busy_ms > 0);
    }
}

TEST(a_winner_pays_for_its_writes_below_the_limit_too) {
    FakeCard card = {.rested_us = 25, .write_back = 0.04};
    for (int i = 0; i < 2; i++) // the second is known to be harmless
        assert_float_equal(tune(&card, 2e9, true), 26, 0.01);
    assert_float_equal(candidate_time(&card.finalists[1]), 26 * 1.03, 0.01);
    assert_float_equal(tune(&card, 2e9, false), 25, 0.01);
}

TEST(clocks_that_fall_slowly_are_waited_for) {
    FakeCard card = {.rested_us = 25, .slowdown = {.08, .08, .08}, .creep_us = 350e3, .dips = true};
    card.history = (PowerHistory){.swings = {{500, 1.02}}, .swing_count = 1};
    assert_float_equal(tune(&card, 2e10, true) / (25 * 1.08), 1, 0.01);
}

// A card that was busy before reaches its dip sooner.
TEST(a_dip_is_not_taken_for_the_plateau) {
    for (int busy_ms = 0; busy_ms < 1000; busy_ms += 20) {
        FakeCard card = {.rested_us = 25, .slowdown = {.2, .2, .2}, .dips = true};
        card.history = (PowerHistory){.swings = {{500, 1.2 / 1.15}}, .swing_count = 1};
        card.dip_lead_us = 1e3 * busy_ms;
        assert_float_equal(tune(&card, 2e10, true) / (25 * 1.2), 1, 0.03);
    }
}

// Its 40 MB take 10 us, which is nine tenths of the ceiling.
static FakeCard card_with_busy_memory(double slowdown) {
    return (FakeCard){.rested_us = 10,
                      .slowdown = {slowdown, slowdown, slowdown},
                      .dips = true,
                      .has_no_plateau = true,
                      .peak_flops = 1e15,
                      .peak_bytes = 4.4e12};
}

TEST(busy_memory_brings_dips_to_a_card_that_does_not_slow_at_first) {
    FakeCard card = card_with_busy_memory(0.2);
    assert_float_equal(tune(&card, 6e8, true), 10, 0.01); // too little arithmetic
    assert_float_equal(tune(&card, 2.5e9, true) / 10.5, 1, 0.01);
    assert_true(card.total_us > 1e6);
    assert_float_equal(tune(&card, 2.6e9, true) / 10.5, 1, 0.01);
    assert_true(card.total_us < 300e3);
    card.slowdown[0] = card.slowdown[1] = card.slowdown[2] = 0.4; // and twice the intensity
    assert_float_equal(tune(&card, 5e9, true) / 11, 1, 0.015);
}

TEST(a_card_that_never_dips_is_not_waited_for_again) {
    FakeCard card = card_with_busy_memory(0);
    for (int i = 0; i < 3; i++)
        assert_float_equal(tune(&card, 2.5e9, true), 10, 0.01);
    assert_true(card.total_us < 10e3);
}

TEST(a_burst_is_timed_on_the_card_as_it_is) {
    FakeCard card = {.rested_us = 25, .slowdown = {.2, .2, .2}};
    assert_float_equal(tune(&card, 2e10, false), 25, 0.01);
}

TEST(the_instance_that_holds_up_best_at_the_limit_wins) {
    FakeCard card = {.rested_us = 25, .slowdown = {.2, .1, .2}};
    tune(&card, 2e10, true);
    assert_int_equal(card.finalists[1].place, 1);
    assert_true(candidate_time(&card.finalists[0]) > candidate_time(&card.finalists[1]));
}

TEST(a_rate_that_did_not_slow_the_card_is_not_tried_again) {
    FakeCard card = {.rested_us = 25};
    assert_float_equal(tune(&card, 2e9, true), 25, 0.01);
    assert_true(card.total_us > 100e3 && card.total_us < 200e3);
    tune(&card, 1e9, true);
    assert_true(card.total_us < 10e3);
    card.slowdown[0] = card.slowdown[1] = card.slowdown[2] = 0.1;
    assert_true(tune(&card, 4e9, true) > 27);
}

TEST(a_leader_that_fails_under_load_gives_way) {
    for (int after_ms = 1; after_ms < 1000; after_ms *= 3) {
        FakeCard card = {
            .rested_us = 1200, .slowdown = {.2, .2, .2}, .fails_after_us = 1e3 * after_ms};
        assert_float_equal(tune(&card, 1e12, true) / (1200 * 1.03 * 1.2), 1, 0.02);
        assert_int_equal(card.finalists[0].place, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_is_the_long_run_mean_whatever_the_card_did_before),
        cmocka_unit_test(
            clocks_that_rose_during_the_ranking_have_fallen_before_the_winner_is_timed),
        cmocka_unit_test(a_card_rests_only_if_it_is_slower_than_in_the_race),
        cmocka_unit_test(a_short_measurement_gets_what_the_dips_have_cost_a_long_one),
        cmocka_unit_test(a_winner_pays_for_its_writes_below_the_limit_too),
        cmocka_unit_test(clocks_that_fall_slowly_are_waited_for),
        cmocka_unit_test(a_dip_is_not_taken_for_the_plateau),
        cmocka_unit_test(busy_memory_brings_dips_to_a_card_that_does_not_slow_at_first),
        cmocka_unit_test(a_card_that_never_dips_is_not_waited_for_again),
        cmocka_unit_test(a_burst_is_timed_on_the_card_as_it_is),
        cmocka_unit_test(the_instance_that_holds_up_best_at_the_limit_wins),
        cmocka_unit_test(a_rate_that_did_not_slow_the_card_is_not_tried_again),
        cmocka_unit_test(a_leader_that_fails_under_load_gives_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
