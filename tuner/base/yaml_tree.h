// A YAML file as a tree whose nodes know their line and column. Aliases are shared nodes, merge
// keys (<<) are already applied, and no mapping has a key twice.
#ifndef GFXTUNE_BASE_YAML_TREE_H
#define GFXTUNE_BASE_YAML_TREE_H

#include "base/text.h"

#include <stdint.h>

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node {
    NodeKind kind;
    const char *file;
    size_t line, column;
    char *text; // a scalar's
    bool quoted, single_line;
    size_t count;
    const struct Node **keys; // a map's, all scalars
    const struct Node **items;
    int height;
} Node;

typedef struct {
    const Node *root;
    char *file;
    Node **nodes;
    size_t node_count;
} YamlTree;

// Free the tree whether or not this succeeds.
bool yaml_tree_parse(YamlTree *tree, const char *file, const Text *content, Error *error);
void yaml_tree_free(YamlTree *tree);
#define ScopedYamlTree __attribute__((cleanup(yaml_tree_free))) YamlTree

// NULL when the key, or the map itself, is absent.
const Node *node_get(const Node *map, const char *key);
// A lone value reads as a list of one, and an absent one as an empty list.
size_t node_length(const Node *node);
const Node *node_item(const Node *node, size_t index);

bool node_expect(const Node *node, NodeKind kind, const char *what, Error *error);
bool node_require(const Node *map, const char *key, const Node **value, Error *error);
// `known` ends with NULL.
bool node_check_keys(const Node *map, const char *const *known, Error *error);
bool node_integer(const Node *node, const char *what, int64_t least, int64_t most, int64_t *value,
                  Error *error);

// Puts "file:line:column" in front of the error.
void node_locate(const Node *node, Error *error);
#define fail_here(node, error) (node_locate(node, error), false)
#define fail_at(node, error, ...)                                                                  \
    (error_set(error, EXIT_USAGE, __VA_ARGS__), fail_here(node, error))

#endif
