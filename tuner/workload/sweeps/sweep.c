// Sweep YAML: entries whose lists, ranges and shapes multiply out into problems.
#include "workload/sweeps/choices.h"
#include "workload/sweeps/sweep_entry.h"

#include <string.h>

enum { MOST_MEBIBYTES = 256 };

static const char *const top_keys[] = {"name",     "description", "anchors",
                                       "defaults", "problems",    NULL};

typedef struct {
    SweepEntry entry;
    bool expanding; // the first pass only checks and counts

    const char *origin;
    Problem problem;
    const Node *places[MAX_FIELDS]; // where each field's current value was written
    int next_field;
} Sweep;

static const Node *entry_innermost(const SweepEntry *entry) {
    return entry->layers[entry->layers[LAYER_SHAPE] ? LAYER_SHAPE : LAYER_ENTRY];
}

static bool check_keys(const SweepEntry *entry, const Op *op, int layer, Error *error) {
    static const char *const words[] = {"shapes", "op", "name", "count", "origin", NULL};
    const Node *map = entry->layers[layer];
    for (size_t i = 0; map && i < map->count; i++) {
        Suggestion suggestion = {.given = map->keys[i]->text};
        if (op_field(op, suggestion.given, NULL) >= 0 ||
            listed(suggestion.given, "op name count origin") ||
            (layer == LAYER_ENTRY && equal(suggestion.given, "shapes")))
            continue;
        for (int field = 0; field < op->field_count; field++)
            suggestion_offer(&suggestion, op->fields[field].name);
        suggestion_offer_all(&suggestion, words + (layer != LAYER_ENTRY));
        suggestion_refuse(&suggestion, "key", error);
        return fail_here(map->keys[i], error);
    }
    return true;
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
        return check_keys_of_any_entry(entry->layers[LAYER_ENTRY], LAYER_ENTRY, error) &&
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

static bool expand(Sweep *sweep, Error *error);

static bool take_value(void *context, const char *value, const Node *place, Error *error) {
    Sweep *sweep = context;
    int field = sweep->next_field - 1;
    sweep->places[field] = place;
    if (!problem_set_loosely(&sweep->problem, field, value, error))
        return fail_here(place, error);
    return expand(sweep, error);
}

// What the settings supply for a field. They may be meant for another operation, as layout=nhwc is.
static const Strings *find_setting(const Sweep *sweep, int field) {
    Problem trial = {.op = sweep->problem.op};
    const Strings *values =
        settings_for_field(sweep->entry.source->settings, trial.op->fields[field].name);
    Error ignored;
    return values && problem_set_loosely(&trial, field, values->items[0], &ignored) ? values : NULL;
}

// Multiplies out the fields from `next_field` on.
static bool expand(Sweep *sweep, Error *error) {
    const Op *op = sweep->problem.op;
    if (sweep->next_field == op->field_count)
        return add_problem(sweep, error);
    int field = sweep->next_field++;
    const Node *choices = entry_find(&sweep->entry, op->fields[field].name);
    const Strings *setting = choices ? NULL : find_setting(sweep, field);
    sweep->places[field] = NULL;
    bool ok = true;
    if (choices)
        ok = choices_visit(choices, take_value, sweep, error);
    else if (!setting)
        ok = expand(sweep, error);
    for (size_t i = 0; ok && setting && i < setting->count; i++)
        ok = take_value(sweep, setting->items[i], entry_innermost(&sweep->entry), error);
    sweep->next_field--;
    return ok;
}

static bool reserve(const SweepEntry *entry, int64_t problems, Error *error) {
    return source_reserve(entry->source, problems, error) ||
           fail_here(entry_innermost(entry), error);
}

static bool count_problems(const Sweep *sweep, Error *error) {
    const Op *op = sweep->problem.op;
    int64_t product = 1;
    for (int field = 0; field < op->field_count; field++) {
        const Node *choices = entry_find(&sweep->entry, op->fields[field].name);
        const Strings *setting = choices ? NULL : find_setting(sweep, field);
        int64_t count = setting ? (int64_t)setting->count : !choices;
        if (choices && !choices_count(choices, MOST_PROBLEMS, &count, error))
            return false;
        if (choices && op->fields[field].kind == FIELD_AXES &&
            !choices_check_axes(choices, op->fields[field].name, error))
            return false;
        product = capped_product(product, count);
    }
    return reserve(&sweep->entry, product, error);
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
    return choose_op(sweep, error) && check_keys(entry, sweep->problem.op, LAYER_ENTRY, error) &&
           check_keys(entry, sweep->problem.op, LAYER_SHAPE, error) &&
           (sweep->expanding ? expand(sweep, error) : count_problems(sweep, error));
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
    if (!node_expect(root, NODE_MAP, "a sweep, which has the key 'problems',", error) ||
        !node_check_keys(root, top_keys, error) ||
        !node_require(root, "problems", &problems, error) ||
        (name && !node_expect(name, NODE_SCALAR, "name", error)) ||
        (defaults && !node_expect(defaults, NODE_MAP, "defaults", error)) ||
        !check_keys_of_any_entry(defaults, LAYER_DEFAULTS, error))
        return false;
    if (count_entries(problems) > MOST_PROBLEMS)
        return fail_at(problems, error, "this expands to more than %d problems", MOST_PROBLEMS);
    if (name && name->text[0] && !source->importer)
        source->workload = name->text;
    Sweep sweep = {.entry = {source, .layers[LAYER_DEFAULTS] = defaults}};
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
    YamlTree tree = {0};
    bool ok = input_read_all(&source->input, MOST_MEBIBYTES, error) &&
              yaml_tree_parse(&tree, source->input.name, &source->input.text, error) &&
              lower_keys(&tree, error) && read_root(source, tree.root, error);
    yaml_tree_free(&tree);
    return ok;
}

static bool starts_as_a_sweep(const Input *input) {
    const char *key = input_first_content(input);
    key += strspn(key, "{ \t\r\n\"'");
    size_t length = strcspn(key, "\"' :");
    for (const char *const *top = top_keys; *top; top++)
        if (strlen(*top) == length && strncasecmp(key, *top, length) == 0)
            return key[length + strspn(key + length, "\"' ")] == ':';
    return false;
}

static bool recognises(const Source *source) {
    const Input *input = &source->input;
    return starts_as_a_sweep(input)
               ? input_has_key(input, "problems")
               : strstr(input->text.data, "\nproblems:") && input_has_key(input, "op");
}

// Text that is nothing else but looks like YAML is best explained as a sweep with a mistake in it.
static bool may_be_meant(const Source *source) {
    const Input *input = &source->input;
    static const char *const keys[] = {"problems", "problem", "op", "m", "model", "import", NULL};
    for (const char *const *key = keys; input->ended && *key; key++)
        if (input_has_key(input, *key))
            return true;
    return starts_as_a_sweep(input);
}

const Format sweep_format = {"sweep", false, recognises, read_sweep};
const Format doubtful_sweep_format = {"sweep", false, may_be_meant, read_sweep};
