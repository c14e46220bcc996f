#include "family/external.h"

#include "backend/devices.h"
#include "base/files.h"
#include "base/memory.h"
#include "compiler/external/external.h"
#include "compiler/source.h"
#include "expr/tree.h"
#include "family/argument_check.h"
#include "family/source_keys.h"
#include "family/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Among an instance's macros, it marks each kernel that is to be compiled.
#define SYMBOL_NOTE " /* %s */\n"

typedef struct {
    const ExternalCompiler *compiler;
    Project project;
    ExternalKernel kernels[MAX_LAUNCHES];
    const LaunchRule *launches[MAX_LAUNCHES]; // the first of each kernel
    bool is_macro[MAX_PARAMETERS];
} Loaded;

static bool read_tree(const Family *family, Loaded *loaded, Error *error) {
    SourceTree *tree = &loaded->project.tree;
    for (size_t i = 0; i < family->include_dirs.count; i++)
        strings_add(&tree->include_dirs, family->include_dirs.items[i]);
    char *ours = built_in_kernel_path("include"), *resolved = realpath(ours, NULL);
    strings_add(&tree->include_dirs, resolved ? resolved : ours);
    free(resolved);
    free(ours);
    bool ok = loaded->compiler->add_headers(tree, error);
    for (size_t i = 0; ok && i < family->sources.count; i++)
        ok = source_tree_add(tree, family->sources.items[i], error);
    for (size_t i = 0; ok && i < family->flags.count; i++) {
        const char *flag = family->flags.items[i], *value = strchr(flag, '=');
        if (flag[0] == '/')
            ok = source_tree_add(tree, flag, error);
        else if (starts_with(flag, "-D") && value)
            ok = source_tree_add_named(tree, family->sources.items[0], value + 1, error);
    }
    return ok;
}

// Our own headers leave parameters to macros, whatever they declare in branches that are not taken.
static NameUse use_of(const Family *family, const SourceTree *tree, const char *name) {
    NameUse use = {0}, ours = {0};
    const char *our_headers = tree->include_dirs.items[family->include_dirs.count];
    for (const SourceFile *file = tree->files; file < tree->files + tree->count; file++)
        find_name(file, name, starts_with(file->path, our_headers) ? &ours : &use);
    use.mentions |= ours.mentions;
    for (size_t i = 0; i < family->flags.count; i++)
        use.mentions |= has_name(family->flags.items[i], name);
    return use;
}

static bool any_uses(Expr *const *exprs, size_t count, const Symbol *symbol) {
    for (size_t i = 0; i < count; i++)
        if (expr_uses(exprs[i], symbol))
            return true;
    return false;
}

static bool launches_use(const Family *family, const Symbol *symbol) {
    bool found = false;
    for (const LaunchRule *rule = family->launches; rule < family->launches + family->launch_count;
         rule++) {
        found |= any_uses(rule->template_values, rule->template_value_count, symbol) ||
                 any_uses(rule->grid, 3, symbol) || any_uses(rule->block, 3, symbol) ||
                 any_uses((Expr *[]){rule->when, rule->shared_bytes, rule->overlaps}, 3, symbol);
        for (size_t i = 0; i < rule->argument_count; i++)
            found |= expr_uses(rule->arguments[i].value, symbol);
    }
    return found;
}

// A macro would spoil `template <int BM>`. But `#ifndef BM` around a declaration asks for one.
static bool choose_macro(const Family *family, SourceTree *tree, const char *name, bool *is_macro,
                         Error *error) {
    NameUse use = use_of(family, tree, name);
    bool is_in_entry = false;
    for (int i = 0; i < family->launch_count; i++)
        is_in_entry |= has_name(family->launches[i].written_entry, name);
    *is_macro =
        use.declares ? use.tests && !is_in_entry : use.mentions || (use.pastes && !is_in_entry);
    if (*is_macro)
        source_tree_override(tree, name);
    return *is_macro || !use.declares || launches_use(family, scope_find(&family->scope, name)) ||
           fail(error, EXIT_USAGE,
                "the parameter %s would change nothing: the source declares that name, so it "
                "cannot be a macro, and neither 'entry' nor 'arguments' has it",
                name);
}

static bool choose_macros(const Family *family, Loaded *loaded, Error *error) {
    SourceTree *tree = &loaded->project.tree;
    for (int i = 0; i < family->parameter_count; i++)
        if (!choose_macro(family, tree, family->parameters[i].name, &loaded->is_macro[i], error))
            return false;
    for (size_t i = 0; i < family->flags.count; i++) {
        const char *flag = family->flags.items[i];
        if (!starts_with(flag, "-D"))
            continue;
        char *name = formatted("%.*s", (int)strcspn(flag + 2, "="), flag + 2);
        source_tree_override(tree, name);
        free(name);
    }
    return true;
}

static void list_kernels(const Family *family, Loaded *loaded) {
    Project *project = &loaded->project;
    for (const LaunchRule *launch = family->launches;
         launch < family->launches + family->launch_count; launch++) {
        size_t at = 0;
        while (at < project->kernel_count && !equal(loaded->kernels[at].symbol, launch->entry))
            at++;
        if (at < project->kernel_count)
            continue;
        loaded->launches[project->kernel_count++] = launch;
        ExternalKernel *kernel = &loaded->kernels[at];
        *kernel = (ExternalKernel){launch->entry, entry_function(launch->written_entry)};
        for (size_t i = 0; i < launch->argument_count; i++) {
            const NumberType *type = launch->arguments[i].type;
            strings_add(&kernel->types, type ? type->in_c : "void *");
        }
    }
}

// No folder's name counts, so that the files may move.
static Digest digest_project(const Loaded *loaded, const char *arch) {
    const Project *project = &loaded->project;
    Digest digest = digest_start();
    loaded->compiler->identify(arch, &digest);
    source_tree_digest(&project->tree, &digest);
    for (size_t i = 0; i < project->sources.count; i++)
        digest_add(&digest, file_name(project->sources.items[i]));
    for (size_t i = 0; i < project->flags.count; i++) {
        const char *flag = project->flags.items[i];
        digest_add(&digest, flag[0] == '/' || starts_with(flag, "-L") ? file_name(flag) : flag);
    }
    for (size_t i = 0; i < project->kernel_count; i++) {
        digest_add(&digest, project->kernels[i].symbol);
        for (size_t j = 0; j < project->kernels[i].types.count; j++)
            digest_add(&digest, project->kernels[i].types.items[j]);
    }
    return digest;
}

static void unload(Family *family) {
    Loaded *loaded = family->loaded;
    for (size_t i = 0; i < loaded->project.kernel_count; i++) {
        free(loaded->kernels[i].function);
        strings_free(&loaded->kernels[i].types);
    }
    source_tree_free(&loaded->project.tree);
    free(loaded);
    family->loaded = NULL;
}

static const ExternalCompiler *compiler_for(const Device *device) {
    if (device_is_cpu(device))
        return &external_cc;
    return equal(device->backend, "cuda") ? &external_nvcc : &external_clang;
}

static bool load(Family *family, const Device *device, Error *error) {
    if (family->loaded)
        unload(family);
    Loaded *loaded = family->loaded = allocate(1, sizeof *loaded);
    loaded->compiler = compiler_for(device);
    loaded->project = (Project){.sources = family->sources,
                                .flags = family->flags,
                                .origin = file_name(family->path),
                                .kernels = loaded->kernels};
    if (!read_tree(family, loaded, error) || !choose_macros(family, loaded, error))
        return false;
    list_kernels(family, loaded);
    family->source_digest = digest_project(loaded, device->arch);
    return true;
}

// A value that cannot be computed keeps its name, which the compiler then refuses.
static char *instantiate(const LaunchRule *launch, const Number *variables) {
    size_t start = strcspn(launch->written_entry, "<");
    char *list = duplicate(launch->written_entry + start);
    for (size_t i = 0; i < launch->template_value_count; i++) {
        const Expr *value = launch->template_values[i];
        int64_t number = 0;
        Error ignored;
        if (!expr_integer(value, variables, &number, &ignored))
            continue;
        char *digits = formatted(number < 0 ? "(%" PRId64 ")" : "%" PRId64, number), *old = list;
        list = replace_name(old, value->symbol->name, digits);
        free(digits);
        free(old);
    }
    char *entry = formatted("%.*s%s", (int)start, launch->written_entry, list);
    free(list);
    return entry;
}

// True when a term is false whatever the problem and the number of compute units.
static bool is_never(const Expr *condition, const Number *variables) {
    if (condition && condition->kind == EXPR_AND)
        return is_never(condition->operands[0], variables) ||
               is_never(condition->operands[1], variables);
    const Expr *unmet = NULL;
    Error ignored;
    return !expr_variable_below(condition, VARIABLE_CU_COUNT + 1) &&
           expr_test(condition, variables, &unmet, &ignored) && unmet;
}

// An instance need not have a kernel that it never launches.
static bool is_needed(const Family *family, const char *symbol, const Number *variables) {
    for (int i = 0; i < family->launch_count; i++)
        if (equal(family->launches[i].entry, symbol) &&
            !is_never(family->launches[i].when, variables))
            return true;
    return false;
}

static void specialise(const Family *family, const Number *variables, Text *macros) {
    const Loaded *loaded = family->loaded;
    for (int i = 0; i < family->parameter_count; i++)
        if (loaded->is_macro[i])
            text_printf(macros, "#define %s %" PRId64 "\n", family->parameters[i].name,
                        variables[FIRST_PARAMETER + i].integer);
    for (size_t i = 0, count = 0; i < loaded->project.kernel_count; i++) {
        if (!is_needed(family, loaded->kernels[i].symbol, variables))
            continue;
        char *entry = instantiate(loaded->launches[i], variables);
        text_printf(macros, "#define GFXTUNE_ENTRY_%zu %s" SYMBOL_NOTE, count++, entry,
                    loaded->kernels[i].symbol);
        free(entry);
    }
}

static bool compile(const Toolchain *toolchain, const Unit *unit, Text *code, Error *error) {
    const Loaded *loaded = ((const Family *)unit->context)->loaded;
    ExternalKernel needed[MAX_LAUNCHES];
    Project project = loaded->project;
    project.kernels = needed;
    project.kernel_count = 0;
    for (size_t i = 0; i < loaded->project.kernel_count; i++) {
        char *note = formatted(SYMBOL_NOTE, loaded->kernels[i].symbol);
        if (strstr(unit->macros, note))
            needed[project.kernel_count++] = loaded->kernels[i];
        free(note);
    }
    BuildFolder build;
    bool ok =
        build_open(&build, &project.tree, error) &&
        loaded->compiler->compile(&project, toolchain->arch, unit->macros, &build, code, error);
    build_close(&build);
    return ok;
}

static bool inspect(const Family *family, const Number *variables, const Text *code, Plan *plan,
                    Error *error) {
    (void)plan;
    for (int i = 0; i < family->launch_count; i++)
        if (!is_never(family->launches[i].when, variables) &&
            !check_arguments(family, &family->launches[i], variables, code, error))
            return false;
    return true;
}

const Frontend external_frontend = {load, unload, specialise, compile, inspect};
