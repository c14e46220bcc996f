// tuning_edge_cost [run's options] PROBLEM INSTANCE,INSTANCE... [PROBLEM INSTANCES]...: prints for
// each problem the seconds that checking those instances on edge values takes, reference included.
#include "base/clock.h"
#include "search/measure.h"
#include "tuning_main.h"

#include <stdlib.h>

static bool check(Search *search, gfxtune_init init, const Subset *subset, Error *error) {
    Conditions conditions = conditions_for(&search->settings, init);
    return runner_load(&search->runner, &conditions, error) &&
           runner_measure(&search->runner, REQUEST_CHECK, subset, 0, error);
}

// As in a run, the buffers and the code are there already from an earlier pass.
static bool time_pass(Search *search, const char *problem, const char *instances, Error *error) {
    Strings names = {0};
    Candidates candidates = {0};
    strings_add_split(&names, instances, ',');
    bool ok = search_list(search, problem, &candidates, error);
    FOR_EACH_CANDIDATE (candidate, &candidates)
        candidate->chosen = strings_contain(&names, candidate->instance.name);
    Subset chosen = subset_of_live(&candidates);
    ok = ok &&
         (chosen.count == names.count ||
          fail(error, EXIT_USAGE, "%s: no such instance", instances)) &&
         check(search, GFXTUNE_INIT_DECIMAL, &chosen, error);
    double started_at = clock_seconds();
    ok = ok && check(search, GFXTUNE_INIT_EDGE, &chosen, error);
    printf("%.6f\n", clock_seconds() - started_at);
    free((void *)chosen.items);
    candidates_free(&candidates);
    strings_free(&names);
    return ok;
}

static bool time_passes(Search *search, const Strings *operands, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i + 1 < operands->count; i += 2)
        ok = time_pass(search, operands->items[i], operands->items[i + 1], error);
    return ok;
}

int main(int count, char **arguments) {
    return benchmark_main(count, arguments, time_passes);
}
