// Which results count, and what merging and pruning leave of them.
#include "tests/store/assertions.h"

TEST(winners_do_not_outlive_the_library_that_they_index) {
    Store *store = create("one.db");
    Measurement own_pick = timed("vendor", "0", 2, 2);
    own_pick.is_default = true;
    next_run(store, NULL, "1.0");
    ADD(store, 1, timed("vendor", "7", 1, 1), own_pick, timed("ours", "a", 3, 3));
    ADD(store, 2, timed("vendor", "7", 1, 1));
    next_run(store, NULL, NULL);
    assert_best(store, "7 7");
    assert_rows(store, "SELECT speedup FROM best WHERE speedup NOT NULL", "2.0");

    next_run(store, NULL, "2.0");
    assert_best(store, "a");
    assert_rows(store, "SELECT instance FROM best_by_provider", "a");
    assert_rows(store, "SELECT count(default_time_us) FROM best", "0");
    ADD(store, 2, timed("vendor", "3", 5, 1));
    assert_best(store, "a 3");

    next_run(store, NULL, "1.0");
    assert_best(store, "7");
    store_close(store);
}

TEST(a_winner_that_fails_later_gives_way_unless_memory_was_short) {
    Store *store = create("one.db");
    next_run(store, NULL, NULL);
    for (int m = 1; m <= 3; m++)
        ADD(store, m, timed("ours", "a", 1, 1), timed("ours", "b", 2, 2),
            timed("ours", "c", 0.5, 0));
    next_run(store, NULL, NULL);
    ADD(store, 1, failed("ours", "a", STATUS_COMPILE_ERROR));
    ADD(store, 2, failed("ours", "a", STATUS_NO_MEMORY));
    ADD(store, 3, failed("ours", "a", STATUS_CRASHED), failed("ours", "b", STATUS_TIMEOUT));
    assert_best(store, "b a");
    store_close(store);
}

TEST(a_clock_that_is_set_back_does_not_bring_back_an_old_winner) {
    Store *store = create("one.db");
    next_run(store, NULL, NULL);
    ADD(store, 1, timed("ours", "old", 1, 1));
    sql_script(store, "UPDATE trials SET finished_at = finished_at + 86400000000");
    next_run(store, NULL, NULL);
    ADD(store, 1, timed("ours", "new", 2, 1));
    assert_best(store, "new");
    store_close(store);
}

TEST(finals_of_the_same_instant_merge_alike_in_either_order) {
    static const char *const paths[] = {"one.db", "two.db"};
    for (int i = 0; i < 2; i++) {
        Store *store = create(paths[i]);
        next_run(store, NULL, NULL);
        ADD(store, 1, timed("ours", paths[i], 1, 1));
        sql_run(store, "UPDATE run_log SET run_id = ?", "s", paths[i]);
        sql_script(store, "UPDATE trials SET finished_at = 1");
        store_close(store);
    }
    for (int first = 0; first < 2; first++) {
        Store *store = create("both.db");
        assert_succeeds(store_merge(store, paths[first], &(ClockDoubts){0}, &error) &&
                            store_merge(store, paths[1 - first], &(ClockDoubts){0}, &error),
                        &error);
        assert_best(store, "two.db");
        store_close(store);
    }
}

TEST(pruning_keeps_the_winners_and_every_latest_result) {
    static const char tags[] = "SELECT tag || ':' || instance FROM results ORDER BY 1";
    Store *store = create("one.db");
    next_run(store, "1", "1.0");
    ADD(store, 1, timed("ours", "a", 1, 1), timed("ours", "b", 2, 2), timed("ours", "slow", 9, 0));
    for (const char *const *tag = (const char *[]){"2", "3", NULL}; *tag; tag++) {
        next_run(store, *tag, "1.0");
        ADD(store, 1, timed("ours", "a", 1, 1), timed("ours", "b", 2, 2));
    }
    next_run(store, "4", "1.0");
    ADD(store, 1, failed("ours", "a", STATUS_WRONG));
    Store *copy = create("copy.db");
    assert_succeeds(store_merge(copy, "one.db", &(ClockDoubts){0}, &error), &error);
    store_close(copy);

    assert_pruned(store, (Retention){1, 3600}, false, 0);
    assert_pruned(store, (Retention){1, -1}, true, 4);
    assert_pruned(store, (Retention){2, -1}, false, 2);
    assert_rows(store, tags, "1:slow 2:a 2:b 3:a 3:b 4:a");
    assert_pruned(store, (Retention){1, -1}, false, 2);
    assert_rows(store, tags, "1:slow 3:a 3:b 4:a");
    assert_rows(store, "SELECT tag FROM runs ORDER BY 1", "1 3 4");
    assert_rows(store, "PRAGMA foreign_key_check", "");
    assert_best(store, "b");

    assert_succeeds(store_merge(store, "copy.db", &(ClockDoubts){0}, &error), &error);
    assert_rows(store, "SELECT count(*) || '/' || count(place) FROM results", "8/6");
    assert_rows(store, "SELECT sum(ranked) FROM trials", "3");
    store_close(store);
}

// A step of two layers: m = `tokens`, `count` times over two records, and m = 1 once.
static void add_step(Store *store, int64_t tokens, int64_t count) {
    char *text = formatted("gemm m=%d n=1 k=1", (int)tokens);
    WorkloadProblem body = {text}, head = {"gemm m=1 n=1 k=1"};
    StepLayer layers[] = {{"body", &body, count - 1}, {"body", &body, 1}, {"head", &head, 1}};
    WorkloadStep step = {"sweep", "model", "sampled=1", tokens, 1, layers, COUNT_OF(layers)};
    Workloads workloads = {.steps = (WorkloadStep *[]){&step}, .step_count = 1};
    assert_succeeds(store_workloads(store, &workloads, &error), &error);
    free(text);
}

static void assert_steps(Store *store, const char *expected) {
    assert_rows(
        store,
        "SELECT tokens || ':' || tuned || '/' || problems || ':' || quote(time_us) || ':' ||"
        " quote(default_time_us) FROM steps ORDER BY tokens",
        expected);
}

TEST(a_step_has_a_time_once_it_is_whole_and_outlives_its_run) {
    Store *store = create("one.db"), *copy = create("copy.db");
    Measurement own_pick = timed("vendor", "0", 7, 2);
    own_pick.is_default = true;
    next_run(store, NULL, NULL);
    add_step(store, 8, 10);
    assert_steps(store, "");
    ADD(store, 8, timed("ours", "a", 5, 1), own_pick);
    assert_steps(store, "8:1/2:NULL:NULL");
    ADD(store, 1, timed("ours", "a", 2, 1));
    assert_steps(store, "8:2/2:52.0:NULL");
    merge_in(copy, "one.db");

    next_run(store, NULL, NULL);
    add_step(store, 1, 10);
    ADD(store, 1, timed("ours", "a", 1, 1), own_pick);
    assert_steps(store, "1:1/1:11.0:77.0 8:2/2:51.0:77.0");
    add_step(store, 8, 20);
    merge_in(store, "copy.db");
    merge_in(copy, "one.db");
    assert_steps(store, "1:1/1:11.0:77.0 8:2/2:101.0:147.0");
    assert_steps(copy, "1:1/1:11.0:77.0 8:2/2:101.0:147.0");
    store_close(copy);
    store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(winners_do_not_outlive_the_library_that_they_index),
        cmocka_unit_test(a_winner_that_fails_later_gives_way_unless_memory_was_short),
        cmocka_unit_test(a_clock_that_is_set_back_does_not_bring_back_an_old_winner),
        cmocka_unit_test(finals_of_the_same_instant_merge_alike_in_either_order),
        cmocka_unit_test(pruning_keeps_the_winners_and_every_latest_result),
        cmocka_unit_test(a_step_has_a_time_once_it_is_whole_and_outlives_its_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
