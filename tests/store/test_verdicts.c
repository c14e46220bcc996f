// How long a `wrong` holds, through later runs, merging and pruning.
#include "tests/store/assertions.h"

#include "db/timings.h"
#include "db/verdicts.h"

static Measurement of_code(const char *fingerprint, Measurement measurement) {
    measurement.fingerprint = fingerprint;
    return measurement;
}

static void run_with_tolerance(Store *store, double tolerance) {
    RunDescription run = {&made_up_card, .compiler = "cc", .cache = "cold", .tolerance = tolerance};
    assert_succeeds(store_begin_run(store, &run, &error), &error);
}

// Of instance `a`, on the first problem.
static void assert_history(Store *store, Status status) {
    History history = {0};
    assert_succeeds(store_look_at(store, &made_up_card, &error) &&
                        store_history(store, "gemm m=1 n=1 k=1", &history, &error),
                    &error);
    assert_string_equal(history.count ? status_name(history.results[0].status) : "none",
                        status_name(status));
    history_free(&history);
}

static void a_wins(Store *store, int m) {
    ADD(store, m, timed("ours", "a", 1, 1), timed("ours", "b", 2, 2));
}

static void a_is_wrong(Store *store, int m) {
    ADD(store, m, failed("ours", "a", STATUS_WRONG), timed("ours", "b", 2, 1));
}

// What the chooser is told of `a` on the first winner's problem.
static void assert_exports_distrust_a(Store *store) {
    Winners winners = {0};
    Timings timings = {0};
    StoredInstance *instances = NULL;
    size_t count = 0;
    assert_succeeds(store_winners(store, &(Selection){0}, &winners, &error) &&
                        store_timings(store, winners.items, NULL, &timings, &error) &&
                        store_instances(store, winners.items, &instances, &count, &error),
                    &error);
    assert_true(count == 2 && instances[0].faulty && !instances[1].faulty);
    assert_true(count == 2 && timings.count == 2 && timings.items[0].instance == instances[0].id &&
                timings.items[0].status == STATUS_WRONG);
    for (size_t i = 0; i < count; i++) {
        free(instances[i].provider);
        free(instances[i].name);
    }
    free(instances);
    free(timings.items);
    winners_free(&winners);
}

TEST(an_instance_that_was_right_and_wrong_wins_nowhere_until_its_code_changes) {
    Store *store = create("one.db");
    next_run(store, NULL, NULL);
    a_is_wrong(store, 1);
    a_wins(store, 2);
    assert_best(store, "b a");

    next_run(store, NULL, NULL);
    a_wins(store, 1);
    assert_pruned(store, (Retention){1, -1}, false, 1);
    assert_best(store, "b b");
    assert_rows(store, "SELECT instance FROM best_by_provider", "b b");
    assert_history(store, STATUS_WRONG);
    assert_exports_distrust_a(store);
    ErraticInstance *erratic = NULL;
    size_t count = 0;
    assert_succeeds(store_erratic_instances(store, &erratic, &count, &error), &error);
    assert_int_equal(count, 1);
    assert_string_equal(erratic[0].problem, "gemm m=1 n=1 k=1");
    erratic_instances_free(erratic, count);

    next_run(store, NULL, NULL);
    ADD(store, 1, of_code("mended", timed("ours", "a", 1, 1)));
    assert_history(store, STATUS_OK);
    assert_best(store, "a b");
    store_close(store);
}

TEST(being_erratic_within_a_trial_counts_on_that_device_alone) {
    Store *store = create("one.db");
    Device other = made_up_card;
    other.cu_count = 38;
    RunDescription run = {&other, .compiler = "cc", .cache = "cold"};
    assert_succeeds(store_begin_run(store, &run, &error), &error);
    a_wins(store, 1);
    next_run(store, NULL, NULL);
    a_wins(store, 1);
    Measurement erratic = failed("ours", "a", STATUS_WRONG);
    erratic.erratic = true;
    ADD(store, 2, erratic);
    Store *copy = create("copy.db");
    merge_in(copy, "one.db");
    assert_rows(copy, "SELECT cu_count || instance FROM best ORDER BY cu_count", "38a 304b");
    assert_rows(copy, "SELECT cu_count || instance FROM erratic_instances", "304a");
    store_close(copy);
    store_close(store);
}

TEST(a_wider_tolerance_clears_a_wrong_and_a_shortage_of_memory_does_not) {
    Store *store = create("one.db");
    run_with_tolerance(store, 1);
    a_is_wrong(store, 1);
    run_with_tolerance(store, 1);
    ADD(store, 1, failed("ours", "a", STATUS_NO_MEMORY), timed("ours", "b", 2, 1));
    assert_pruned(store, (Retention){1, -1}, false, 1);
    assert_history(store, STATUS_WRONG);
    run_with_tolerance(store, 4);
    a_wins(store, 1);
    assert_history(store, STATUS_OK);
    assert_best(store, "a");
    assert_rows(store, "SELECT tolerance FROM best JOIN runs USING (run_id)", "4.0");
    store_close(store);
}

// The first host's clock was an hour ahead, two hours ago. The second then found `failure`.
static void make_two_hosts(Measurement failure) {
    Store *ahead = create("ahead.db"), *right = create("right.db");
    next_run(ahead, NULL, NULL);
    a_wins(ahead, 1);
    sql_script(ahead, "UPDATE trials SET finished_at = finished_at - 3600000000;"
                      "UPDATE run_log SET host = 'ahead'");
    next_run(right, NULL, NULL);
    ADD(right, 1, failure, timed("ours", "b", 2, 1));
    sql_script(right, "UPDATE trials SET finished_at = finished_at - 7000000000");
    store_close(ahead);
    store_close(right);
}

static void assert_merged(const char *winner, int64_t doubts) {
    static const char *const paths[] = {"ahead.db", "right.db"};
    for (int first = 0; first < 2; first++) {
        Store *store = create("both.db");
        assert_int_equal(merge_in(store, paths[first]).replaced_failures, 0);
        assert_int_equal(merge_in(store, paths[1 - first]).replaced_failures, doubts);
        assert_int_equal(merge_in(store, paths[1 - first]).replaced_failures, 0);
        assert_best(store, winner);
        store_close(store);
    }
}

TEST(a_clock_that_is_ahead_hides_no_wrong_and_hides_other_failures_only_with_a_warning) {
    make_two_hosts(failed("ours", "a", STATUS_WRONG));
    assert_merged("b", 0);
    make_two_hosts(failed("ours", "a", STATUS_CRASHED));
    assert_merged("a", 1);
    make_two_hosts(of_code("broken", failed("ours", "a", STATUS_WRONG)));
    assert_merged("a", 1);
}

static void assert_warning(Store *store, const char *expected) {
    Winners winners = {0};
    Strings warnings = {0};
    assert_succeeds(store_winners(store, &(Selection){0}, &winners, &error) &&
                        store_wrong_elsewhere(store, &winners, &warnings, &error),
                    &error);
    assert_true(warnings.count <= 1);
    assert_string_equal(warnings.count ? warnings.items[0] : "", expected);
    strings_free(&warnings);
    winners_free(&winners);
}

TEST(a_winner_that_is_wrong_on_another_problem_is_named) {
    Store *store = create("one.db");
    next_run(store, NULL, NULL);
    a_wins(store, 1);
    a_wins(store, 2);
    assert_warning(store, "");
    a_is_wrong(store, 3);
    assert_warning(store, "a wins 2 problems on card, but is wrong on 1, such as gemm m=3 n=1 k=1");
    next_run(store, NULL, NULL);
    for (int m = 1; m <= 2; m++)
        ADD(store, m, of_code("mended", timed("ours", "a", 1, 1)));
    assert_warning(store, "");
    store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instance_that_was_right_and_wrong_wins_nowhere_until_its_code_changes),
        cmocka_unit_test(being_erratic_within_a_trial_counts_on_that_device_alone),
        cmocka_unit_test(a_wider_tolerance_clears_a_wrong_and_a_shortage_of_memory_does_not),
        cmocka_unit_test(
            a_clock_that_is_ahead_hides_no_wrong_and_hides_other_failures_only_with_a_warning),
        cmocka_unit_test(a_winner_that_is_wrong_on_another_problem_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
