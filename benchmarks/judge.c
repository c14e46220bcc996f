// judge [run's options] SECONDS PROBLEM A B [PROBLEM A B]...: times two instances of each problem
// for that long, with none of the search's logic. It prints a line for each problem, of A's time
// over B's in each of many turns A B B A.
#include "base/clock.h"
#include "base/number.h"
#include "tuning_main.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_TURNS = 24, MOST_LAUNCHES = 32 };
static const double sample_us = 500;

static bool find(const Candidates *candidates, const char *name, Candidate **found, Error *error) {
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (equal(candidate->instance.name, name))
            *found = candidate;
    return *found || fail(error, EXIT_USAGE, "there is no instance %s", name);
}

static bool time_pair(Runner *runner, RequestKind kind, Candidate **pair, Error *error) {
    if (!runner_measure(runner, kind, &(Subset){pair, 2}, 0, error))
        return false;
    for (int i = 0; i < 2; i++)
        if (pair[i]->status != STATUS_OK)
            return fail(error, EXIT_FOUND, "%s: %s", pair[i]->instance.name, pair[i]->detail);
    return true;
}

static bool warm_up(Search *search, Candidate **pair, Error *error) {
    Runner *runner = &search->runner;
    Conditions conditions = {GFXTUNE_INIT_DECIMAL, search->settings.seed, 1, !search->settings.hot};
    if (!runner_load(runner, &conditions, error) ||
        !time_pair(runner, REQUEST_CHECK, pair, error) ||
        !time_pair(runner, REQUEST_CHECK, pair, error))
        return false;
    conditions.launches = (int)fmin(MOST_LAUNCHES, ceil(sample_us / pair[0]->latest_us));
    for (int i = 0; i < 2; i++) {
        pair[i]->first_us = pair[i]->latest_us;
        pair[i]->launches = conditions.launches;
    }
    return runner_load(runner, &conditions, error);
}

static bool judge(Search *search, double seconds, char *const *words, Error *error) {
    Candidates candidates = {0};
    Candidate *a = NULL, *b = NULL;
    bool ok = search_list(search, words[0], &candidates, error) &&
              find(&candidates, words[1], &a, error) && find(&candidates, words[2], &b, error) &&
              warm_up(search, (Candidate *[]){a, b}, error);
    double end = clock_seconds() + seconds;
    for (int turn = 0; ok && (turn < LEAST_TURNS || clock_seconds() < end); turn++) {
        ok = time_pair(&search->runner, REQUEST_SAMPLE, (Candidate *[]){a, b}, error);
        double ratio = a->latest_us / b->latest_us;
        ok = ok && time_pair(&search->runner, REQUEST_SAMPLE, (Candidate *[]){b, a}, error);
        printf("%.5f ", sqrt(ratio * a->latest_us / b->latest_us));
    }
    putchar('\n');
    candidates_free(&candidates);
    return ok;
}

static bool judge_all(Search *search, const Strings *operands, Error *error) {
    if (operands->count % 3 != 1)
        return fail(error, EXIT_USAGE, "usage: judge SECONDS [PROBLEM A B]...");
    double seconds = 0;
    bool ok = parse_real(operands->items[0], &seconds, error);
    for (size_t i = 1; ok && i < operands->count; i += 3)
        ok = judge(search, seconds, &operands->items[i], error);
    return ok;
}

int main(int count, char **arguments) {
    return benchmark_main(count, arguments, judge_all);
}
