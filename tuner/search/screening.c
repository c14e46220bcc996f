#include "search/screening.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/progress.h"
#include "search/search.h"

#include <stdlib.h>
#include <string.h>

// A problem that takes longer than this to load has launches so long that groups gain nothing.
static const double longest_load_seconds = 1;

// Preparing comes first, since it may compile, which is no part of a launch's time.
static bool check_one_by_one(Runner *runner, Subset group, double each, Error *error) {
    Subset ready = {(Candidate **)allocate(group.count, sizeof(Candidate *)), 0};
    for (size_t i = 0; i < group.count; i++)
        if (group.items[i]->turns == 0)
            ready.items[ready.count++] = group.items[i];
    bool ok = runner_measure(runner, REQUEST_PREPARE, &ready, 0, error);
    memcpy((void *)ready.items, (const void *)group.items, group.count * sizeof(Candidate *));
    ready.count = group.count;
    subset_drop_failed(&ready);
    ok = ok && runner_measure(runner, REQUEST_CHECK, &ready, each * (double)group.count, error);
    free((void *)ready.items);
    return ok;
}

// A fault that does not come again is still a fault, unless an earlier instance may have caused it.
static void keep_unrepeated_fault(Subset group, const Screening *screening) {
    int last = screening->suspect < 0 ? screening->count - 1 : screening->suspect;
    for (int i = 0; i <= last; i++)
        if (!candidate_is_live(group.items[i]))
            return;
    if (screening->suspect < 0) {
        note("gfxtune: warning: one of the instances from %s to %s %s, and none did so again",
             group.items[0]->instance.name, group.items[last]->instance.name,
             screening->fault.detail);
        return;
    }
    char *detail = formatted("%s, but not on a second try", screening->fault.detail);
    candidate_fail(group.items[last], STATUS_WRONG, detail);
    group.items[last]->erratic = true;
    free(detail);
}

// Shortens the group to those that it has dealt with.
static bool screen(Runner *runner, Subset *group, double each, Error *error) {
    Screening screening;
    group->count = (size_t)smaller((int64_t)group->count, CLOCK_COUNT);
    if (!runner_screen(runner, group, &screening, error))
        return false;
    if (!runner->checks_singly && screening.count > 0) {
        group->count = (size_t)screening.count;
        runner->share = runner->share + each * screening.count;
        return true;
    }
    if (!runner->checks_singly) // the first could not be prepared
        group->count = 1;
    if (!check_one_by_one(runner, *group, each, error))
        return false;
    if (screening.fault.status != STATUS_OK)
        keep_unrepeated_fault(*group, &screening);
    return true;
}

// A library's instances are few, are often refused, and may take long to prepare.
static bool is_worth_screening(const Runner *runner, const Subset *group) {
    return runner->lookahead && !runner->checks_singly && runner->request.conditions.verify &&
           runner->load_seconds < longest_load_seconds &&
           !provider_needs_device(group->items[0]->provider);
}

bool check_candidates(Runner *runner, const Conditions *conditions, Subset *subset, double progress,
                      Error *error) {
    bool ok = subset->count == 0 || runner_load(runner, conditions, error);
    Subset group = {0};
    for (size_t first = 0; ok && first < subset->count; first += group.count) {
        double each = progress / (double)subset->count;
        group = subset_of_provider(subset, first);
        ok = is_worth_screening(runner, &group) ? screen(runner, &group, each, error)
                                                : check_one_by_one(runner, group, each, error);
    }
    subset_drop_failed(subset);
    return ok;
}
