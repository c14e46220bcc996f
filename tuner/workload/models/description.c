#include "workload/models/description.h"

#include "base/files.h"
#include "base/suggest.h"
#include "workload/workload_source.h"

static const char *const top_keys[] = {"keys",   "values",  "texts",    "layers", "left_out",
                                       "refuse", "extends", "harmless", NULL};
static const char *const attribute_names[ATTRIBUTE_COUNT + 1] = {
    "rows",    "n",    "k",     "batch",    "bias",    "experts", "top_k",  "when",   "repeat",
    "default", "null", "least", "contains", "length",  "value",   "ranks",  "choice", "from",
    "words",   "what", "text",  "kind",     "modules", "fields",  "grouped"};

// What each section's entries may have. The first is required, and a bare value stands for it.
static const char *const *const allowed[SECTION_COUNT] = {
    (const char *const[]){"default", "null", "least", "contains", "length", "from", "words", NULL},
    (const char *const[]){"value", "ranks", "what", NULL},
    (const char *const[]){"text", "choice", NULL},
    (const char *const[]){"n", "k", "rows", "batch", "bias", "experts", "top_k", "when", "repeat",
                          "kind", "modules", "fields", "grouped", NULL},
    (const char *const[]){"when", NULL},
    (const char *const[]){"when", NULL}};

Clause *description_find(const Description *description, Section section, const char *name) {
    for (size_t i = 0; i < description->count; i++) {
        Clause *other = &description->clauses[i];
        if ((section < LAYERS ? other->section < LAYERS : other->section == section) &&
            equal(other->name->text, name))
            return other;
    }
    return NULL;
}

static bool set_attribute(Clause *clause, const char *name, const Node *node, Error *error) {
    int attribute = choose_word(name, attribute_names, "key", error);
    bool has_items = attribute == ATTR_FROM || attribute == ATTR_MODULES ||
                     attribute == ATTR_TEXT || attribute == ATTR_WORDS;
    clause->nodes[attribute] = node;
    for (size_t i = 0; has_items && i < node->count; i++)
        if (!node_expect(node->items[i], NODE_SCALAR, name, error))
            return false;
    return (has_items && attribute != ATTR_WORDS && node->kind == NODE_LIST) ||
           node_expect(node, attribute == ATTR_WORDS ? NODE_MAP : NODE_SCALAR, name, error);
}

// An entry that an extended file has too keeps its place, and the attributes that are not restated.
static bool merge_section(Description *description, Section section, const Node *map,
                          Error *error) {
    bool ok = !map || node_expect(map, NODE_MAP, top_keys[section], error);
    for (size_t i = 0; ok && map && i < map->count; i++) {
        const Node *entry = map->items[i];
        Clause *clause = description_find(description, section, map->keys[i]->text);
        if (!clause || clause->section != section) {
            clause = clause ? clause : APPEND(description->clauses, description->count);
            *clause = (Clause){section, map->keys[i]};
        }
        ok = entry->kind == NODE_MAP ? node_check_keys(entry, allowed[section], error)
                                     : set_attribute(clause, allowed[section][0], entry, error);
        for (size_t j = 0; ok && entry->kind == NODE_MAP && j < entry->count; j++)
            ok = set_attribute(clause, entry->keys[j]->text, entry->items[j], error);
    }
    return ok;
}

// A file never extends itself, so a user's llama.yaml can extend ours. NULL if there is none.
static char *find_base(const Strings *folders, const Node *name) {
    for (size_t i = 0; name->kind == NODE_SCALAR && i < folders->count; i++) {
        ScopedString path = formatted("%s/%s.yaml", folders->items[i], name->text);
        if (file_exists(path) && !same_file(path, name->file))
            return duplicate(path);
    }
    return NULL;
}

static bool merge_file(Description *description, const Strings *folders, const char *path,
                       Error *error) {
    for (size_t i = 0; i < description->file_count; i++)
        if (same_file(description->files[i].file, path))
            return true;
    YamlTree *tree = APPEND(description->files, description->file_count);
    bool ok = input_read_yaml(tree, path, error) &&
              node_expect(tree->root, NODE_MAP, "an architecture", error) &&
              node_check_keys(tree->root, top_keys, error);
    const Node *root = tree->root, *bases = node_get(root, "extends"),
               *harmless = node_get(root, "harmless");
    for (size_t i = 0; ok && i < node_length(bases); i++) {
        const Node *name = node_item(bases, i);
        ScopedString base = find_base(folders, name);
        ok = base ? merge_file(description, folders, base, error)
                  : node_expect(name, NODE_SCALAR, "extends", error) &&
                        fail_at(name, error, "there is no %.200s.yaml to extend", name->text);
    }
    for (Section section = KEYS; ok && section < SECTION_COUNT; section++)
        ok = merge_section(description, section, node_get(root, top_keys[section]), error);
    for (size_t i = 0; ok && i < node_length(harmless); i++)
        if ((ok = node_expect(node_item(harmless, i), NODE_SCALAR, "harmless", error)))
            strings_add(&description->harmless, node_item(harmless, i)->text);
    return ok;
}

static bool compile_formula(Description *description, const Node *node, Formula *formula,
                            Error *error) {
    formula->expr = expr_parse(node->text, &description->scope, NULL, error);
    for (size_t i = 0; formula->expr && i < description->scope.count; i++) {
        const Symbol *symbol = description->scope.symbols[i];
        if (symbol->kind != SYMBOL_VARIABLE || !expr_uses(formula->expr, symbol))
            continue;
        if (symbol->value < BUILT_IN_VARS)
            description->uses[symbol->value] = true;
        else
            *APPEND(formula->uses, formula->use_count) = (size_t)symbol->value - BUILT_IN_VARS;
    }
    return formula->expr || fail_here(node, error);
}

static bool compile(Description *description, Clause *clause, Error *error) {
    static const char *const kinds[] = {"linear", "plain", "vocabulary", "scores",
                                        "values", "conv",  "experts",    NULL};
    const Node *kind = clause->nodes[ATTR_KIND];
    int chosen = kind ? choose_word(kind->text, kinds, "kind", error) : LINEAR;
    if (chosen < 0)
        return fail_here(kind, error);
    clause->kind = (LayerKind)chosen;
    description->routes |= chosen == ROUTED;
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        const Node *node = clause->nodes[i];
        if (!node && (equal(attribute_names[i], allowed[clause->section][0]) ||
                      (i == ATTR_K && clause->section == LAYERS) ||
                      ((i == ATTR_EXPERTS || i == ATTR_TOP_K) && chosen == ROUTED)))
            return fail_at(clause->name, error, "'%s' is missing", attribute_names[i]);
        if (node && i < FORMULA_COUNT &&
            !compile_formula(description, node, &clause->formulas[i], error))
            return false;
    }
    return true;
}

bool description_load(Description *description, const Strings *folders, const char *path,
                      Error *error) {
    static const char *const built_in[] = {"layer",  "tokens", "sampled", "context",
                                           "images", "tp",     "ep"};
    bool ok = merge_file(description, folders, path, error);
    Scope *scope = &description->scope;
    scope_add(scope, "false", SYMBOL_CONSTANT, 0, NULL);
    scope_add(scope, "true", SYMBOL_CONSTANT, 1, NULL);
    for (int i = 0; i < BUILT_IN_VARS; i++)
        scope_add(scope, built_in[i], SYMBOL_VARIABLE, i, NULL);
    for (size_t i = 0; ok && i < description->count; i++) {
        const Node *name = description->clauses[i].name;
        if (description->clauses[i].section >= TEXTS)
            continue;
        ok = !scope_find(scope, name->text) || fail_at(name, error, "'%s' is built in", name->text);
        scope_add(scope, name->text, SYMBOL_VARIABLE, BUILT_IN_VARS + (int64_t)i, NULL);
    }
    for (size_t i = 0; ok && i < description->count; i++)
        ok = compile(description, &description->clauses[i], error);
    const Clause *depth = description->depth =
        description_find(description, KEYS, "num_hidden_layers");
    return ok && ((depth && depth->section != TEXTS) ||
                  fail(error, EXIT_USAGE, "%s: it defines no num_hidden_layers", path));
}

void description_free(Description *description) {
    for (size_t i = 0; i < description->count; i++) {
        for (int j = 0; j < FORMULA_COUNT; j++) {
            expr_free(description->clauses[i].formulas[j].expr);
            free(description->clauses[i].formulas[j].uses);
        }
    }
    for (size_t i = 0; i < description->file_count; i++)
        yaml_tree_free(&description->files[i]);
    free(description->clauses);
    free(description->files);
    strings_free(&description->harmless);
    scope_free(&description->scope);
}
