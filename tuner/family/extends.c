#include "family/extends.h"

#include "base/files.h"
#include "base/memory.h"

#include <stdlib.h>

// Also ends a cycle.
enum { MOST_FILES = 16 };

static Node *new_node(Descriptor *descriptor, const Node *place, NodeKind kind) {
    Node *node = allocate(1, sizeof *node);
    *node = (Node){.kind = kind, .file = place->file, .line = place->line, .column = place->column};
    return *APPEND(descriptor->merged, descriptor->merged_count) = node;
}

static const Node **entry_for(Node *map, const Node *key) {
    for (size_t i = 0; i < map->count; i++)
        if (equal(map->keys[i]->text, key->text))
            return &map->items[i];
    size_t count = map->count;
    *APPEND(map->keys, count) = key;
    return APPEND(map->items, map->count);
}

static const Node *merge_value(Descriptor *descriptor, const char *key, const Node *base,
                               const Node *own) {
    bool are_names = equal(key, "params") || equal(key, "let");
    bool are_terms = equal(key, "handles") || equal(key, "valid") || equal(key, "supports") ||
                     equal(key, "worth_trying");
    if (!base || !(are_terms || (are_names && base->kind == NODE_MAP && own->kind == NODE_MAP)))
        return own;
    Node *merged = new_node(descriptor, own, are_names ? NODE_MAP : NODE_LIST);
    const Node *const parts[] = {base, own};
    for (const Node *const *part = parts; part < parts + 2; part++) {
        for (size_t i = 0; are_names && i < (*part)->count; i++)
            *entry_for(merged, (*part)->keys[i]) = (*part)->items[i];
        for (size_t i = 0; are_terms && i < node_length(*part); i++)
            *APPEND(merged->items, merged->count) = node_item(*part, i);
    }
    return merged;
}

// Adds the file's keys to `*root`, after those of its bases. `mention` is where a file named it.
static bool add_file(Descriptor *descriptor, const char *path, const Node *mention, Node **root,
                     Error *error) {
    if (descriptor->file_count == MOST_FILES)
        return fail_at(mention, error, "'extends' leads through over %d files, or in a circle",
                       MOST_FILES);
    YamlTree *tree = allocate(1, sizeof *tree);
    *APPEND(descriptor->files, descriptor->file_count) = tree;
    Text content = {0};
    bool ok = (read_file(path, &content, error) || (mention && fail_here(mention, error))) &&
              yaml_tree_parse(tree, path, &content, error) &&
              node_expect(tree->root, NODE_MAP, "a family descriptor", error);
    text_free(&content);
    if (!ok)
        return false;
    if (!*root)
        *root = new_node(descriptor, tree->root, NODE_MAP);
    const Node *bases = node_get(tree->root, "extends");
    for (size_t i = 0; ok && i < node_length(bases); i++) {
        const Node *base = node_item(bases, i);
        if (!node_expect(base, NODE_SCALAR, "the path of a descriptor", error))
            return false;
        char *base_path = path_beside(path, base->text);
        ok = add_file(descriptor, base_path, base, root, error);
        free(base_path);
    }
    for (size_t i = 0; ok && i < tree->root->count; i++) {
        const Node *key = tree->root->keys[i], **value = entry_for(*root, key);
        *value = merge_value(descriptor, key->text, *value, tree->root->items[i]);
    }
    return ok;
}

bool descriptor_load(Descriptor *descriptor, const char *path, Error *error) {
    *descriptor = (Descriptor){0};
    Node *root = NULL;
    bool ok = add_file(descriptor, path, NULL, &root, error);
    descriptor->root = root;
    return ok;
}

void descriptor_free(Descriptor *descriptor) {
    for (size_t i = 0; i < descriptor->file_count; i++) {
        yaml_tree_free(descriptor->files[i]);
        free(descriptor->files[i]);
    }
    for (size_t i = 0; i < descriptor->merged_count; i++) {
        free((void *)descriptor->merged[i]->keys);
        free((void *)descriptor->merged[i]->items);
        free(descriptor->merged[i]);
    }
    free((void *)descriptor->files);
    free((void *)descriptor->merged);
}
