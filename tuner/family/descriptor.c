// Reads family descriptors.
#include "backend/devices.h"
#include "base/files.h"
#include "base/memory.h"
#include "compiler/source.h"
#include "family/extends.h"
#include "family/frontend.h"
#include "family/launch_rules.h"
#include "family/source_keys.h"
#include "family/values.h"
#include "triton/family.h"

#include <stdlib.h>
#include <string.h>

// An operation may gain definitions, fields and words, so a family's own names hide those.
static bool check_unused(const Family *family, const Node *name, Error *error) {
    const Symbol *known = scope_find(&family->scope, name->text);
    return !known || known->may_be_hidden ||
           fail_at(name, error, "the name '%s' is taken", name->text);
}

static bool read_values(Parameter *parameter, const Node *values, Error *error) {
    if (node_length(values) == 0)
        return fail_at(values, error, "%s has no values", parameter->name);
    for (size_t i = 0; i < node_length(values); i++) {
        int64_t *value = APPEND(parameter->values, parameter->count);
        if (!node_integer(node_item(values, i), parameter->name, 0, INT32_MAX, value, error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (parameter->values[j] == *value)
                return fail_at(node_item(values, i), error, "%s lists this value twice",
                               parameter->name);
    }
    return true;
}

static bool read_parameter(Family *family, const Node *key, const Node *values, Error *error) {
    static const char *const keys[] = {"values", "default", NULL};
    NameForm form = family_is_triton(family) ? NAME_OF_TRITON_PARAMETER : NAME_OF_PARAMETER;
    if (!check_name(key, "a parameter's name", form, error) ||
        (family_is_triton(family) && !check_unused(family, key, error)))
        return false;
    if (family->parameter_count == MAX_PARAMETERS)
        return fail_at(key, error, "a family may have at most %d parameters", MAX_PARAMETERS);
    scope_add(&family->scope, key->text, SYMBOL_VARIABLE, FIRST_PARAMETER + family->parameter_count,
              NULL);
    Parameter *parameter = &family->parameters[family->parameter_count++];
    *parameter = (Parameter){.name = duplicate(key->text), .unnamed = -1};
    const Node *unnamed = node_get(values, "default");
    if (values->kind == NODE_MAP &&
        (!node_check_keys(values, keys, error) || !node_require(values, "values", &values, error) ||
         (unnamed && !node_integer(unnamed, "default", 0, INT32_MAX, &parameter->unnamed, error))))
        return false;
    return read_values(parameter, values, error);
}

static bool read_parameters(Family *family, const Node *map, Error *error) {
    if (map && !node_expect(map, NODE_MAP, "params", error))
        return false;
    size_t combinations = 1;
    for (size_t i = 0; map && i < map->count; i++) {
        if (!read_parameter(family, map->keys[i], map->items[i], error))
            return false;
        combinations *= family->parameters[i].count;
        if (combinations > MOST_COMBINATIONS)
            return fail_at(map, error, "more than %d combinations", MOST_COMBINATIONS);
    }
    return true;
}

// A name may be used before it is defined, as when a base uses what its extension supplies. So
// the definitions that one mentions are read first. `started` marks them, which ends a cycle.
static bool read_definition(Family *family, const Node *map, size_t index, bool *started,
                            Error *error) {
    started[index] = true;
    const Node *value = map->items[index];
    for (size_t i = 0; value->kind == NODE_SCALAR && i < map->count; i++) {
        const char *name = map->keys[i]->text;
        if (!started[i] && !scope_find(&family->scope, name) && expr_mentions(value->text, name) &&
            !read_definition(family, map, i, started, error))
            return false;
    }
    Expr *definition = NULL;
    if (!check_name(map->keys[index], "a name", NAME_IN_C, error) ||
        !check_unused(family, map->keys[index], error) ||
        !parse_expression(family, value, &definition, error))
        return false;
    scope_add(&family->scope, map->keys[index]->text, SYMBOL_DEFINITION, 0, definition);
    return true;
}

static bool read_definitions(Family *family, const Node *map, Error *error) {
    if (!map || !node_expect(map, NODE_MAP, "let", error))
        return !map;
    bool ok = true, *started = allocate(map->count, sizeof *started);
    for (size_t i = 0; ok && i < map->count; i++)
        ok = started[i] || read_definition(family, map, i, started, error);
    free(started);
    return ok;
}

static bool read_valid(Family *family, const Node *node, Error *error) {
    if (!read_terms(family, node, &family->valid, error))
        return false;
    const Symbol *field = expr_variable_below(family->valid, MAX_SLOTS);
    return !field ||
           fail_at(node, error, "'valid' cannot depend on the problem's %s; 'supports' can",
                   field->name);
}

static bool read_strings(const Node *list, const char *what, Strings *strings, Error *error) {
    for (size_t i = 0; i < node_length(list); i++) {
        if (!node_expect(node_item(list, i), NODE_SCALAR, what, error))
            return false;
        strings_add(strings, node_item(list, i)->text);
    }
    return true;
}

static bool names_field_or_word(const Op *op, const char *name) {
    const Symbol *symbol = scope_find(&op->scope, name);
    return op_field(op, name, NULL) >= 0 || (symbol && symbol->kind == SYMBOL_CONSTANT);
}

// One descriptor may serve several operations, so a field or word of any of them may be listed.
static bool read_handles(Family *family, const Node *list, Error *error) {
    if (!read_strings(list, "a field's name", &family->handles, error))
        return false;
    for (size_t i = 0; i < family->handles.count; i++) {
        size_t op = 0;
        while (op_at(op) && !names_field_or_word(op_at(op), family->handles.items[i]))
            op++;
        if (!op_at(op) && op_field(family->op, family->handles.items[i], error) < 0)
            return fail_here(node_item(list, i), error);
    }
    return true;
}

static void open_scope(Family *family) {
    static const char *const device_variables[] = {"cu_count",   "wave_size",     "shared_limit",
                                                   "simd_bytes", "matrix_dtypes", "sm"};
    family->scope.outer = &family->op->scope;
    for (int i = 0; i < (int)COUNT_OF(device_variables); i++)
        scope_add(&family->scope, device_variables[i], SYMBOL_VARIABLE, VARIABLE_CU_COUNT + i,
                  NULL);
    Error ignored;
    scope_add(&family->scope, "on_matrix_cores", SYMBOL_DEFINITION, 0,
              expr_parse("has_bit(matrix_dtypes, dtype)", &family->scope, NULL, &ignored));
}

static bool read_descriptor(Family *family, const Node *root, size_t op_index, Error *error) {
    static const char *const keys[] = {
        "family",          "op",          "source",       "extends",
        "archs",           "handles",     "params",       "let",
        "valid",           "supports",    "worth_trying", "tile",
        "workspace_bytes", "clear_bytes", "launches",     "tensor_maps",
        "overlaps",        "entry",       "grid",         "block",
        "shared_bytes",    "arguments",   "clear_output", "include_dirs",
        "flags",           NULL};
    const Node *name = NULL, *op = NULL, *source = NULL;
    if (!node_check_keys(root, keys, error) || !node_require(root, "family", &name, error) ||
        !node_require(root, "op", &op, error) || !node_require(root, "source", &source, error) ||
        !check_name(name, "family", NAME_OF_FAMILY, error))
        return false;
    bool for_several = op->kind == NODE_LIST && op->count > 0;
    op = for_several ? op->items[op_index] : op;
    if (!node_expect(op, NODE_SCALAR, "op", error))
        return false;
    family->name = for_several ? formatted("%s_%s", op->text, name->text) : duplicate(name->text);
    family->op = op_find(op->text, error);
    if (!family->op)
        return fail_here(op, error);
    open_scope(family);
    return read_source_keys(family, root, error) &&
           read_strings(node_get(root, "archs"), "an arch", &family->archs, error) &&
           read_handles(family, node_get(root, "handles"), error) &&
           read_parameters(family, node_get(root, "params"), error) &&
           read_definitions(family, node_get(root, "let"), error) &&
           read_valid(family, node_get(root, "valid"), error) &&
           read_terms(family, node_get(root, "supports"), &family->supports, error) &&
           read_terms(family, node_get(root, "worth_trying"), &family->worth_trying, error) &&
           read_dimensions(family, node_get(root, "tile"), 2, family->tile, error) &&
           read_launch_rules(family, root, error);
}

static bool add_family(Families *families, const Node *root, size_t op_index, Error *error) {
    Family *family = allocate(1, sizeof *family);
    *APPEND(families->items, families->count) = family;
    family->path = duplicate(root->file);
    if (!read_descriptor(family, root, op_index, error))
        return false;
    choose_frontend(family);
    for (size_t i = 0; i + 1 < families->count; i++)
        if (equal(families->items[i]->name, family->name))
            return fail_at(node_get(root, "family"), error, "%s already has a family named %s",
                           families->items[i]->path, family->name);
    return true;
}

// A descriptor that lists several operations makes a family for each, named OP_FAMILY.
static bool add_descriptor(Families *families, const char *path, Error *error) {
    Descriptor descriptor;
    bool ok = descriptor_load(&descriptor, path, error);
    for (size_t i = 0; ok && (i == 0 || i < node_length(node_get(descriptor.root, "op"))); i++)
        ok = add_family(families, descriptor.root, i, error);
    descriptor_free(&descriptor);
    return ok;
}

static bool list_built_in(Strings *paths, Error *error) {
    static const char *const folders[] = {"cpu", "gpu", "cdna", "hopper"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(folders); i++) {
        char *folder = built_in_kernel_path(folders[i]);
        ok = list_folder(folder, ".yaml", paths, error);
        free(folder);
    }
    return ok;
}

static bool list_descriptors(const char *folder, Strings *paths, Error *error) {
    return list_folder(folder, ".yaml", paths, error) &&
           list_folder(folder, ".yml", paths, error) &&
           (paths->count ||
            fail(error, EXIT_USAGE, "%s holds no family descriptor (NAME.yaml)", folder));
}

bool families_read(Families *families, const char *folder, Error *error) {
    Strings paths = {0};
    bool ok = folder ? list_descriptors(folder, &paths, error) : list_built_in(&paths, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_descriptor(families, paths.items[i], error);
    strings_free(&paths);
    return ok;
}

bool family_serves(const Family *family, const Device *device) {
    return family->for_gpu != device_is_cpu(device) &&
           strings_match_glob(&family->archs, device->arch);
}

static void free_launch(LaunchRule *launch) {
    for (size_t i = 0; i < launch->argument_count; i++)
        free(launch->arguments[i].text);
    free(launch->arguments);
    free((void *)launch->template_values);
    free(launch->written_entry);
    free(launch->entry);
}

static void free_family(Family *family) {
    if (family->loaded)
        family->frontend->unload(family);
    for (int i = 0; i < family->launch_count; i++)
        free_launch(&family->launches[i]);
    for (int i = 0; i < family->parameter_count; i++) {
        free(family->parameters[i].name);
        free(family->parameters[i].values);
    }
    for (size_t i = 0; i < family->expression_count; i++)
        expr_free(family->expressions[i]);
    free((void *)family->expressions);
    scope_free(&family->scope);
    strings_free(&family->sources);
    strings_free(&family->include_dirs);
    strings_free(&family->flags);
    strings_free(&family->archs);
    strings_free(&family->handles);
    text_free(&family->source);
    free(family->name);
    free(family->path);
    free(family);
}

void families_free(Families *families) {
    for (size_t i = 0; i < families->count; i++)
        free_family(families->items[i]);
    free((void *)families->items);
    *families = (Families){0};
}
