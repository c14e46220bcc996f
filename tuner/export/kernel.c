#include "export/kernel.h"

#include "backend/arch.h"
#include "backend/devices.h"
#include "base/memory.h"
#include "base/number.h"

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
    if (!starts_with(kernel->stored.name, family->name) ||
        family->for_gpu == device_is_cpu(device) ||
        !strings_match_glob(&family->archs, device->arch))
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

TileRule family_tiles(const Family *family) {
    const Symbol *symbol = scope_find(&family->scope, "tiles");
    int launch = 0;
    while (launch + 1 < family->launch_count && family->launches[launch].when)
        launch++;
    return (TileRule){symbol ? symbol->definition : NULL, family->launches[launch].grid};
}

static bool measure_effort(const Family *family, const Number *variables, Effort *effort,
                           Error *error) {
    TileRule rule = family_tiles(family);
    int64_t groups = 1;
    *effort = (Effort){0};
    for (int axis = 0; axis < 3; axis++) {
        int64_t factor = 1;
        if ((rule.grid[axis] && !expr_integer(rule.grid[axis], variables, &factor, error)) ||
            __builtin_mul_overflow(groups, larger(factor, 1), &groups))
            return false;
    }
    bool ok = (!rule.defined || expr_integer(rule.defined, variables, &effort->tiles, error)) &&
              (!family->workspace_bytes ||
               expr_integer(family->workspace_bytes, variables, &effort->workspace_bytes, error));
    effort->tiles = larger(effort->tiles, groups);
    return ok;
}

bool kernel_applies(const Kernel *kernel, const Device *device, const Problem *problem,
                    bool thorough, Effort *effort) {
    const Family *family = kernel->family;
    Number variables[VARIABLE_COUNT];
    memcpy(variables, problem->values, sizeof problem->values);
    set_device_variables(device, variables);
    for (int i = 0; i < family->parameter_count; i++)
        variables[FIRST_PARAMETER + i] = whole(kernel->parameters[i]);
    const Expr *unmet = NULL;
    Plan plan;
    Error ignored;
    return expr_test(family->supports, variables, &unmet, &ignored) && !unmet &&
           measure_effort(family, variables, effort, &ignored) &&
           (!thorough || plan_make(&plan, family, variables, &ignored));
}
