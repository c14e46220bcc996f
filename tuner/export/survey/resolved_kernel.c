#include "export/survey/resolved_kernel.h"

#include "backend/arch.h"
#include "backend/devices.h"
#include "base/memory.h"
#include "base/number.h"
#include "export/survey/signature.h"
#include "expr/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool family_lists_add(FamilyLists *lists, const char *folder, bool required, Error *error) {
    Families *list = APPEND(lists->lists, lists->count);
    if (families_read(list, folder, error))
        return true;
    families_free(list);
    return !required;
}

void family_lists_free(FamilyLists *lists) {
    for (size_t i = 0; i < lists->count; i++)
        families_free(&lists->lists[i]);
    free(lists->lists);
    *lists = (FamilyLists){0};
}

Device device_of(const Winner *winner) {
    enum { WIDEST_SIMD_BYTES = 64 };
    Device device;
    Error ignored;
    bool known = arch_device(winner->arch, &device, &ignored);
    // On another kind of processor, whatever was measured was valid.
    if (!known || (device_is_cpu(&device) && !equal(device.name, winner->device_name)))
        device = (Device){.backend = "cpu", .wave_size = 1, .simd_bytes = WIDEST_SIMD_BYTES};
    COPY_STRING(device.arch, winner->arch);
    COPY_STRING(device.name, winner->device_name);
    device.cu_count = (int)clamp(winner->cu_count, 1, INT32_MAX);
    return device;
}

// Reads ".NAME123" and moves past it. A name that leaves the parameter out means its default.
static bool read_parameter(const Parameter *parameter, const char **at, int64_t *value) {
    size_t length = strlen(parameter->name);
    *value = parameter->unnamed;
    if (**at == '.' && starts_with(*at + 1, parameter->name) &&
        strspn(*at + 1 + length, "0123456789")) {
        char *end = NULL;
        *value = strtoll(*at + 1 + length, &end, 10);
        *at = end;
    }
    for (size_t i = 0; i < parameter->count; i++)
        if (parameter->values[i] == *value)
            return true;
    return false;
}

static bool is_member(Kernel *kernel, const Family *family, const Device *device) {
    if (!starts_with(kernel->stored.name, family->name) || !family_serves(family, device))
        return false;
    const char *at = kernel->stored.name + strlen(family->name);
    Number variables[VARIABLE_COUNT] = {0};
    set_device_variables(device, variables);
    for (int i = 0; i < family->parameter_count; i++) {
        if (!read_parameter(&family->parameters[i], &at, &kernel->parameters[i]))
            return false;
        variables[FIRST_PARAMETER + i] = whole(kernel->parameters[i]);
    }
    const Expr *unmet = NULL;
    Error ignored;
    return !*at && expr_test(family->valid, variables, &unmet, &ignored) && !unmet;
}

void kernel_resolve(Kernel *kernel, const FamilyLists *lists, const Device *device) {
    for (size_t i = 0; i < lists->count; i++) {
        const Families *list = &lists->lists[i];
        bool provides = equal(kernel->stored.provider, i == 0 ? "gfxtune" : "user");
        for (size_t j = 0; provides && !kernel->family && j < list->count; j++)
            if (is_member(kernel, list->items[j], device))
                kernel->family = list->items[j];
    }
}

void kernel_variables(const Kernel *kernel, const Device *device, const Problem *problem,
                      Number variables[VARIABLE_COUNT]) {
    memcpy(variables, problem->values, sizeof problem->values);
    set_device_variables(device, variables);
    for (int i = 0; i < kernel->family->parameter_count; i++)
        variables[FIRST_PARAMETER + i] = whole(kernel->parameters[i]);
}

bool kernel_applies(const Kernel *kernel, const Device *device, const Problem *problem,
                    bool even_if_unlikely, int64_t *workspace_bytes) {
    Number variables[VARIABLE_COUNT];
    kernel_variables(kernel, device, problem, variables);
    Plan plan;
    Error ignored;
    bool applies = plan_make(&plan, kernel->family, variables, &ignored);
    *workspace_bytes = plan.workspace_bytes;
    return applies && (even_if_unlikely || !trusts_guesses(device->arch) ||
                       plan_is_likely(kernel->family, variables, &ignored));
}

// At least 1.
static double size_of(const Expr *expr, const Number *variables) {
    int64_t value = 1;
    Error ignored;
    return expr && expr_integer(expr, variables, &value, &ignored) ? (double)larger(value, 1) : 1;
}

// What an expression first divides one of these names by, rounding up; NULL if it does not.
static const Expr *find_divisor(const Expr *expr, const char *const names[3]) {
    if (!expr)
        return NULL;
    for (int i = 0; i < 3 && expr->kind == EXPR_CEIL_DIV; i++)
        if (expr->operands[0]->kind == EXPR_SYMBOL &&
            equal(expr->operands[0]->symbol->name, names[i]))
            return expr->operands[1];
    const Expr *found = expr->symbol ? find_divisor(expr->symbol->definition, names) : NULL;
    for (size_t i = 0; !found && i < COUNT_OF(expr->operands); i++)
        found = find_divisor(expr->operands[i], names);
    return found;
}

// 0 if its family has none.
static double parameter_of(const Kernel *kernel, const char *name) {
    for (int i = 0; i < kernel->family->parameter_count; i++)
        if (equal(kernel->family->parameters[i].name, name))
            return (double)kernel->parameters[i];
    return 0;
}

Tiling kernel_tiling(const Kernel *kernel, const Device *device, const Problem *problem) {
    enum { STREAM_K_PARTS = 32 };
    static const char *const down[] = {"rows", "product_m", "m"};
    static const char *const across[] = {"columns", "product_n", "n"};
    const Family *family = kernel->family;
    const LaunchRule *launch = family->launches;
    while (launch->when && launch + 1 < family->launches + family->launch_count)
        launch++;
    const Symbol *tiles = scope_find(&family->scope, "tiles");
    const Expr *counts[] = {tiles ? tiles->definition : NULL, launch->grid[0], launch->grid[1],
                            launch->grid[2]};
    Number variables[VARIABLE_COUNT];
    kernel_variables(kernel, device, problem, variables);
    Tiling tiling = {1, 1, 1};
    double groups = 1;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        tiling.height = fmax(tiling.height, size_of(find_divisor(counts[i], down), variables));
        tiling.width = fmax(tiling.width, size_of(find_divisor(counts[i], across), variables));
        groups *= i ? size_of(counts[i], variables) : 1;
    }
    if (family->tile[0]) {
        tiling.height = size_of(family->tile[0], variables);
        tiling.width = size_of(family->tile[1], variables);
    }
    // Stream-K has no waves, and nor has a model with many small parts to a tile.
    if (tiles && parameter_of(kernel, "STREAMK") != 0)
        groups = STREAM_K_PARTS * size_of(counts[0], variables);
    int64_t work[GFXTUNE_FEATURES];
    problem_work(problem, work);
    if (family->op->table->route) // its grid is a bound for any routing, mostly of idle workgroups
        tiling.copies = fmax(parameter_of(kernel, "SPLIT"), 1);
    else if (family->for_gpu)
        tiling.copies = fmax(groups, size_of(counts[0], variables)) /
                        (double)work[GFXTUNE_PRODUCTS] /
                        ceil((double)work[GFXTUNE_ROWS] / tiling.height) /
                        ceil((double)work[GFXTUNE_COLUMNS] / tiling.width);
    return tiling;
}
