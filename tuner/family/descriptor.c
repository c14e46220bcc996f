// Reads family descriptors.
#include "family/family.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "base/yaml_tree.h"
#include "compiler/source.h"

#include <stdlib.h>
#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define IDENTIFIER LOWER UPPER "_0123456789"

static bool check_name(const Node *node, const char *what, const char *alphabet,
                       const char *alphabet_name, Error *error) {
    if (!node_expect(node, NODE_SCALAR, what, error))
        return false;
    size_t length = strlen(node->text);
    if (length == 0 || length > 48 || strspn(node->text, alphabet) != length ||
        !strchr(LOWER UPPER, node->text[0]))
        return fail_at(node, error, "%s must be up to 48 %s, starting with a letter", what,
                       alphabet_name);
    return true;
}

static bool check_identifier(const Node *node, const char *what, Error *error) {
    return check_name(node, what, IDENTIFIER, "letters, digits and underscores", error);
}

static bool check_unused(const Family *family, const Node *name, Error *error) {
    const Symbol *known = scope_find(&family->scope, name->text);
    // An operation may gain definitions, so a family's own names hide them.
    bool hides = known && known->kind == SYMBOL_DEFINITION &&
                 known == scope_find(&family->op->scope, name->text);
    return !known || hides || fail_at(name, error, "the name '%s' is taken", name->text);
}

static bool parse_at(const Family *family, const Node *node, const char *text, Expr **expr,
                     Error *error) {
    size_t offset = 0;
    *expr = expr_parse(text, &family->scope, &offset, error);
    if (*expr)
        return true;
    Node place = *node;
    place.column += node->single_line ? offset + node->quoted : 0;
    return fail_here(&place, error);
}

static bool read_expression(const Family *family, const Node *node, Expr **expr, Error *error) {
    return !node || (node_expect(node, NODE_SCALAR, "an expression", error) &&
                     parse_at(family, node, node->text, expr, error));
}

static int bracket_depth(const char *text) {
    int depth = 0;
    for (; *text; text++)
        depth += (*text == '(') - (*text == ')');
    return depth;
}

// YAML splits `[ceil_div(m, BM), 1]` at every comma, so pieces are joined until brackets match.
static bool read_dimensions(const Family *family, const Node *list, Expr *dimensions[3],
                            Error *error) {
    Text joined = {0};
    const Node *first = NULL;
    bool ok = true;
    for (size_t i = 0, axis = 0; ok && i < node_length(list); i++) {
        const Node *piece = node_item(list, i);
        if (axis == 3 || piece->kind != NODE_SCALAR) {
            ok = fail_at(piece, error, "expected up to three expressions; quote one that has ': '");
            break;
        }
        first = joined.length ? first : piece;
        text_printf(&joined, "%s%s", joined.length ? ", " : "", piece->text);
        if (bracket_depth(joined.data) <= 0 || i + 1 == node_length(list)) {
            ok = parse_at(family, first ? first : piece, joined.data, &dimensions[axis++], error);
            text_clear(&joined);
        }
    }
    text_free(&joined);
    return ok;
}

static bool read_launch(Family *family, const Node *map, Error *error) {
    LaunchRule *launch = &family->launches[family->launch_count++];
    const Node *entry = node_get(map, "entry"), *required = NULL;
    if (entry && !check_identifier(entry, "entry", error))
        return false;
    launch->entry = duplicate(entry ? entry->text : "kernel");
    if (family->for_gpu && (!node_require(map, "grid", &required, error) ||
                            !node_require(map, "block", &required, error)))
        return false;
    return read_expression(family, node_get(map, "when"), &launch->when, error) &&
           read_expression(family, node_get(map, "overlaps"), &launch->overlaps, error) &&
           read_dimensions(family, node_get(map, "grid"), launch->grid, error) &&
           read_dimensions(family, node_get(map, "block"), launch->block, error) &&
           read_expression(family, node_get(map, "shared_bytes"), &launch->shared_bytes, error);
}

static bool read_launches(Family *family, const Node *root, Error *error) {
    static const char *const keys[] = {"entry",        "when",     "grid", "block",
                                       "shared_bytes", "overlaps", NULL};
    const Node *list = node_get(root, "launches");
    if (!list)
        return read_launch(family, root, error);
    for (const char *const *key = keys; *key; key++)
        if (node_get(root, *key))
            return fail_at(node_get(root, *key), error, "'%s' belongs inside 'launches'", *key);
    if (node_length(list) == 0 || node_length(list) > MAX_LAUNCHES)
        return fail_at(list, error, "a family has 1 to %d launches", MAX_LAUNCHES);
    for (size_t i = 0; i < node_length(list); i++) {
        const Node *map = node_item(list, i);
        if (!node_expect(map, NODE_MAP, "a launch", error) || !node_check_keys(map, keys, error) ||
            !read_launch(family, map, error))
            return false;
    }
    return true;
}

static bool read_pair(const Family *family, const Node *list, Expr *pair[3], Error *error) {
    return read_dimensions(family, list, pair, error) &&
           (!pair[WINDOW_AXES] || fail_at(list, error, "expected up to two expressions"));
}

static bool read_tensor_map(Family *family, const Node *map, Error *error) {
    static const char *const keys[] = {"tensor",  "element_bytes", "extents", "box",
                                       "strides", "swizzle_bytes", "when",    "workspace_offset",
                                       "images",  "first",         "last",    "steps",
                                       NULL};
    enum { REQUIRED_KEYS = 4 };
    const Node *required = NULL;
    bool ok =
        node_expect(map, NODE_MAP, "a tensor map", error) && node_check_keys(map, keys, error);
    for (int i = REQUIRED_KEYS - 1; ok && i >= 0; i--)
        ok = node_require(map, keys[i], &required, error);
    if (!ok || !node_expect(required, NODE_SCALAR, "tensor", error))
        return false;
    TensorMapRule *rule = &family->maps[family->map_count++];
    const char *pointers[MAX_TENSORS + 1] = {0};
    for (int i = 0; !equal(family->op->table->arguments[i], "workspace"); i++)
        pointers[i] = family->op->table->arguments[i];
    rule->argument = choose_word(required->text, pointers, "tensor", error);
    if (rule->argument < 0)
        return fail_here(required, error);
    return read_expression(family, node_get(map, "when"), &rule->when, error) &&
           read_expression(family, node_get(map, "workspace_offset"), &rule->workspace_offset,
                           error) &&
           read_expression(family, node_get(map, "element_bytes"), &rule->element_bytes, error) &&
           read_expression(family, node_get(map, "swizzle_bytes"), &rule->swizzle_bytes, error) &&
           read_dimensions(family, node_get(map, "extents"), rule->extents, error) &&
           read_dimensions(family, node_get(map, "strides"), rule->strides, error) &&
           read_dimensions(family, node_get(map, "box"), rule->box, error) &&
           read_expression(family, node_get(map, "images"), &rule->images, error) &&
           read_pair(family, node_get(map, "first"), rule->first, error) &&
           read_pair(family, node_get(map, "last"), rule->last, error) &&
           read_pair(family, node_get(map, "steps"), rule->steps, error);
}

static bool read_tensor_maps(Family *family, const Node *list, Error *error) {
    if (node_length(list) > MAX_TENSOR_MAPS)
        return fail_at(list, error, "a family has at most %d tensor maps", MAX_TENSOR_MAPS);
    for (size_t i = 0; i < node_length(list); i++)
        if (!read_tensor_map(family, node_item(list, i), error))
            return false;
    return true;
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
    if (!check_name(key, "a parameter's name", UPPER "_", "capitals and underscores", error))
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

static bool read_definitions(Family *family, const Node *map, Error *error) {
    if (map && !node_expect(map, NODE_MAP, "let", error))
        return false;
    for (size_t i = 0; map && i < map->count; i++) {
        Expr *definition = NULL;
        if (!check_identifier(map->keys[i], "a name", error) ||
            !check_unused(family, map->keys[i], error) ||
            !read_expression(family, map->items[i], &definition, error))
            return false;
        scope_add(&family->scope, map->keys[i]->text, SYMBOL_DEFINITION, 0, definition);
    }
    return true;
}

static bool read_valid(Family *family, const Node *node, Error *error) {
    if (!read_expression(family, node, &family->valid, error))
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

static bool read_handles(Family *family, const Node *list, Error *error) {
    if (!read_strings(list, "a field's name", &family->handles, error))
        return false;
    for (size_t i = 0; i < family->handles.count; i++)
        if (!equal(family->handles.items[i], "epilogue") &&
            op_field(family->op, family->handles.items[i], error) < 0)
            return fail_here(node_item(list, i), error);
    return true;
}

// Several families share a source, and pasting its headers takes hundreds of system calls.
static bool read_source(Family *family, const Families *families, const Node *node, Error *error) {
    if (!node_expect(node, NODE_SCALAR, "source", error))
        return false;
    family->for_gpu = ends_with(node->text, ".hip");
    if (!family->for_gpu && !ends_with(node->text, ".c"))
        return fail_at(node, error, "source must end with .c, for the CPU, or .hip, for GPUs");
    family->source_path = path_beside(family->path, node->text);
    for (Family *const *earlier = families->items; *earlier != family; earlier++) {
        if (equal((*earlier)->source_path, family->source_path)) {
            text_add(&family->source, text_string(&(*earlier)->source));
            family->source_digest = (*earlier)->source_digest;
            return true;
        }
    }
    bool ok = source_flatten(family->source_path, &family->source, error) || fail_here(node, error);
    family->source_digest = digest_start();
    digest_add(&family->source_digest, text_string(&family->source));
    return ok;
}

// Bit `dtype` of matrix_dtypes.
static const char on_matrix_cores[] =
    "matrix_dtypes / (dtype == f64 ? 2 : dtype == f32 ? 4 : dtype == f16 ? 8 : dtype == bf16 ? 16 "
    ": dtype == f8 ? 32 : 64) % 2 == 1";

static void open_scope(Family *family) {
    static const char *const device_variables[] = {"cu_count",   "wave_size",     "shared_limit",
                                                   "simd_bytes", "matrix_dtypes", "sm"};
    family->scope.outer = &family->op->scope;
    for (int i = 0; i < FIRST_PARAMETER - VARIABLE_CU_COUNT; i++)
        scope_add(&family->scope, device_variables[i], SYMBOL_VARIABLE, VARIABLE_CU_COUNT + i,
                  NULL);
    Error ignored;
    scope_add(&family->scope, "on_matrix_cores", SYMBOL_DEFINITION, 0,
              expr_parse(on_matrix_cores, &family->scope, NULL, &ignored));
}

static bool read_descriptor(Family *family, const Families *families, const Node *root,
                            size_t op_index, Error *error) {
    static const char *const keys[] = {
        "family",      "op",       "source",       "archs",    "params",
        "let",         "valid",    "supports",     "handles",  "workspace_bytes",
        "clear_bytes", "launches", "tensor_maps",  "overlaps", "entry",
        "grid",        "block",    "shared_bytes", NULL};
    const Node *name = NULL, *op = NULL, *source = NULL;
    if (!node_expect(root, NODE_MAP, "a family descriptor", error) ||
        !node_check_keys(root, keys, error) || !node_require(root, "family", &name, error) ||
        !node_require(root, "op", &op, error) || !node_require(root, "source", &source, error) ||
        !check_name(name, "family", IDENTIFIER "-", "letters, digits, dashes and underscores",
                    error))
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
    if (!node_get(root, "archs"))
        strings_add(&family->archs, "*");
    return read_source(family, families, source, error) &&
           read_strings(node_get(root, "archs"), "an arch", &family->archs, error) &&
           read_handles(family, node_get(root, "handles"), error) &&
           read_parameters(family, node_get(root, "params"), error) &&
           read_definitions(family, node_get(root, "let"), error) &&
           read_valid(family, node_get(root, "valid"), error) &&
           read_expression(family, node_get(root, "supports"), &family->supports, error) &&
           read_expression(family, node_get(root, "workspace_bytes"), &family->workspace_bytes,
                           error) &&
           read_expression(family, node_get(root, "clear_bytes"), &family->clear_bytes, error) &&
           read_tensor_maps(family, node_get(root, "tensor_maps"), error) &&
           read_launches(family, root, error);
}

static bool add_family(Families *families, const YamlTree *tree, const Text *content,
                       size_t op_index, Error *error) {
    Family *family = allocate(1, sizeof *family);
    *APPEND(families->items, families->count) = family;
    family->path = duplicate(tree->file);
    if (!read_descriptor(family, families, tree->root, op_index, error))
        return false;
    for (size_t i = 0; i + 1 < families->count; i++)
        if (equal(families->items[i]->name, family->name))
            return fail_at(node_get(tree->root, "family"), error,
                           "%s already has a family named %s", families->items[i]->path,
                           family->name);
    family->digest = family->source_digest;
    digest_add_bytes(&family->digest, content->data, content->length);
    return true;
}

// A descriptor that lists several operations makes a family for each, named OP_FAMILY.
static bool add_descriptor(Families *families, const char *path, Error *error) {
    Text content = {0};
    YamlTree tree = {0};
    bool ok = read_file(path, &content, error) && yaml_tree_parse(&tree, path, &content, error);
    for (size_t i = 0; ok && (i == 0 || i < node_length(node_get(tree.root, "op"))); i++)
        ok = add_family(families, &tree, &content, i, error);
    yaml_tree_free(&tree);
    text_free(&content);
    return ok;
}

bool families_read(Families *families, const char *folder, Error *error) {
    Strings paths = {0};
    bool ok = true;
    if (folder) {
        ok = list_folder(folder, ".yaml", &paths, error) &&
             list_folder(folder, ".yml", &paths, error);
    } else {
        static const char *const groups[] = {"cpu", "gpu", "cdna", "hopper"};
        for (size_t i = 0; ok && i < COUNT_OF(groups); i++) {
            char *group = built_in_kernel_path(groups[i]);
            ok = list_folder(group, ".yaml", &paths, error);
            free(group);
        }
    }
    if (ok && paths.count == 0)
        ok = fail(error, EXIT_USAGE, "%s holds no family descriptor (NAME.yaml)",
                  folder ? folder : "the installation");
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_descriptor(families, paths.items[i], error);
    strings_free(&paths);
    return ok;
}

static void free_all(Expr *const *exprs, int count) {
    for (int i = 0; i < count; i++)
        expr_free(exprs[i]);
}

static void free_family(Family *family) {
    for (int i = 0; i < family->launch_count; i++) {
        LaunchRule *launch = &family->launches[i];
        free(launch->entry);
        free_all((Expr *[]){launch->when, launch->shared_bytes, launch->overlaps}, 3);
        free_all(launch->grid, 3);
        free_all(launch->block, 3);
    }
    for (int i = 0; i < family->map_count; i++) {
        TensorMapRule *map = &family->maps[i];
        free_all((Expr *[]){map->when, map->workspace_offset, map->element_bytes,
                            map->swizzle_bytes, map->images},
                 5);
        free_all(map->extents, 3);
        free_all(map->strides, 3);
        free_all(map->box, 3);
        free_all(map->first, 3);
        free_all(map->last, 3);
        free_all(map->steps, 3);
    }
    for (int i = 0; i < family->parameter_count; i++) {
        free(family->parameters[i].name);
        free(family->parameters[i].values);
    }
    expr_free(family->valid);
    expr_free(family->supports);
    expr_free(family->workspace_bytes);
    expr_free(family->clear_bytes);
    scope_free(&family->scope);
    strings_free(&family->archs);
    strings_free(&family->handles);
    text_free(&family->source);
    free(family->name);
    free(family->path);
    free(family->source_path);
    free(family);
}

void families_free(Families *families) {
    for (size_t i = 0; i < families->count; i++)
        free_family(families->items[i]);
    free((void *)families->items);
    *families = (Families){0};
}
