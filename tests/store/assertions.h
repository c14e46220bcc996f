// Steps that the store's tests share, each of which asserts that it succeeds.
#ifndef GFXTUNE_TESTS_STORE_ASSERTIONS_H
#define GFXTUNE_TESTS_STORE_ASSERTIONS_H

#include "tests/store/made_up.h"

#include "db/upkeep.h"

#include <unistd.h>

static Error error;

#define ADD(store, m, ...)                                                                         \
    assert_succeeds(add_results(store, m, (Measurement[]){__VA_ARGS__},                            \
                                COUNT_OF(((Measurement[]){__VA_ARGS__})), &error),                 \
                    &error)

static inline Store *create(const char *path) {
    unlink(path);
    Store *store = store_open(path, true, &error);
    assert_succeeds(store, &error);
    return store;
}

static inline void next_run(Store *store, const char *tag, const char *version) {
    assert_succeeds(store_finish_run(store, &error) && begin_run(store, tag, version, &error),
                    &error);
}

static inline void assert_best(Store *store, const char *instances) {
    assert_rows(store, "SELECT instance FROM best ORDER BY problem", instances);
    Winners winners = {0};
    Text names = {0};
    assert_succeeds(store_winners(store, &(Selection){0}, &winners, &error), &error);
    for (size_t i = 0; i < winners.count; i++)
        text_printf(&names, "%s%s", i ? " " : "", winners.items[i].instance);
    assert_string_equal(text_string(&names), instances);
    text_free(&names);
    winners_free(&winners);
}

static inline void assert_pruned(Store *store, Retention keep, bool dry, int64_t expected) {
    Pruned pruned;
    Pruning pruning = {keep, .removes_history = true, .dry = dry};
    assert_succeeds(store_prune(store, &pruning, &pruned, &error), &error);
    assert_int_equal(pruned.results, expected);
}

static inline ClockDoubts merge_in(Store *store, const char *path) {
    ClockDoubts doubts;
    assert_succeeds(store_merge(store, path, &doubts, &error), &error);
    return doubts;
}

#endif
