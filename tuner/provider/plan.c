#include "provider/plan.h"

#include <inttypes.h>

// The tighter of AMD's and NVIDIA's limits, so that a plan means the same on both.
enum { LARGEST_BLOCK = 1024, LARGEST_OUTER_GRID = 65535 };

static bool check_supports(const Family *family, const Number *variables, Error *error) {
    const Expr *unmet = NULL;
    if (!expr_test(family->supports, variables, &unmet, error))
        return false;
    if (!unmet)
        return true;
    Text condition = {0};
    expr_print(unmet, &condition);
    error_set(error, EXIT_USAGE, "needs %s", text_string(&condition));
    text_free(&condition);
    return false;
}

// An absent expression gives `least`.
static bool evaluate_within(const Expr *expr, const Number *variables, const char *what,
                            int64_t least, int64_t most, int64_t *value, Error *error) {
    *value = least;
    if (expr && !expr_integer(expr, variables, value, error))
        return fail_within(error, "%s", what);
    return (*value >= least && *value <= most) ||
           fail(error, EXIT_USAGE, "%s would be %" PRId64 ", outside %" PRId64 " to %" PRId64, what,
                *value, least, most);
}

static bool shape_launch(const LaunchRule *rule, const Number *variables, LaunchShape *shape,
                         Error *error) {
    int64_t threads = 1, shared = 0;
    for (int axis = 0; axis < 3; axis++) {
        int64_t block = 0, grid = 0;
        if (!evaluate_within(rule->block[axis], variables, "block", 1, LARGEST_BLOCK / threads,
                             &block, error))
            return false;
        int64_t widest = block > 1 ? UINT32_MAX / block : INT32_MAX;
        if (!evaluate_within(rule->grid[axis], variables, "grid", 1,
                             axis ? LARGEST_OUTER_GRID : widest, &grid, error))
            return false;
        shape->block[axis] = (unsigned)block;
        shape->grid[axis] = (unsigned)grid;
        threads *= block;
    }
    bool ok = evaluate_within(rule->shared_bytes, variables, "shared_bytes", 0,
                              variables[VARIABLE_SHARED_LIMIT].integer, &shared, error);
    shape->shared_bytes = (unsigned)shared;
    return ok;
}

bool plan_make(Plan *plan, const Family *family, const Number variables[VARIABLE_COUNT],
               Error *error) {
    *plan = (Plan){0};
    if (!check_supports(family, variables, error) ||
        !evaluate_within(family->workspace_bytes, variables, "workspace_bytes", 0, INT64_C(1) << 56,
                         &plan->workspace_bytes, error) ||
        !evaluate_within(family->clear_bytes, variables, "clear_bytes", 0, plan->workspace_bytes,
                         &plan->clear_bytes, error))
        return false;
    for (int i = 0; i < family->launch_count; i++) {
        const LaunchRule *rule = &family->launches[i];
        const Expr *unmet = NULL;
        if (!expr_test(rule->when, variables, &unmet, error))
            return false;
        if (unmet)
            continue;
        PlannedLaunch *launch = &plan->launches[plan->launch_count++];
        launch->entry = rule->entry;
        if (!shape_launch(rule, variables, &launch->shape, error))
            return false;
    }
    return true;
}

bool plan_resolve(Plan *plan, const Backend *backend, void *module, Error *error) {
    for (int i = 0; i < plan->launch_count; i++) {
        PlannedLaunch *launch = &plan->launches[i];
        // The limit belongs to the entry point, which another launch may share.
        unsigned shared_bytes = 0;
        for (int j = 0; j < plan->launch_count; j++)
            if (equal(plan->launches[j].entry, launch->entry) &&
                plan->launches[j].shape.shared_bytes > shared_bytes)
                shared_bytes = plan->launches[j].shape.shared_bytes;
        if (!backend->find_kernel(module, launch->entry, shared_bytes, &launch->kernel, error))
            return false;
    }
    return true;
}

bool plan_enqueue(const Plan *plan, const Backend *backend, const Call *call, void *workspace,
                  Error *error) {
    if (plan->clear_bytes && !backend->fill(workspace, 0, plan->clear_bytes, error))
        return false;
    for (int i = 0; i < plan->launch_count; i++)
        if (!backend->launch(plan->launches[i].kernel, &plan->launches[i].shape, call->values,
                             sizeof call->values[0] * (size_t)call->count, error))
            return false;
    return true;
}
