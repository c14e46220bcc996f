// tuning_edge_cost [run's options] PROBLEM INSTANCE,INSTANCE... [PROBLEM INSTANCES]...: prints for
// each problem the seconds that checking those instances on edge values takes, reference included.
#include "base/clock.h"
#include "cli/search_options.h"
#include "search/measure.h"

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

int main(int count, char **arguments) {
    if (count > 1 && equal(arguments[1], WORKER_COMMAND))
        return worker_serve(&(Strings){arguments + 2, (size_t)count - 2});
    const Option *const tables[] = {device_options, instance_options, tuning_options, NULL};
    Strings operands = {0};
    Search search = {0};
    Error error;
    bool ok = options_parse(tables, arguments + 1, &operands, &(bool){false}, &error) &&
              search_from_options(&search, NULL, WORKER_RUNS, &error);
    for (size_t i = 0; ok && i + 1 < operands.count; i += 2)
        ok = time_pass(&search, operands.items[i], operands.items[i + 1], &error);
    search_close(&search);
    strings_free(&operands);
    options_free(tables);
    if (!ok)
        fprintf(stderr, "%s\n", error.text);
    return ok ? 0 : (int)error.status;
}
