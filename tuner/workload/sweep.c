// Sweep YAML: entries whose lists, ranges and shapes multiply out into problems.
#include "base/suggest.h"
#include "workload/choices.h"
#include "workload/source.h"

static const int64_t largest_count = INT64_C(1) << 40;

// Where a key is looked for, in order.
enum { LAYER_SHAPE, LAYER_ENTRY, LAYER_DEFAULTS, LAYER_COUNT };

typedef struct {
    const Source *source;
    const char *workload;
    bool expanding; // the first pass only checks and counts
    int64_t total;

    const Node *layers[LAYER_COUNT];
    const char *name;
    int64_t count;
    Problem problem;
    const Node *origins[MAX_FIELDS]; // where each field's current value was written
    int next_field;
} Sweep;

static const Node *find_key(const Sweep *sweep, const char *key) {
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (node_get(sweep->layers[layer], key))
            return node_get(sweep->layers[layer], key);
    return NULL;
}

static const Node *innermost(const Sweep *sweep) {
    return sweep->layers[LAYER_SHAPE] ? sweep->layers[LAYER_SHAPE] : sweep->layers[LAYER_ENTRY];
}

// Without `op`, the fields of every operation are valid.
static bool check_key(const Node *key, const Op *op, int layer, Error *error) {
    static const char *const everywhere[] = {"op", "name", "count", NULL};
    if (op && op_field(op, key->text, NULL) >= 0)
        return true;
    Suggestion suggestion = {.given = key->text};
    for (size_t i = 0; op_at(i); i++)
        for (int field = 0; (!op || op == op_at(i)) && field < op_at(i)->field_count; field++)
            suggestion_offer(&suggestion, op_at(i)->fields[field].name);
    suggestion_offer_all(&suggestion, everywhere);
    if (layer == LAYER_ENTRY)
        suggestion_offer(&suggestion, "shapes");
    if (equal(suggestion.nearest, key->text))
        return true;
    suggestion_refuse(&suggestion, "key", error);
    return fail_here(key, error);
}

static bool check_keys(const Node *map, const Op *op, int layer, Error *error) {
    for (size_t i = 0; map && i < map->count; i++)
        if (!check_key(map->keys[i], op, layer, error))
            return false;
    return true;
}

static bool choose_op(Sweep *sweep, Error *error) {
    const Node *node = find_key(sweep, "op");
    if (node && !node_expect(node, NODE_SCALAR, "op", error))
        return false;
    const char *name = node ? node->text : source_setting(sweep->source, "op");
    if (!name)
        return check_keys(sweep->layers[LAYER_ENTRY], NULL, LAYER_ENTRY, error) &&
               fail_at(innermost(sweep), error, "'op' is missing, as in 'op: gemm'");
    sweep->problem = (Problem){.op = op_find(name, error)};
    return sweep->problem.op || fail_here(node ? node : innermost(sweep), error);
}

static bool add_problem(const Sweep *sweep, Error *error) {
    Problem problem = sweep->problem;
    if (!problem_finish(&problem, error)) {
        const Node *origin = sweep->origins[problem.refused_field];
        return fail_here(origin ? origin : innermost(sweep), error);
    }
    workloads_add(sweep->source->workloads, &problem, sweep->workload, sweep->name, "",
                  sweep->count);
    return true;
}

static bool expand(Sweep *sweep, Error *error);

static bool take_value(void *context, const char *value, const Node *origin, Error *error) {
    Sweep *sweep = context;
    int field = sweep->next_field - 1;
    sweep->origins[field] = origin;
    if (!problem_set(&sweep->problem, field, value, error))
        return fail_here(origin, error);
    return expand(sweep, error);
}

// Multiplies out the fields from `next_field` on.
static bool expand(Sweep *sweep, Error *error) {
    const Op *op = sweep->problem.op;
    if (sweep->next_field == op->field_count)
        return add_problem(sweep, error);
    int field = sweep->next_field++;
    const Node *choices = find_key(sweep, op->fields[field].name);
    const char *setting = source_setting(sweep->source, op->fields[field].name);
    sweep->origins[field] = NULL;
    bool ok = false;
    if (choices)
        ok = choices_visit(choices, take_value, sweep, error);
    else if (setting)
        ok = take_value(sweep, setting, innermost(sweep), error);
    else
        ok = expand(sweep, error);
    sweep->next_field--;
    return ok;
}

static bool count_problems(Sweep *sweep, Error *error) {
    const Op *op = sweep->problem.op;
    int64_t product = 1;
    for (int field = 0; field < op->field_count; field++) {
        const Node *choices = find_key(sweep, op->fields[field].name);
        int64_t count = choices ? 0 : 1;
        if (choices && !choices_count(choices, MOST_PROBLEMS, &count, error))
            return false;
        product *= count;
        if (sweep->total + product > MOST_PROBLEMS)
            return fail_at(innermost(sweep), error, "the sweep has more than %d problems",
                           MOST_PROBLEMS);
    }
    sweep->total += product;
    return true;
}

static bool read_combination(Sweep *sweep, Error *error) {
    const Node *name = find_key(sweep, "name"), *count = find_key(sweep, "count");
    sweep->count = 1;
    if (!choose_op(sweep, error) ||
        !check_keys(sweep->layers[LAYER_ENTRY], sweep->problem.op, LAYER_ENTRY, error) ||
        !check_keys(sweep->layers[LAYER_SHAPE], sweep->problem.op, LAYER_SHAPE, error) ||
        (name && !node_expect(name, NODE_SCALAR, "name", error)) ||
        (count && !node_integer(count, "count", 1, largest_count, &sweep->count, error)))
        return false;
    sweep->name = name ? name->text : "";
    return sweep->expanding ? expand(sweep, error) : count_problems(sweep, error);
}

// Calls `read` for each mapping of a list. Lists may nest, so that aliased ones can be joined.
static bool read_each(Sweep *sweep, const Node *node, int layer, bool (*read)(Sweep *, Error *),
                      Error *error) {
    const char *what = layer == LAYER_SHAPE ? "a shape" : "a problem";
    if (node->kind != NODE_LIST) {
        sweep->layers[layer] = node;
        return node_expect(node, NODE_MAP, what, error) && read(sweep, error);
    }
    if (node->count == 0)
        return fail_at(node, error, "the list is empty; it needs %s", what);
    for (size_t i = 0; i < node->count; i++)
        if (!read_each(sweep, node->items[i], layer, read, error))
            return false;
    return true;
}

static bool read_entry(Sweep *sweep, Error *error) {
    const Node *shapes = node_get(sweep->layers[LAYER_ENTRY], "shapes");
    sweep->layers[LAYER_SHAPE] = NULL;
    return shapes ? read_each(sweep, shapes, LAYER_SHAPE, read_combination, error)
                  : read_combination(sweep, error);
}

static bool read_root(const Source *source, const Node *root, Error *error) {
    static const char *const keys[] = {"name",     "description", "anchors",
                                       "defaults", "problems",    NULL};
    const Node *name = node_get(root, "name"), *defaults = node_get(root, "defaults");
    const Node *problems = NULL;
    if (!node_expect(root, NODE_MAP, "a sweep, which has the key 'problems',", error) ||
        !node_check_keys(root, keys, error) || !node_require(root, "problems", &problems, error) ||
        (name && !node_expect(name, NODE_SCALAR, "name", error)) ||
        (defaults && !node_expect(defaults, NODE_MAP, "defaults", error)) ||
        !check_keys(defaults, NULL, LAYER_DEFAULTS, error))
        return false;
    Sweep sweep = {.source = source,
                   .workload = name && name->text[0] ? name->text : source->name,
                   .layers[LAYER_DEFAULTS] = defaults};
    if (!read_each(&sweep, problems, LAYER_ENTRY, read_entry, error))
        return false;
    sweep.expanding = true;
    return read_each(&sweep, problems, LAYER_ENTRY, read_entry, error);
}

bool sweep_read(const Source *source, const Text *content, Error *error) {
    YamlTree tree;
    bool ok =
        yaml_tree_parse(&tree, source->path, content, error) && read_root(source, tree.root, error);
    yaml_tree_free(&tree);
    return ok;
}
