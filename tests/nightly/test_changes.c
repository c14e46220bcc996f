// What diff makes of made-up times.
#include "tests/support/unit.h"

#include "base/random.h"
#include "diff/changes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROBLEMS = 32 };

typedef struct {
    Standing standings[PROBLEMS];
    size_t count;
    Standing leaders[2];
    size_t leader_count;
} Night;

// Each time and control is off by a uniform share of up to `wobble`.
static Night night_of(size_t count, double wobble, uint64_t seed) {
    static char names[PROBLEMS][8];
    Night night = {.count = count};
    for (size_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "%02d", (int)i % PROBLEMS);
        double time = 2 * (double)(random_next(&seed) >> 11) * 0x1p-53 - 1;
        double control = 2 * (double)(random_next(&seed) >> 11) * 0x1p-53 - 1;
        night.standings[i] = (Standing){.place = {"gfx942", "card", names[i], 304},
                                        .provider = "ours",
                                        .instance = "a",
                                        .fingerprint = "f",
                                        .cache = "cold",
                                        .load = "sustained",
                                        .time_us = 100 * (1 + wobble * time),
                                        .spread = 0.01,
                                        .control_us = 20 * (1 + wobble * control),
                                        .control_spread = 0.01,
                                        .samples = 7,
                                        .finished_at = (int64_t)seed};
    }
    return night;
}

// One problem, which the faster of two providers wins.
static Night contest_of(double ours_us, double theirs_us, uint64_t seed) {
    Night night = night_of(1, 0, seed);
    night.leaders[0] = night.leaders[1] = night.standings[0];
    night.leaders[0].time_us = ours_us;
    night.leaders[1].time_us = theirs_us;
    night.leaders[1].provider = "theirs";
    night.leader_count = 2;
    night.standings[0] = night.leaders[theirs_us < ours_us];
    return night;
}

static Snapshot snapshot_of(Night *night) {
    return (Snapshot){night->standings, night->count, .leaders = night->leaders,
                      .leader_count = night->leader_count};
}

static void assert_changes(Night *old, Night *new, const char *expected) {
    Snapshot before = snapshot_of(old), after = snapshot_of(new);
    Changes changes = find_changes(&before, &after, 0.05);
    int counts[CHANGE_KIND_COUNT] = {0};
    for (size_t i = 0; i < changes.count; i++)
        counts[changes.items[i].kind]++;
    Text text = {0};
    for (int kind = 0; kind < CHANGE_UNCHANGED; kind++)
        if (counts[kind])
            text_printf(&text, "%d %s;", counts[kind], change_name((ChangeKind)kind));
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
    free(changes.items);
}

TEST(noise_is_no_regression_and_ten_percent_in_one_problem_is) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        Night old = night_of(PROBLEMS, 0.01, 2 * seed),
              new = night_of(PROBLEMS, 0.01, 2 * seed + 1);
        assert_changes(&old, &new, "");
        new.standings[seed % PROBLEMS].time_us *= 1.1;
        assert_changes(&old, &new, "1 slower;");
        assert_changes(&new, &old, "1 faster;");
    }
}

TEST(a_noisy_final_is_inconclusive_unless_the_move_is_larger_still) {
    Night old = night_of(1, 0, 1), new = night_of(1, 0, 2);
    new.standings[0].spread = 0.2;
    assert_changes(&old, &new, "1 inconclusive;");
    new.standings[0].time_us *= 1.15;
    assert_changes(&old, &new, "1 inconclusive;");
    assert_changes(&new, &new, "");
    new.standings[0].time_us *= 2;
    assert_changes(&old, &new, "1 slower;");
}

TEST(a_move_just_inside_the_noise_is_not_called_unchanged) {
    Night old = night_of(1, 0, 1), new = night_of(1, 0, 2);
    new.standings[0].spread = 0.07;
    assert_changes(&old, &new, "");
    new.standings[0].time_us *= 1.06;
    assert_changes(&old, &new, "1 inconclusive;");
}

TEST(quiet_finals_that_disagree_from_night_to_night_are_inconclusive) {
    Night old = night_of(PROBLEMS, 0.08, 1), new = night_of(PROBLEMS, 0.08, 2);
    assert_changes(&old, &new, "32 inconclusive;");
}

TEST(a_move_that_the_control_shares_is_not_the_kernels_fault) {
    Night old = night_of(4, 0, 1), new = night_of(4, 0, 2);
    new.standings[0].time_us *= 1.2;
    new.standings[0].control_us *= 1.2;
    assert_changes(&old, &new, "1 inconclusive;");
    new.standings[0].control_spread = 0.5;
    assert_changes(&old, &new, "1 slower;");
    new.standings[0].control_spread = 0.01;
    new.standings[0].control_us *= 30;
    assert_changes(&old, &new, "1 slower;");
}

TEST(a_whole_card_is_told_from_a_change_to_every_kernel) {
    Night old = night_of(PROBLEMS, 0.005, 1), new = night_of(PROBLEMS, 0.005, 2);
    for (size_t i = 0; i < PROBLEMS; i++)
        new.standings[i].time_us *= 1.15;
    assert_changes(&old, &new, "1 card_slower;32 slower;");
    for (size_t i = 0; i < PROBLEMS; i++)
        new.standings[i].fingerprint = "edited";
    assert_changes(&old, &new, "32 slower;");
    for (size_t i = 0; i < PROBLEMS; i++)
        new.standings[i].control_us *= 1.15;
    assert_changes(&old, &new, "1 card_slower;32 slower;");
    assert_changes(&new, &old, "1 card_faster;32 faster;");
}

TEST(two_devices_are_never_compared) {
    Night old = night_of(2, 0, 1), new = night_of(2, 0, 2);
    new.standings[0].place.cu_count = new.standings[1].place.cu_count = 228;
    assert_changes(&old, &new, "2 vanished;2 added;");
}

TEST(a_sustained_time_is_never_compared_with_a_burst) {
    Night old = night_of(PROBLEMS, 0, 1), new = night_of(PROBLEMS, 0, 2);
    for (size_t i = 0; i < PROBLEMS; i++) {
        old.standings[i].load = "burst";
        new.standings[i].time_us *= 1.2;
    }
    assert_changes(&old, &new, "32 inconclusive;");
}

TEST(a_provider_that_takes_the_lead_does_not_hide_the_others_slowdown) {
    Night old = contest_of(100, 102, 1), new = contest_of(300, 102, 2);
    assert_changes(&old, &new, "1 provider_slower;1 provider_steady;");
    assert_changes(&new, &old, "1 provider_steady;1 provider_faster;");
    old = contest_of(100, 150, 1), new = contest_of(300, 150, 2);
    assert_changes(&old, &new, "1 slower;1 provider_slower;1 provider_steady;");
    old = contest_of(100, 101, 1), new = contest_of(101, 100, 2);
    assert_changes(&old, &new, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_no_regression_and_ten_percent_in_one_problem_is),
        cmocka_unit_test(a_noisy_final_is_inconclusive_unless_the_move_is_larger_still),
        cmocka_unit_test(a_move_just_inside_the_noise_is_not_called_unchanged),
        cmocka_unit_test(quiet_finals_that_disagree_from_night_to_night_are_inconclusive),
        cmocka_unit_test(a_move_that_the_control_shares_is_not_the_kernels_fault),
        cmocka_unit_test(a_whole_card_is_told_from_a_change_to_every_kernel),
        cmocka_unit_test(two_devices_are_never_compared),
        cmocka_unit_test(a_sustained_time_is_never_compared_with_a_burst),
        cmocka_unit_test(a_provider_that_takes_the_lead_does_not_hide_the_others_slowdown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
