// The providers of kernel families: `gfxtune` for ours and `user` for those given with --kernels.
#include "base/files.h"
#include "base/memory.h"
#include "compiler/code_object.h"
#include "expr/tree.h"
#include "family/fingerprint.h"
#include "family/frontend.h"
#include "provider/provider.h"
#include "triton/family.h"
#include "triton/session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// One valid combination of a family's parameters.
typedef struct {
    const Family *family;
    int64_t values[MAX_PARAMETERS];
    char *name;
    Plan plan;                    // for the current problem
    bool is_planned, is_prepared; // for that too
    void *module;                 // the last one loaded
    char *module_macros;          // what it was compiled with
} Member;

typedef struct {
    const Expr *condition;
    int64_t parameters; // how many must have their values
} ValidTerm;

typedef struct {
    ValidTerm *terms; // of the family whose members are being added
    size_t term_count;
    ProviderContext context;
    bool is_users;
    Families families;
    Member *members;
    size_t member_count;
    Number variables[VARIABLE_COUNT];

    const Problem *problem; // of the latest list, or NULL
    Text problem_macros;
    Call call;
    Instance *instances;
    Member **listed;
    TritonSession *triton;
} State;

static void set_parameters(State *state, const Member *member) {
    for (int i = 0; i < member->family->parameter_count; i++)
        state->variables[FIRST_PARAMETER + i] = whole(member->values[i]);
}

static char *member_name(const Member *member) {
    Text name = {0};
    text_add(&name, member->family->name);
    for (int i = 0; i < member->family->parameter_count; i++) {
        const Parameter *parameter = &member->family->parameters[i];
        if (member->values[i] != parameter->unnamed)
            text_printf(&name, ".%s%" PRId64, parameter->name, member->values[i]);
    }
    return text_take(&name);
}

// Adds the valid members that have `member`'s values before `parameter`. The terms of `valid` are
// tested in order, each once its parameters have values, which spares most combinations.
static bool add_members(State *state, Member *member, int parameter, size_t term, Error *error) {
    const Family *family = member->family;
    for (; term < state->term_count && state->terms[term].parameters <= parameter; term++) {
        const Expr *unmet = NULL;
        if (!expr_test(state->terms[term].condition, state->variables, &unmet, error))
            return fail_within(error, "%s: valid", family->path);
        if (unmet)
            return true;
    }
    if (parameter < family->parameter_count) {
        for (size_t i = 0; i < family->parameters[parameter].count; i++) {
            member->values[parameter] = family->parameters[parameter].values[i];
            state->variables[FIRST_PARAMETER + parameter] = whole(member->values[parameter]);
            if (!add_members(state, member, parameter + 1, term, error))
                return false;
        }
        return true;
    }
    Member *added = APPEND(state->members, state->member_count);
    *added = *member;
    added->name = member_name(member);
    return strlen(added->name) < INSTANCE_NAME_SIZE ||
           fail(error, EXIT_USAGE, "%s: instance names may have at most %d characters",
                family->path, INSTANCE_NAME_SIZE - 1);
}

static void add_terms(State *state, const Expr *condition) {
    if (condition && condition->kind == EXPR_AND) {
        add_terms(state, condition->operands[0]);
        add_terms(state, condition->operands[1]);
    } else if (condition) {
        *APPEND(state->terms, state->term_count) =
            (ValidTerm){condition, expr_last_variable(condition) + 1 - FIRST_PARAMETER};
    }
}

static bool add_family(State *state, const Family *family, Error *error) {
    state->term_count = 0;
    add_terms(state, family->valid);
    return add_members(state, &(Member){.family = family}, 0, 0, error);
}

static void unload(const State *state, Member *member) {
    if (member->module)
        state->context.backend->unload(member->module);
    free(member->module_macros);
    member->module = member->module_macros = NULL;
}

static void close_families(void *opaque) {
    State *state = opaque;
    for (size_t i = 0; i < state->member_count; i++) {
        free(state->members[i].module_macros); // the modules go with the process, and far faster
        free(state->members[i].name);
    }
    triton_close(state->triton);
    free(state->terms);
    free(state->members);
    free(state->instances);
    free((void *)state->listed);
    families_free(&state->families);
    text_free(&state->problem_macros);
    free(state);
}

// A user's families are read after ours, so that none can take one of our names.
static bool open_families(const ProviderContext *context, const Strings *user_folders,
                          void **opaque, Error *error) {
    State *state = allocate(1, sizeof *state);
    state->context = *context;
    state->triton = triton_open(context);
    state->is_users = user_folders != NULL;
    set_device_variables(context->device, state->variables);
    bool ok = families_read(&state->families, NULL, error);
    size_t first = user_folders ? state->families.count : 0;
    for (size_t i = 0; ok && user_folders && i < user_folders->count; i++)
        ok = families_read(&state->families, user_folders->items[i], error);
    ok = ok && families_load_sources(&state->families, first, context->device, error);
    for (size_t i = first; ok && i < state->families.count; i++) {
        if (family_serves(state->families.items[i], context->device))
            ok = add_family(state, state->families.items[i], error);
    }
    state->instances = allocate(state->member_count, sizeof *state->instances);
    state->listed = (Member **)allocate(state->member_count, sizeof(Member *));
    if (!ok)
        close_families(state);
    *opaque = ok ? state : NULL;
    return ok;
}

static bool open_built_in(const ProviderContext *context, void **state, Text *about, Error *error) {
    (void)about;
    return open_families(context, NULL, state, error);
}

static bool open_user(const ProviderContext *context, void **state, Text *about, Error *error) {
    if (context->kernel_folders->count)
        return open_families(context, context->kernel_folders, state, error);
    text_add(about, "no --kernels folder was given");
    *state = NULL;
    return true;
}

// The caller frees `macros`.
static Unit unit_of(State *state, const Member *member, char **macros) {
    set_parameters(state, member);
    Text text = {0};
    text_add(&text, text_string(&state->problem_macros));
    Unit unit = instance_unit(member->family, state->variables, &text);
    *macros = text.data;
    return unit;
}

static bool check_handles(const Family *family, const Problem *problem, Error *error) {
    const char *missing = problem_unhandled(problem, &family->handles);
    return !missing || fail(error, EXIT_USAGE, "needs %s in the family's handles", missing);
}

static void plan_once(State *state, size_t index) {
    Member *member = state->listed[index];
    Instance *instance = &state->instances[index];
    if (!state->problem || member->is_planned)
        return;
    Error reason;
    set_parameters(state, member);
    member->plan = (Plan){0};
    member->is_planned = true;
    if (!check_handles(member->family, state->problem, &reason) ||
        !plan_make(&member->plan, member->family, state->variables, &reason))
        COPY_STRING(instance->declined, reason.text);
    else if (!plan_is_likely(member->family, state->variables, &reason))
        COPY_STRING(instance->unlikely, reason.text);
    instance->workspace_bytes = member->plan.workspace_bytes;
    if (state->context.toolchain)
        instance_fingerprint(member->family, state->context.toolchain, instance->fingerprint);
}

static bool list(void *opaque, const Problem *problem, const Instance **instances, size_t *count,
                 Error *error) {
    (void)error;
    State *state = opaque;
    state->problem = problem;
    triton_set_problem(state->triton, problem);
    if (problem) {
        memcpy(state->variables, problem->values, sizeof problem->values);
        text_clear(&state->problem_macros);
        problem_macros(problem, &state->problem_macros);
        call_init(&state->call, problem);
    }
    *instances = state->instances;
    *count = 0;
    for (size_t i = 0; i < state->member_count; i++) {
        Member *member = &state->members[i];
        if (problem && member->family->op != problem->op)
            continue;
        state->listed[*count] = member;
        Instance *instance = &state->instances[(*count)++];
        *instance = (Instance){0};
        COPY_STRING(instance->name, member->name);
        member->is_planned = member->is_prepared = false;
        if (!state->context.lists_names_only)
            plan_once(state, *count - 1);
    }
    return true;
}

// Code that exports a kernel has its name among its symbols.
static bool check_entries(const State *state, Member *member, const Text *code, Error *error) {
    const Family *family = member->family;
    if (family->frontend)
        return family->frontend->inspect(family, state->variables, code, &member->plan, error);
    for (int i = 0; i < member->plan.launch_count; i++) {
        const char *entry = member->plan.launches[i].entry;
        if (!memmem(text_string(code), code->length, entry, strlen(entry) + 1))
            return fail(error, EXIT_FOUND, "there is no GFXTUNE_KERNEL named %s", entry);
    }
    return true;
}

// A user may rename an entry in the descriptor alone, which leaves the code in the cache.
static bool lacks_entry(const State *state, Member *member, const char *cache_path) {
    Text code = {0};
    Error ignored;
    bool lacks =
        !read_file(cache_path, &code, &ignored) || !check_entries(state, member, &code, &ignored);
    text_free(&code);
    return lacks;
}

static json_t *triton_subject(State *state, size_t index) {
    const Member *member = state->listed[index];
    set_parameters(state, member);
    return triton_family_subject(member->family, state->variables, &member->plan);
}

static void describe(void *opaque, size_t index) {
    State *state = opaque;
    Instance *instance = &state->instances[index];
    plan_once(state, index);
    if (!state->problem || !state->context.toolchain || instance->declined[0])
        return;
    if (family_is_triton(state->listed[index]->family)) {
        triton_describe(state->triton, triton_subject(state, index), instance);
        return;
    }
    char *macros = NULL;
    Unit unit = unit_of(state, state->listed[index], &macros);
    char *path = toolchain_cache_path(state->context.toolchain, &unit);
    instance->needs_build =
        state->is_users ? lacks_entry(state, state->listed[index], path) : !file_exists(path);
    free(path);
    free(macros);
}

static bool build_and_check(const State *state, Member *member, const Unit *unit, Error *error) {
    Text code = {0};
    bool ok = toolchain_build(state->context.toolchain, unit, &code, error) &&
              check_entries(state, member, &code, error);
    text_free(&code);
    return ok;
}

static bool build(void *opaque, size_t index, Error *error) {
    State *state = opaque;
    plan_once(state, index);
    if (family_is_triton(state->listed[index]->family))
        return triton_build(state->triton, triton_subject(state, index), error);
    char *macros = NULL;
    Unit unit = unit_of(state, state->listed[index], &macros);
    bool ok = build_and_check(state, state->listed[index], &unit, error);
    free(macros);
    return ok;
}

// An AMD instance that spills or exceeds LDS is declined, which only its code can tell.
static bool check_fit(const State *state, const Member *member, const Unit *unit, Error *error) {
    const Device *device = state->context.device;
    if (!equal(device->backend, "hip"))
        return true;
    Text code = {0};
    bool ok = toolchain_build(state->context.toolchain, unit, &code, error);
    for (int i = 0; ok && i < member->plan.launch_count; i++) {
        ok = code_fits(&code, member->plan.launches[i].shape.shared_bytes, device->shared_limit,
                       error);
        if (!ok)
            error->status = EXIT_USAGE;
    }
    text_free(&code);
    return ok;
}

static bool prepare(void *opaque, size_t index, Error *error) {
    State *state = opaque;
    const Backend *backend = state->context.backend;
    Member *member = state->listed[index];
    if (member->is_prepared)
        return true;
    plan_once(state, index);
    if (state->instances[index].declined[0])
        return fail(error, EXIT_USAGE, "%s", state->instances[index].declined);
    if (family_is_triton(member->family))
        return member->is_prepared =
                   triton_prepare(state->triton, index, triton_subject(state, index), error);
    char *macros = NULL;
    Unit unit = unit_of(state, member, &macros);
    // A list of arguments is checked for each problem: the plan is new even where the code is not.
    bool ok = !member->family->frontend || build_and_check(state, member, &unit, error);
    if (ok && (!member->module || !equal(member->module_macros, macros))) {
        unload(state, member);
        member->module_macros = duplicate(macros);
        ok = check_fit(state, member, &unit, error) &&
             toolchain_load(state->context.toolchain, &unit, backend, &member->module, error);
    }
    free(macros);
    if (ok && !plan_resolve(&member->plan, backend, member->module, error)) {
        error->status = EXIT_FOUND;
        return false;
    }
    member->is_prepared = ok;
    return ok;
}

static bool enqueue(void *opaque, size_t index, void *const *tensors, void *workspace,
                    Error *error) {
    State *state = opaque;
    call_bind(&state->call, tensors, workspace);
    const Member *member = state->listed[index];
    const Backend *backend = state->context.backend;
    if (!family_is_triton(member->family))
        return plan_enqueue(&member->plan, backend, &state->call, workspace, error);
    Plan clearing = member->plan;
    clearing.launch_count = 0;
    return plan_enqueue(&clearing, backend, &state->call, workspace, error) &&
           triton_enqueue(state->triton, index, false, tensors, workspace, error);
}

const Provider built_in_provider = {.name = "gfxtune",
                                    .open = open_built_in,
                                    .close = close_families,
                                    .list = list,
                                    .build = build,
                                    .describe = describe,
                                    .prepare = prepare,
                                    .enqueue = enqueue};
const Provider user_provider = {.name = "user",
                                .open = open_user,
                                .close = close_families,
                                .list = list,
                                .build = build,
                                .describe = describe,
                                .prepare = prepare,
                                .enqueue = enqueue};
