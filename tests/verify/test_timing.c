// A winner's unbroken time, on a made-up device whose clock only launches advance.
#include "tests/ops/loaded.h"

#include "harness/timing.h"

#include <stdlib.h>

enum { LAUNCHES = 4, SAMPLES = 6 };
static const double plain_delay_us = 1;

static struct {
    double kernel_us, now_us, graph_us, clocks_us[CLOCK_COUNT];
    bool is_recording;
} card;

static Error error;

static bool start_clock(int clock, Error *unused) {
    (void)unused;
    card.clocks_us[clock] = card.now_us;
    return true;
}

static bool stop_clock(int clock, Error *unused) {
    (void)unused;
    card.clocks_us[clock] = card.now_us - card.clocks_us[clock];
    return true;
}

static bool elapsed(int clock, double *microseconds, Error *unused) {
    (void)unused;
    *microseconds = card.clocks_us[clock];
    return true;
}

static bool begin_graph(Error *unused) {
    (void)unused;
    card.is_recording = true;
    return true;
}

static bool end_graph(void **graph, Error *unused) {
    (void)unused;
    card.is_recording = false;
    *graph = &card.graph_us;
    return true;
}

static bool launch_graph(void *graph, Error *unused) {
    (void)unused;
    card.now_us += *(double *)graph;
    return true;
}

static bool prepare(void *state, size_t index, Error *unused) {
    (void)state, (void)index, (void)unused;
    return true;
}

static bool enqueue(void *state, size_t index, void *const *tensors, void *workspace,
                    Error *unused) {
    (void)state, (void)index, (void)tensors, (void)workspace, (void)unused;
    if (card.is_recording)
        card.graph_us += card.kernel_us;
    else
        card.now_us += card.kernel_us + plain_delay_us;
    return true;
}

static double unbroken_us(double kernel_us, bool from_server) {
    static const Backend backend = {.start_clock = start_clock,
                                    .stop_clock = stop_clock,
                                    .elapsed = elapsed,
                                    .begin_graph = begin_graph,
                                    .end_graph = end_graph,
                                    .upload_graph = launch_graph,
                                    .launch_graph = launch_graph};
    card.kernel_us = kernel_us;
    card.graph_us = 0;
    Harness harness = *load("gemm m=4 n=4 k=4", GFXTUNE_INIT_DECIMAL);
    harness.checker = &(Checker){.backend = &backend};
    harness.conditions.launches = LAUNCHES;
    Provider provider = {.from_server = from_server, .prepare = prepare, .enqueue = enqueue};
    Subject subject = {.provider = &provider, .instance = &(Instance){.name = "steady"}};
    Outcome outcome;
    assert_succeeds(harness_time_unbroken(&harness, &subject, SAMPLES, &outcome, &error), &error);
    free(harness.recordings);
    assert_int_equal(outcome.status, STATUS_OK);
    return outcome.time_us;
}

TEST(a_time_is_midway_between_graphs_and_plain_launches) {
    assert_float_equal(unbroken_us(20, false), 20 + plain_delay_us / 2, 1e-4);
}

TEST(launches_too_short_for_a_host_are_timed_in_graphs) {
    assert_float_equal(unbroken_us(5, false), 5, 1e-4);
}

TEST(a_servers_kernel_is_timed_in_graphs) {
    assert_float_equal(unbroken_us(20, true), 20, 1e-4);
}

static int routings;

static void count_routing(const Problem *problem, double *shares) {
    (void)problem;
    shares[0] = 1;
    routings++;
}

// A routing takes the host milliseconds, in which the card would leave its power limit.
TEST(no_routing_is_drawn_between_turns) {
    Harness harness = *load("grouped_gemm m=8 n=4 k=4 groups=4 top_k=2", GFXTUNE_INIT_DECIMAL);
    Op op = *harness.problem.op;
    OpTable table = *op.table;
    table.touched_shares = count_routing;
    op.table = &table;
    harness.problem.op = &op;
    harness.conditions.cold = true;
    assert_false(harness_needs_no_eviction(&harness));
    assert_int_equal(routings, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_is_midway_between_graphs_and_plain_launches),
        cmocka_unit_test(launches_too_short_for_a_host_are_timed_in_graphs),
        cmocka_unit_test(a_servers_kernel_is_timed_in_graphs),
        cmocka_unit_test(no_routing_is_drawn_between_turns)};
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
