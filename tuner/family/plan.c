#include "family/plan.h"

#include "family/arguments.h"
#include "ops/dtype.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The tighter of AMD's and NVIDIA's limits, so that a plan means the same on both.
enum { LARGEST_BLOCK = 1024, LARGEST_OUTER_GRID = 65535 };

bool trusts_guesses(const char *arch) {
    return equal(arch, "sm_90") || equal(arch, "x86_64");
}

void set_device_variables(const Device *device, Number variables[VARIABLE_COUNT]) {
    variables[VARIABLE_CU_COUNT] = whole(device->cu_count);
    variables[VARIABLE_WAVE_SIZE] = whole(device->wave_size);
    variables[VARIABLE_SHARED_LIMIT] = whole(device->shared_limit);
    variables[VARIABLE_SIMD_BYTES] = whole(device->simd_bytes);
    variables[VARIABLE_MATRIX_DTYPES] = whole(matrix_core_dtypes(device->arch));
    bool is_nvidia = starts_with(device->arch, "sm_");
    variables[VARIABLE_SM] = whole(is_nvidia ? strtol(device->arch + strlen("sm_"), NULL, 10) : 0);
    variables[VARIABLE_TRUSTS_GUESSES] = whole(trusts_guesses(device->arch));
}

static bool check_terms(const Expr *terms, const char *verdict, const Number *variables,
                        Error *error) {
    const Expr *unmet = NULL;
    if (!expr_test(terms, variables, &unmet, error))
        return false;
    if (!unmet)
        return true;
    Text condition = {0};
    expr_print(unmet, &condition);
    error_set(error, EXIT_USAGE, "%s %s", verdict, text_string(&condition));
    text_free(&condition);
    return false;
}

bool plan_is_likely(const Family *family, const Number variables[VARIABLE_COUNT], Error *error) {
    return check_terms(family->worth_trying, "worth trying only if", variables, error);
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
    int64_t threads = 1, shared = 0, overlaps = 0;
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
                              variables[VARIABLE_SHARED_LIMIT].integer, &shared, error) &&
              evaluate_within(rule->overlaps, variables, "overlaps", 0, 1, &overlaps, error);
    shape->overlaps = overlaps;
    shape->shared_bytes = (unsigned)shared;
    return ok;
}

static bool evaluate_power_of_two(const Expr *expr, const Number *variables, const char *what,
                                  int64_t least, int64_t most, int64_t *value, Error *error) {
    return evaluate_within(expr, variables, what, least, most, value, error) &&
           ((*value & (*value - 1)) == 0 ||
            fail(error, EXIT_USAGE, "%s must be a power of two", what));
}

static bool plan_windows(const TensorMapRule *rule, const Number *variables, TensorMapShape *shape,
                         Error *error) {
    int64_t images = 0, layers = 0;
    bool ok = evaluate_within(rule->images, variables, "images", 0, INT32_MAX, &images, error) &&
              evaluate_within(rule->layers, variables, "layers", 0, INT32_MAX, &layers, error);
    shape->images = (int)images;
    shape->layers = (int)layers;
    int64_t reach = layers ? 16 : 128;
    for (int axis = 0; ok && axis < WINDOW_AXES; axis++) {
        int64_t first = 0, last = 0, step = 0;
        ok = (!rule->first[axis] || evaluate_within(rule->first[axis], variables, "first", -reach,
                                                    reach - 1, &first, error)) &&
             (!rule->last[axis] || evaluate_within(rule->last[axis], variables, "last", -reach,
                                                   reach - 1, &last, error)) &&
             evaluate_within(rule->steps[axis], variables, "a step", 1, 8, &step, error);
        shape->first[axis] = (int16_t)first;
        shape->last[axis] = (int16_t)last;
        shape->steps[axis] = (int16_t)step;
    }
    return ok;
}

// The limits are those of Hopper's TMA.
static bool plan_map(const TensorMapRule *rule, const Number *variables, int64_t workspace_bytes,
                     PlannedMap *map, Error *error) {
    const Expr *unmet = NULL;
    TensorMapShape *shape = &map->shape;
    bool ok = expr_test(rule->when, variables, &unmet, error);
    if (!ok || unmet)
        return ok;
    *map = (PlannedMap){.used = true, .argument = rule->argument};
    ok = evaluate_within(rule->workspace_offset, variables, "workspace_offset", -1,
                         workspace_bytes - 1, &map->workspace_offset, error) &&
         evaluate_power_of_two(rule->element_bytes, variables, "element_bytes", 1, 8,
                               &shape->element_bytes, error) &&
         evaluate_power_of_two(rule->swizzle_bytes, variables, "swizzle_bytes", 16, 128,
                               &shape->swizzle_bytes, error);
    for (int axis = 0; ok && axis < TENSOR_MAP_RANK; axis++)
        ok = evaluate_within(rule->extents[axis], variables, "an extent", 1, INT32_MAX,
                             &shape->extents[axis], error) &&
             evaluate_within(rule->box[axis], variables, "box", 1, 256, &shape->box[axis], error);
    for (int axis = 0; ok && axis < TENSOR_MAP_RANK - 1; axis++) {
        ok = evaluate_within(rule->strides[axis], variables, "a stride", 0,
                             (INT64_C(1) << 40) / shape->element_bytes - 1,
                             &shape->stride_bytes[axis], error);
        shape->stride_bytes[axis] *= ok ? shape->element_bytes : 0;
    }
    return ok && plan_windows(rule, variables, shape, error);
}

static bool check_assumed(const Family *family, const Number *variables, Error *error) {
    if (check_terms(family->assumed, "needs", variables, error))
        return true;
    error_append(error, ", the default, unless the descriptor passes or tests the field");
    return false;
}

static bool plan_output(const OutputRule *rule, const Number *variables, gfxtune_output *output,
                        Error *error) {
    const Expr *no_copy = NULL, *no_clear = NULL;
    if (!expr_test(rule->copies, variables, &no_copy, error) ||
        !expr_test(rule->clears, variables, &no_clear, error))
        return false;
    bool copies = rule->copies && !no_copy;
    if (!copies && (!rule->clears || no_clear))
        return true;
    *output = (gfxtune_output){rule->out, copies ? rule->c : -1, .counts = {1, 1}};
    int64_t bytes = 0;
    bool ok = expr_integer(rule->element_bytes, variables, &bytes, error) &&
              expr_integer(rule->run, variables, &output->run, error);
    for (int i = 0; ok && i < 2 && rule->counts[i]; i++)
        ok = expr_integer(rule->counts[i], variables, &output->counts[i], error) &&
             expr_integer(rule->strides[i], variables, &output->strides[i], error);
    gfxtune_join_runs(output, bytes);
    return ok;
}

static bool plan_launch(Plan *plan, const LaunchRule *rule, const Number *variables, Error *error) {
    PlannedLaunch *launch = &plan->launches[plan->launch_count++];
    *launch = (PlannedLaunch){rule->entry, .first_passed = plan->passed_count,
                              .passed_count = (int)rule->argument_count};
    for (size_t i = 0; i < rule->argument_count; i++) {
        plan->sources[plan->passed_count] = (int16_t)rule->arguments[i].source;
        if (!argument_evaluate(&rule->arguments[i], variables, &plan->words[plan->passed_count++],
                               error))
            return false;
    }
    return shape_launch(rule, variables, &launch->shape, error);
}

bool plan_make(Plan *plan, const Family *family, const Number variables[VARIABLE_COUNT],
               Error *error) {
    *plan = (Plan){0};
    if (!check_terms(family->supports, "needs", variables, error) ||
        !check_assumed(family, variables, error) ||
        !plan_output(&family->output, variables, &plan->output, error) ||
        !evaluate_within(family->workspace_bytes, variables, "workspace_bytes", 0, INT64_C(1) << 56,
                         &plan->workspace_bytes, error) ||
        !evaluate_within(family->clear_bytes, variables, "clear_bytes", 0, plan->workspace_bytes,
                         &plan->clear_bytes, error))
        return false;
    for (; plan->map_count < family->map_count; plan->map_count++)
        if (!plan_map(&family->maps[plan->map_count], variables, plan->workspace_bytes,
                      &plan->maps[plan->map_count], error))
            return false;
    for (int i = 0; i < family->launch_count; i++) {
        const LaunchRule *rule = &family->launches[i];
        const Expr *unmet = NULL;
        if (!expr_test(rule->when, variables, &unmet, error))
            return false;
        if (!unmet && !plan_launch(plan, rule, variables, error))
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

static bool encode_map(const PlannedMap *map, const Backend *backend, const Call *call,
                       char *workspace, char *encoded, Error *error) {
    memset(encoded, 0, TENSOR_MAP_BYTES);
    if (!map->used)
        return true;
    if (!backend->encode_tensor_map)
        return fail(error, EXIT_USAGE, "this backend has no tensor maps");
    void *memory = map->workspace_offset < 0 ? call->values[map->argument].pointer
                                             : workspace + map->workspace_offset;
    return backend->encode_tensor_map(encoded, memory, &map->shape, error);
}

static bool start_output(const gfxtune_output *output, const Backend *backend, const Call *call,
                         Error *error) {
    char *out = call->values[output->out].pointer;
    const char *c = output->c < 0 ? NULL : call->values[output->c].pointer;
    bool ok = true;
    for (int64_t i = 0; ok && c != out && i < gfxtune_run_count(output); i++) {
        int64_t at = gfxtune_run_offset(output, i);
        ok = c ? backend->copy(out + at, c + at, output->run, error)
               : backend->fill(out + at, 0, output->run, error);
    }
    return ok;
}

static bool launch_with_arguments(const Plan *plan, const PlannedLaunch *launch,
                                  const Backend *backend, const Call *call, Error *error) {
    int64_t words[MAX_PASSED];
    for (int i = 0, at = launch->first_passed; i < launch->passed_count; i++, at++)
        words[i] =
            plan->words[at] + (plan->sources[at] < 0 ? 0 : call->values[plan->sources[at]].integer);
    return backend->launch(launch->kernel, &launch->shape, words,
                           sizeof *words * (size_t)launch->passed_count, error);
}

bool plan_enqueue(const Plan *plan, const Backend *backend, const Call *call, void *workspace,
                  Error *error) {
    _Alignas(64) char argument[(size_t)MAX_TENSOR_MAPS * TENSOR_MAP_BYTES + sizeof call->values];
    size_t bytes = 0, value_bytes = sizeof call->values[0] * (size_t)call->count;
    for (int i = 0; i < plan->map_count; i++, bytes += TENSOR_MAP_BYTES)
        if (!encode_map(&plan->maps[i], backend, call, workspace, argument + bytes, error))
            return false;
    memcpy(argument + bytes, call->values, value_bytes);
    if (plan->clear_bytes && !backend->fill(workspace, 0, plan->clear_bytes, error))
        return false;
    bool ok = start_output(&plan->output, backend, call, error);
    for (const PlannedLaunch *launch = plan->launches;
         ok && launch < plan->launches + plan->launch_count; launch++)
        ok = launch->passed_count ? launch_with_arguments(plan, launch, backend, call, error)
                                  : backend->launch(launch->kernel, &launch->shape, argument,
                                                    bytes + value_bytes, error);
    return ok;
}
