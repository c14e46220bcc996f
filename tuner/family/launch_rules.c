#include "family/launch_rules.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "family/arguments.h"
#include "family/conventions.h"
#include "family/source_keys.h"
#include "family/values.h"
#include "triton/family.h"

#include <string.h>

static bool read_launch(Family *family, const Node *map, const Node *root, Error *error) {
    LaunchRule *launch = &family->launches[family->launch_count++];
    const Node *required = NULL;
    if (!read_entry(family, node_get(map, "entry"), launch, error))
        return false;
    const Node *arguments = node_get(node_get(map, "arguments") ? map : root, "arguments");
    if (arguments && family->map_count)
        return fail_at(arguments, error, "tensor maps come only with the operation's struct");
    if (family->for_gpu &&
        (!node_require(map, "grid", &required, error) ||
         (!family_is_triton(family) && !node_require(map, "block", &required, error))))
        return false;
    const Node *sized = node_get(map, node_get(map, "block") ? "block" : "shared_bytes");
    if (sized && family_is_triton(family))
        return fail_at(sized, error, "Triton sets this itself, from num_warps and num_stages");
    return read_arguments(family, arguments, launch, error) &&
           read_expression(family, node_get(map, "when"), &launch->when, error) &&
           read_expression(family, node_get(map, "overlaps"), &launch->overlaps, error) &&
           read_dimensions(family, node_get(map, "grid"), 3, launch->grid, error) &&
           read_dimensions(family, node_get(map, "block"), 3, launch->block, error) &&
           read_expression(family, node_get(map, "shared_bytes"), &launch->shared_bytes, error);
}

// Between braces, YAML ends a value at its first comma.
static bool check_quoted(const Node *map, Error *error) {
    const Node *entry = node_get(map, "entry");
    return !entry || entry->kind != NODE_SCALAR || !strchr(entry->text, '<') ||
           strchr(entry->text, '>') || fail_at(entry, error, "quote an entry that has commas");
}

static bool read_launches(Family *family, const Node *root, Error *error) {
    static const char *const keys[] = {"entry",        "when",     "grid",      "block",
                                       "shared_bytes", "overlaps", "arguments", NULL};
    const Node *list = node_get(root, "launches");
    if (!list)
        return read_launch(family, root, root, error);
    for (const char *const *key = keys; *key; key++)
        if (node_get(root, *key) && !equal(*key, "arguments"))
            return fail_at(node_get(root, *key), error, "'%s' belongs inside 'launches'", *key);
    if (node_length(list) == 0 || node_length(list) > MAX_LAUNCHES)
        return fail_at(list, error, "a family has 1 to %d launches", MAX_LAUNCHES);
    for (size_t i = 0; i < node_length(list); i++) {
        const Node *map = node_item(list, i);
        if (!node_expect(map, NODE_MAP, "a launch", error) || !check_quoted(map, error) ||
            !node_check_keys(map, keys, error) || !read_launch(family, map, root, error))
            return false;
    }
    return true;
}

static bool find_tensor_argument(const Op *op, const Node *name, int *argument, Error *error) {
    Suggestion suggestion = {.given = name->text};
    for (*argument = 0; *argument < op->argument_count; ++*argument) {
        const ArgumentSource *source = &op->arguments[*argument];
        if (source->from == FROM_TENSOR && equal(source->name, name->text))
            return true;
        if (source->from == FROM_TENSOR)
            suggestion_offer(&suggestion, source->name);
    }
    suggestion_refuse(&suggestion, "tensor", error);
    return fail_here(name, error);
}

static bool read_tensor_map(Family *family, const Node *map, Error *error) {
    static const char *const keys[] = {
        "tensor",           "element_bytes", "extents", "box",  "strides", "swizzle_bytes", "when",
        "workspace_offset", "images",        "first",   "last", "steps",   "layers",        NULL};
    enum { REQUIRED_KEYS = 4 };
    const Node *required = NULL;
    bool ok =
        node_expect(map, NODE_MAP, "a tensor map", error) && node_check_keys(map, keys, error);
    for (int i = REQUIRED_KEYS - 1; ok && i >= 0; i--)
        ok = node_require(map, keys[i], &required, error);
    if (!ok || !node_expect(required, NODE_SCALAR, "tensor", error))
        return false;
    TensorMapRule *rule = &family->maps[family->map_count++];
    if (!find_tensor_argument(family->op, required, &rule->argument, error))
        return false;
    return read_expression(family, node_get(map, "when"), &rule->when, error) &&
           read_expression(family, node_get(map, "workspace_offset"), &rule->workspace_offset,
                           error) &&
           read_expression(family, node_get(map, "element_bytes"), &rule->element_bytes, error) &&
           read_expression(family, node_get(map, "swizzle_bytes"), &rule->swizzle_bytes, error) &&
           read_dimensions(family, node_get(map, "extents"), 3, rule->extents, error) &&
           read_dimensions(family, node_get(map, "strides"), 3, rule->strides, error) &&
           read_dimensions(family, node_get(map, "box"), 3, rule->box, error) &&
           read_expression(family, node_get(map, "images"), &rule->images, error) &&
           read_expression(family, node_get(map, "layers"), &rule->layers, error) &&
           read_dimensions(family, node_get(map, "first"), WINDOW_AXES, rule->first, error) &&
           read_dimensions(family, node_get(map, "last"), WINDOW_AXES, rule->last, error) &&
           read_dimensions(family, node_get(map, "steps"), WINDOW_AXES, rule->steps, error);
}

static bool read_tensor_maps(Family *family, const Node *list, Error *error) {
    if (node_length(list) > MAX_TENSOR_MAPS)
        return fail_at(list, error, "a family has at most %d tensor maps", MAX_TENSOR_MAPS);
    for (size_t i = 0; i < node_length(list); i++)
        if (!read_tensor_map(family, node_item(list, i), error))
            return false;
    return true;
}

bool read_launch_rules(Family *family, const Node *root, Error *error) {
    return read_expression(family, node_get(root, "workspace_bytes"), &family->workspace_bytes,
                           error) &&
           read_expression(family, node_get(root, "clear_bytes"), &family->clear_bytes, error) &&
           read_tensor_maps(family, node_get(root, "tensor_maps"), error) &&
           read_launches(family, root, error) && read_conventions(family, root, error);
}
