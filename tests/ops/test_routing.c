// The routings of a grouped GEMM, and the work that is counted for them.
#include "tests/support/unit.h"

#include "base/memory.h"
#include "ops/problem.h"
#include "ops/routing.h"
#include "tests/ops/draw.h"

#include <stdlib.h>

static int32_t rows_in(const Routing *routing, int64_t group) {
    return routing->ends[group] - (group ? routing->ends[group - 1] : 0);
}

static void expect_valid(const RoutingShape *shape, const Routing *routing) {
    int64_t count = shape->tokens * shape->top_k, row = 0, live_groups = 0;
    bool *seen = allocate((size_t)count, sizeof *seen);
    for (int64_t group = 0; group < shape->groups; group++) {
        assert_in_range(rows_in(routing, group), 0, shape->tokens);
        live_groups += rows_in(routing, group) > 0;
        for (int64_t last_token = -1; row < routing->ends[group]; row++) {
            int32_t pair = routing->pairs[row];
            assert_in_range(pair, 0, count - 1);
            assert_false(seen[pair]);
            assert_true(pair / shape->top_k > last_token);
            seen[pair] = true;
            last_token = pair / shape->top_k;
        }
    }
    assert_int_equal(routing->rows, row);
    assert_int_equal(routing->live_groups, live_groups);
    assert_true(row == count || shape->all_groups > shape->groups);
    free(seen);
}

TEST(no_token_goes_to_a_group_twice) {
    for (int i = 0; i < 2000; i++) {
        RoutingShape shape = {.tokens = draw(1, 3) == 1 ? 1 : draw(1, 70), .groups = draw(1, 20)};
        shape.all_groups = shape.groups + (draw(0, 1) ? draw(0, 40) : 0);
        shape.top_k = draw(1, shape.all_groups < 9 ? shape.all_groups : 9);
        shape.skew = (double)(draw(0, 3) * draw(0, 30)) / 2;
        int number = (int)draw(0, 5);
        Routing routing = routing_make(&shape, number);
        expect_valid(&shape, &routing);
        assert_true(routing.rows > 0 || number == 3);
        routing_free(&routing);
    }
}

// Stored times would lose their meaning.
TEST(the_timed_routing_never_changes) {
    static const int32_t ends[] = {3, 5, 10, 10},
                         pairs[] = {2, 8, 11, 5, 7, 1, 4, 6, 9, 10, -1, -1};
    Routing routing = routing_make(&(RoutingShape){6, 2, 4, 6, 1}, 0);
    assert_memory_equal(routing.ends, ends, sizeof ends);
    assert_memory_equal(routing.pairs, pairs, sizeof pairs);
    routing_free(&routing);
}

static int most_first(const void *a, const void *b) {
    return *(const int32_t *)b - *(const int32_t *)a;
}

TEST(popularity_falls_by_the_skew) {
    for (int skew = 0; skew <= 2; skew++) {
        Routing routing = routing_make(&(RoutingShape){200000, 1, 4, 4, skew}, 0);
        int32_t counts[4];
        for (int group = 0; group < 4; group++)
            counts[group] = rows_in(&routing, group);
        qsort(counts, 4, sizeof counts[0], most_first);
        for (int i = 2; i <= 4; i++)
            assert_in_range(counts[i - 1] * (skew > 0 ? i : 1) * (skew > 1 ? i : 1),
                            counts[0] / 100 * 95, counts[0] / 100 * 105);
        routing_free(&routing);
    }
}

TEST(verification_meets_empty_full_and_ragged_groups) {
    RoutingShape shape = {400, 2, 8, 16, 0};
    Routing uneven = routing_make(&shape, 1), full = routing_make(&shape, 2),
            elsewhere = routing_make(&shape, 3);
    assert_memory_equal(uneven.ends, ((int32_t[]){17, 17, 146, 147}), 4 * sizeof(int32_t));
    assert_memory_equal(full.ends + 5, ((int32_t[]){0, 400, 800}), 3 * sizeof(int32_t));
    assert_int_equal(elsewhere.rows, 0);
    routing_free(&uneven);
    routing_free(&full);
    routing_free(&elsewhere);
}

TEST(only_live_groups_count_as_work) {
    Problem problem;
    Error error;
    assert_succeeds(problem_parse(&problem,
                                  "grouped_gemm m=1 n=64 k=32 groups=100 top_k=3 a_rows=token "
                                  "gate=silu(g) * u epilogue=acc+bias dtype=bf16",
                                  &error),
                    &error);
    assert_int_equal(problem_flops(&problem), 2 * 3 * 64 * 32);
    int factors = 32 + 3 * 64 * 32, bias = 3 * 64, out = 3 * 32, routing = 100 + 3;
    assert_int_equal(problem_bytes(&problem), 2 * (factors + bias + out) + 4 * routing);
}

TEST(an_impossible_problem_is_refused_with_its_field) {
    static const char *const cases[][2] = {
        {"top_k=5", "top_k: a token goes to 5 different groups, and there are only 4"},
        {"all_groups=3", "all_groups: 3 is less than groups = 4"},
        {"skew=-1", "skew: may not be negative"},
        {"gate=g*u", "n: must be even with a gate"},
        {"gate=silu(g)", "gate: it must use both g and u"},
        {"gate=acc*u", "gate: at position 1: unknown name 'acc'"},
        {"gate_layout=interleaved", "gate_layout: means nothing without a gate"},
        {"weight=before_gate", "weight: there is no gate"},
        {"weight=last dtype=i8", "out: a gate or a weight leaves no whole numbers"},
        {"out_rows=token", "out_rows: unknown value 'token'"},
        {"layout=crr", "layout: unknown value 'crr'"},
        {"epilogue=acc+d0 d0_shape=mn", "d0_shape: unknown value 'mn'"},
        {"dtype=bf16 b_dtype=i4", "k: must be even"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Problem problem;
        Error error;
        char *text = formatted("grouped_gemm m=8 n=7 k=9 groups=4 %s", cases[i][0]);
        assert_refused(problem_parse(&problem, text, &error), &error, cases[i][1]);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_token_goes_to_a_group_twice),
        cmocka_unit_test(the_timed_routing_never_changes),
        cmocka_unit_test(popularity_falls_by_the_skew),
        cmocka_unit_test(verification_meets_empty_full_and_ragged_groups),
        cmocka_unit_test(only_live_groups_count_as_work),
        cmocka_unit_test(an_impossible_problem_is_refused_with_its_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
