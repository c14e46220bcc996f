#include "base/yaml_tree.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/suggest.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { DEEPEST_NESTING = 64, MOST_KEYS = 1024 };

typedef struct {
    char *name;
    const Node *node;
} YamlAnchor;

// Built from events, not with libyaml's loader, so that deep nesting is refused as soon as it is
// met and an alias can only name a node that is complete.
typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    YamlTree *tree;
    const Text *content;
    YamlAnchor *anchors;
    size_t anchor_count;
    Error *error;
} Reader;

static bool is_indented_with_tab(const Text *content, size_t line) {
    const char *at = text_string(content);
    for (; line > 1 && *at; at++)
        line -= *at == '\n';
    return at[strspn(at, " ")] == '\t';
}

static bool fail_syntax(const Reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    Node place = {.file = reader->tree->file,
                  .line = parser->problem_mark.line + 1,
                  .column = parser->problem_mark.column + 1};
    // An encoding error has only a byte offset.
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++) {
        bool newline = reader->content->data[i] == '\n';
        place.line += newline;
        place.column = newline ? 1 : place.column + 1;
    }
    error_set(reader->error, EXIT_USAGE, "%s", parser->problem ? parser->problem : "bad YAML");
    if (parser->context)
        error_append(reader->error, " (%s at line %zu)", parser->context,
                     parser->context_mark.line + 1);
    if (parser->error == YAML_SCANNER_ERROR && is_indented_with_tab(reader->content, place.line))
        error_append(reader->error, "; YAML is indented with spaces, not tabs");
    return fail_here(&place, reader->error);
}

static bool next_event(Reader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader);
}

static Node *new_node(Reader *reader) {
    Node *node = allocate(1, sizeof *node);
    node->file = reader->tree->file;
    node->line = reader->event.start_mark.line + 1;
    node->column = reader->event.start_mark.column + 1;
    *APPEND(reader->tree->nodes, reader->tree->node_count) = node;
    return node;
}

static void add_child(Node *parent, const Node *key, const Node *value) {
    size_t key_count = parent->count;
    if (key)
        *APPEND(parent->keys, key_count) = key;
    *APPEND(parent->items, parent->count) = value;
    parent->height = (int)larger(parent->height, value->height + 1);
}

static bool merge_into(Node *map, const Node *sources, Error *error) {
    for (size_t i = 0; i < node_length(sources); i++) {
        const Node *source = node_item(sources, i);
        if (!node_expect(source, NODE_MAP, "what << merges", error))
            return false;
        for (size_t j = 0; j < source->count; j++)
            if (!node_get(map, source->keys[j]->text))
                add_child(map, source->keys[j], source->items[j]);
    }
    return true;
}

static bool read_node(Reader *reader, int depth, const Node **result);

static bool read_list(Reader *reader, int depth, Node *list) {
    list->kind = NODE_LIST;
    while (next_event(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const Node *item = NULL;
        if (!read_node(reader, depth + 1, &item))
            return false;
        add_child(list, NULL, item);
    }
    return false;
}

static bool read_map(Reader *reader, int depth, Node *map) {
    map->kind = NODE_MAP;
    const Node *merged = NULL;
    while (next_event(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return merge_into(map, merged, reader->error);
        const Node *key = NULL, *value = NULL;
        if (!read_node(reader, depth + 1, &key) ||
            !node_expect(key, NODE_SCALAR, "a key", reader->error) || !next_event(reader) ||
            !read_node(reader, depth + 1, &value))
            return false;
        bool merges = equal(key->text, "<<") && !key->quoted;
        if (merges ? merged != NULL : node_get(map, key->text) != NULL)
            return fail_at(key, reader->error, "'%.200s' is given twice", key->text);
        if (map->count >= MOST_KEYS)
            return fail_at(key, reader->error, "a mapping may have at most %d keys", MOST_KEYS);
        if (merges)
            merged = value;
        else
            add_child(map, key, value);
    }
    return false;
}

static bool read_scalar(const Reader *reader, Node *scalar) {
    scalar->text = duplicate((const char *)reader->event.data.scalar.value);
    scalar->quoted = reader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    scalar->single_line = reader->event.start_mark.line == reader->event.end_mark.line;
    if (strlen(scalar->text) != reader->event.data.scalar.length)
        return fail_at(scalar, reader->error, "text may not hold a NUL character");
    return true;
}

static bool read_alias(Reader *reader, const Node **result) {
    Suggestion suggestion = {.given = (const char *)reader->event.data.alias.anchor};
    for (size_t i = reader->anchor_count; i-- > 0;) {
        if (equal(reader->anchors[i].name, suggestion.given)) {
            *result = reader->anchors[i].node;
            return true;
        }
    }
    for (size_t i = 0; i < reader->anchor_count; i++)
        suggestion_offer(&suggestion, reader->anchors[i].name);
    suggestion_refuse(&suggestion, "anchor", reader->error);
    return fail_here(new_node(reader), reader->error);
}

static char *copy_anchor(const yaml_event_t *event) {
    const yaml_char_t *name = event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        name = event->data.sequence_start.anchor;
    else if (event->type == YAML_MAPPING_START_EVENT)
        name = event->data.mapping_start.anchor;
    return name ? duplicate((const char *)name) : NULL;
}

// Reads the node that starts with the current event.
static bool read_node(Reader *reader, int depth, const Node **result) {
    yaml_event_type_t type = reader->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, result);
    Node *node = new_node(reader);
    *result = node;
    char *anchor = copy_anchor(&reader->event);
    bool ok = true;
    if (type == YAML_SCALAR_EVENT)
        ok = read_scalar(reader, node);
    else if (depth < DEEPEST_NESTING)
        ok = type == YAML_SEQUENCE_START_EVENT ? read_list(reader, depth, node)
                                               : read_map(reader, depth, node);
    if (anchor)
        *APPEND(reader->anchors, reader->anchor_count) = (YamlAnchor){anchor, node};
    if (ok && depth + node->height >= DEEPEST_NESTING)
        return fail_at(node, reader->error, "nested more than %d deep", DEEPEST_NESTING);
    return ok;
}

static bool read_stream(Reader *reader) {
    while (next_event(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_STREAM_END_EVENT)
            return reader->tree->root ||
                   fail_at(new_node(reader), reader->error, "the file is empty");
        if (type != YAML_DOCUMENT_START_EVENT)
            continue;
        const Node *root = NULL;
        if (!next_event(reader) || !read_node(reader, 0, &root))
            return false;
        if (root->kind == NODE_SCALAR && !root->text[0])
            continue; // a stray ---
        if (reader->tree->root)
            return fail_at(root, reader->error, "a second YAML document; a file may hold only one");
        reader->tree->root = root;
    }
    return false;
}

bool yaml_tree_parse(YamlTree *tree, const char *file, const Text *content, Error *error) {
    *tree = (YamlTree){.file = duplicate(file)};
    Reader reader = {.tree = tree, .content = content, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        return fail(error, EXIT_MACHINE, "out of host memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text_string(content),
                                 content->length);
    bool ok = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    for (size_t i = 0; i < reader.anchor_count; i++)
        free(reader.anchors[i].name);
    free(reader.anchors);
    return ok;
}

void yaml_tree_free(YamlTree *tree) {
    for (size_t i = 0; i < tree->node_count; i++) {
        free(tree->nodes[i]->text);
        free((void *)tree->nodes[i]->keys);
        free((void *)tree->nodes[i]->items);
        free(tree->nodes[i]);
    }
    free((void *)tree->nodes);
    free(tree->file);
    *tree = (YamlTree){0};
}

const Node *node_get(const Node *map, const char *key) {
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
        if (equal(map->keys[i]->text, key))
            return map->items[i];
    return NULL;
}

size_t node_length(const Node *node) {
    if (!node)
        return 0;
    return node->kind == NODE_LIST ? node->count : 1;
}

const Node *node_item(const Node *node, size_t index) {
    return node->kind == NODE_LIST ? node->items[index] : node;
}

bool node_expect(const Node *node, NodeKind kind, const char *what, Error *error) {
    static const char *const kinds[] = {"a single value", "a list", "a mapping"};
    return node->kind == kind ||
           fail_at(node, error, "%s must be %s, not %s", what, kinds[kind], kinds[node->kind]);
}

bool node_require(const Node *map, const char *key, const Node **value, Error *error) {
    *value = node_get(map, key);
    return *value || fail_at(map, error, "'%s' is missing", key);
}

bool node_check_keys(const Node *map, const char *const *known, Error *error) {
    for (size_t i = 0; i < map->count; i++)
        if (choose_word(map->keys[i]->text, known, "key", error) < 0)
            return fail_here(map->keys[i], error);
    return true;
}

bool node_integer(const Node *node, const char *what, int64_t least, int64_t most, int64_t *value,
                  Error *error) {
    if (!node_expect(node, NODE_SCALAR, what, error))
        return false;
    if (parse_integer(node->text, least, most, value, error))
        return true;
    error_prefix(error, "%s", what);
    return fail_here(node, error);
}

void node_locate(const Node *node, Error *error) {
    error_prefix(error, "%s:%zu:%zu", node->file, node->line, node->column);
}
