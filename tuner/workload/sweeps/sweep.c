// Sweep YAML: entries whose lists, ranges and shapes multiply out into problems.
#include "workload/sweeps/sweep_entry.h"

enum { MOST_MEBIBYTES = 256 };

static const char *const top_keys[] = {"name",     "description", "anchors",
                                       "defaults", "problems",    NULL};

typedef struct {
    SweepEntry entry;
    bool expanding; // the first pass only checks and counts

    const char *origin;
    Problem problem;
    Choices *choices;               // of each field
    const Node *places[MAX_FIELDS]; // where each field's current value was written
} Sweep;

static const Node *entry_innermost(const SweepEntry *entry) {
    return entry->layers[entry->layers[LAYER_SHAPE] ? LAYER_SHAPE : LAYER_ENTRY];
}

static bool read_text(const SweepEntry *entry, const char *key, const char **text, Error *error) {
    const Node *node = entry_find(entry, key);
    *text = node && node->kind == NODE_SCALAR ? node->text : "";
    return !node || node_expect(node, NODE_SCALAR, key, error);
}

static bool choose_op(Sweep *sweep, Error *error) {
    const SweepEntry *entry = &sweep->entry;
    const Node *node = entry_find(entry, "op");
    const char *name = NULL;
    if (!read_text(entry, "op", &name, error))
        return false;
    name = node ? name : settings_word(entry->source->settings, "op");
    if (!name)
        return entry_check_keys(entry, LAYER_ENTRY, NULL, error) &&
               fail_at(entry_innermost(entry), error, "'op' is missing, as in 'op: gemm'");
    sweep->problem = (Problem){.op = op_find_loosely(name, error)};
    return sweep->problem.op || fail_here(node ? node : entry_innermost(entry), error);
}

static bool add_problem(const Sweep *sweep, Error *error) {
    const SweepEntry *entry = &sweep->entry;
    Problem problem = sweep->problem;
    if (!problem_finish(&problem, error)) {
        const Node *place = sweep->places[problem.refused_field];
        return fail_here(place ? place : entry_innermost(entry), error);
    }
    return source_add(entry->source, &problem, entry->name, sweep->origin, entry->count, error) ||
           fail_here(entry_innermost(entry), error);
}

// Multiplies out the fields from `field` on.
static bool expand(Sweep *sweep, int field, Error *error) {
    if (field == sweep->problem.op->field_count)
        return add_problem(sweep, error);
    const Choices *choices = &sweep->choices[field];
    sweep->places[field] = NULL;
    for (size_t i = 0; i < choices->values.count; i++) {
        sweep->places[field] = choices->places[i];
        if (!problem_set_loosely(&sweep->problem, field, choices->values.items[i], error))
            return fail_here(choices->places[i], error);
        if (!expand(sweep, field + 1, error))
            return false;
    }
    return choices->values.count || expand(sweep, field + 1, error);
}

static bool reserve(const SweepEntry *entry, int64_t problems, Error *error) {
    return source_reserve(entry->source, problems, error) ||
           fail_here(entry_innermost(entry), error);
}

static bool collect(const Sweep *sweep, int field, Error *error) {
    const Op *op = sweep->problem.op;
    const char *name = op->fields[field].name;
    const Node *node = entry_find(&sweep->entry, name);
    if (node)
        return choices_collect(&sweep->choices[field], node, error) &&
               (sweep->expanding || op->fields[field].kind != FIELD_AXES ||
                choices_check_axes(node, name, error));
    // A setting may be meant for another operation, as layout=nhwc is.
    const Strings *values = settings_for_field(sweep->entry.source->settings, name);
    bool suits = values && problem_set_loosely(&(Problem){op}, field, values->items[0], error);
    for (size_t i = 0; suits && i < values->count; i++)
        choices_add(&sweep->choices[field], values->items[i], entry_innermost(&sweep->entry));
    return true;
}

static bool read_problems(Sweep *sweep, Error *error) {
    const Op *op = sweep->problem.op;
    Choices choices[MAX_FIELDS] = {0};
    sweep->choices = choices;
    int64_t product = 1;
    bool ok = entry_check_keys(&sweep->entry, LAYER_ENTRY, op, error) &&
              entry_check_keys(&sweep->entry, LAYER_SHAPE, op, error);
    for (int field = 0; ok && field < op->field_count && product <= MOST_PROBLEMS; field++) {
        ok = collect(sweep, field, error);
        product = capped_product(product, larger(1, (int64_t)choices[field].values.count));
    }
    ok =
        ok && (sweep->expanding ? expand(sweep, 0, error) : reserve(&sweep->entry, product, error));
    for (int field = 0; field < op->field_count; field++)
        choices_free(&choices[field]);
    sweep->choices = NULL;
    return ok;
}

static bool read_combination(Sweep *sweep, Error *error) {
    SweepEntry *entry = &sweep->entry;
    const Node *count = entry_find(entry, "count");
    entry->count = 1;
    if (!read_text(entry, "name", &entry->name, error) ||
        !read_text(entry, "origin", &sweep->origin, error) ||
        (count && !node_integer(count, "count", 1, MOST_WHOLE, &entry->count, error)))
        return false;
    if (entry_find(entry, "model") || entry_find(entry, "import"))
        return (sweep->expanding || reserve(entry, 1, error)) &&
               entry_read_file(entry, sweep->expanding, error);
    return choose_op(sweep, error) && read_problems(sweep, error);
}

// Calls `read` for each mapping of a list. Lists may nest, so that aliased ones can be joined.
static bool read_each(Sweep *sweep, const Node *node, int layer, bool (*read)(Sweep *, Error *),
                      Error *error) {
    const char *what = layer == LAYER_SHAPE ? "a shape" : "a problem";
    if (node->kind != NODE_LIST) {
        sweep->entry.layers[layer] = node;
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
    const Node *shapes = node_get(sweep->entry.layers[LAYER_ENTRY], "shapes");
    sweep->entry.layers[LAYER_SHAPE] = NULL;
    return shapes ? read_each(sweep, shapes, LAYER_SHAPE, read_combination, error)
                  : read_combination(sweep, error);
}

// Aliases can make a few lines into endless entries. This stops counting past the limit.
static int64_t count_entries(const Node *node) {
    if (node->kind != NODE_LIST)
        return node_get(node, "shapes") ? count_entries(node_get(node, "shapes")) : 1;
    int64_t count = node->count == 0;
    for (size_t i = 0; i < node->count && count <= MOST_PROBLEMS; i++)
        count += count_entries(node->items[i]);
    return count;
}

static bool read_root(Source *source, const Node *root, Error *error) {
    const Node *name = node_get(root, "name"), *defaults = node_get(root, "defaults");
    const Node *problems = NULL;
    Sweep sweep = {.entry = {source, .layers[LAYER_DEFAULTS] = defaults}};
    if (!node_expect(root, NODE_MAP, "a sweep, which has the key 'problems',", error) ||
        !node_check_keys(root, top_keys, error) ||
        !node_require(root, "problems", &problems, error) ||
        (name && !node_expect(name, NODE_SCALAR, "name", error)) ||
        (defaults && !node_expect(defaults, NODE_MAP, "defaults", error)) ||
        !entry_check_keys(&sweep.entry, LAYER_DEFAULTS, NULL, error))
        return false;
    if (count_entries(problems) > MOST_PROBLEMS)
        return fail_at(problems, error, "this expands to more than %d problems", MOST_PROBLEMS);
    if (name && name->text[0] && !source->importer)
        source->workload = name->text;
    if (!read_each(&sweep, problems, LAYER_ENTRY, read_entry, error))
        return false;
    sweep.expanding = true;
    return read_each(&sweep, problems, LAYER_ENTRY, read_entry, error);
}

// Keys may be in any letter case, as in {M: 16, N: 4096}.
static bool lower_keys(const YamlTree *tree, Error *error) {
    for (size_t i = 0; i < tree->node_count; i++) {
        const Node *map = tree->nodes[i];
        for (size_t j = 0; map->kind == NODE_MAP && j < map->count; j++) {
            make_lower_case(map->keys[j]->text);
            for (size_t earlier = 0; earlier < j; earlier++)
                if (equal(map->keys[earlier]->text, map->keys[j]->text))
                    return fail_at(map->keys[j], error, "'%.200s' is given twice",
                                   map->keys[j]->text);
        }
    }
    return true;
}

static bool read_sweep(Source *source, Error *error) {
    ScopedYamlTree tree = {0};
    return input_read_all(&source->input, MOST_MEBIBYTES, error) &&
           yaml_tree_parse(&tree, source->input.name, &source->input.text, error) &&
           lower_keys(&tree, error) && read_root(source, tree.root, error);
}

static const char sweeps_start[] =
    AT_FIRST_CONTENT "[{\\s\"']*+(name|description|anchors|defaults|problems)[\"' ]*:";

static bool recognises(const Source *source) {
    const char *head = source->input.text.data;
    return matches(sweeps_start, head) ? matches(KEY("problems"), head)
                                       : matches("\nproblems:", head) && matches(KEY("op"), head);
}

// Text that is nothing else but looks like YAML is best explained as a sweep with a mistake in it.
static bool may_be_meant(const Source *source) {
    const char *head = source->input.text.data;
    return matches(sweeps_start, head) ||
           (source->input.ended && matches(KEY("problems?|op|m|model|import"), head));
}

const Format sweep_format = {"sweep", false, recognises, read_sweep};
const Format doubtful_sweep_format = {"sweep", false, may_be_meant, read_sweep};
