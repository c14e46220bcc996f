// The operators whose outputs' shapes are short formulas. architectures/onnx/operators.yaml has
// them, and explains how they are written.
#include "base/files.h"
#include "workload/onnx/graph.h"

#include <ctype.h>
#include <math.h>

static bool check_rule(const Node *rule, Error *error) {
    static const char *const keys[] = {"operators", "outputs", "when", "defaults", NULL};
    const Node *required = NULL;
    bool ok = node_expect(rule, NODE_MAP, "a rule", error) && node_check_keys(rule, keys, error) &&
              node_require(rule, "operators", &required, error) &&
              node_require(rule, "outputs", &required, error);
    for (size_t i = 0; ok && i < rule->count; i++) {
        const char *key = rule->keys[i]->text;
        ok = node_expect(rule->items[i], equal(key, "defaults") ? NODE_MAP : NODE_SCALAR, key,
                         error);
        for (size_t j = 0; ok && j < rule->items[i]->count; j++)
            ok = node_expect(rule->items[i]->items[j], NODE_SCALAR, "a default", error);
    }
    return ok;
}

bool graph_load_formulas(Graph *graph, Error *error) {
    ScopedStrings folders = architecture_folders(graph->source->settings);
    bool ok = true;
    for (size_t i = 0; ok && i < folders.count; i++) {
        ScopedString path = formatted("%s/onnx/operators.yaml", folders.items[i]);
        if (i + 1 < folders.count && !file_exists(path))
            continue;
        YamlTree *file = APPEND(graph->formulas, graph->formula_files);
        ok = input_read_yaml(file, path, error);
        for (size_t j = 0; ok && j < node_length(file->root); j++)
            ok = check_rule(node_item(file->root, j), error);
    }
    return ok;
}

bool evaluate_size(const char *text, NameValue *value_of, const void *context, int64_t *size,
                   Error *error) {
    Scope scope = {0};
    Number values[64] = {0};
    bool ok = true;
    for (const char *at = text; ok && *at;) {
        char name[64] = "";
        int length = 1;
        sscanf(at, "%63[A-Za-z0-9_]%n", name, &length);
        at += length;
        if (!isalpha((unsigned char)name[0]) || *at == '(' || scope_find(&scope, name))
            continue;
        ok =
            scope.count < COUNT_OF(values) && value_of(context, name, &values[scope.count].integer);
        scope_add(&scope, name, SYMBOL_VARIABLE, (int64_t)scope.count, NULL);
    }
    Expr *expr = ok ? expr_parse(text, &scope, NULL, error) : NULL;
    ok = expr && expr_integer(expr, values, size, error);
    expr_free(expr);
    scope_free(&scope);
    return ok;
}

// A rule at the current node.
typedef struct {
    const Graph *graph;
    const Node *defaults; // may be NULL
} Application;

static NameValue name_value;

static bool evaluate(const Application *rule, const char *text, int64_t *value) {
    Error error = {0};
    bool ok = evaluate_size(text, name_value, rule, value, &error);
    if (error.status)
        source_remark(rule->graph->source, REMARK_IGNORED, "'%.60s' in a rule for %.40s: %.90s",
                      text, rule->graph->node->op_type, error.text);
    return ok;
}

static bool name_value(const void *context, const char *name, int64_t *value) {
    const Application *rule = context;
    const Graph *graph = rule->graph;
    const char *tail = strrchr(name, '_');
    if (matches("^[a-h]([0-7]|_(\\d|last|rank|type))$", name)) {
        size_t index = (size_t)(name[0] - 'a');
        const Value *of = input(graph, index);
        bool is_element = tail && isdigit((unsigned char)tail[1]);
        if (is_element)
            *value = (int64_t)fmin(fmax(of->elements[tail[1] - '0'], -0x1p53), 0x1p53);
        else if (!tail || equal(tail, "_last"))
            *value = of->dims[tail ? larger(0, of->rank - 1) : name[1] - '0'];
        else
            *value = equal(tail, "_rank") ? of->rank : of->type;
        return !has_input(graph, index) || (is_element ? of->has_elements : of->known);
    }
    const Node *fallback = attribute(graph, name) ? NULL : node_get(rule->defaults, name);
    if (fallback)
        return evaluate(&(Application){graph}, fallback->text, value);
    // pads_1 is an item of a list, and reduction_none tests a text.
    ScopedString stem = formatted("%.*s", tail ? (int)(tail - name) : 0, name);
    const Onnx__AttributeProto *list = attribute(graph, stem);
    size_t index = tail ? (size_t)(tail[1] - '0') : SIZE_MAX;
    *value =
        list && index < list->n_ints
            ? list->ints[index]
            : integer_attribute(graph, name, tail && has_text_attribute(graph, stem, tail + 1));
    return true;
}

static bool add_word(const Application *rule, char *word, Value *output) {
    const Graph *graph = rule->graph;
    int64_t bounds[2] = {0};
    if (matches("^=[a-h\\d]$", word)) {
        size_t index = (size_t)(word[1] - 'a');
        // Only a zero point may be absent, and then it is unsigned.
        int own = has_input(graph, index) ? input(graph, index)->type : UINT8;
        output->type = isdigit((unsigned char)word[1]) ? word[1] - '0' : own;
        return true;
    }
    if (!matches("^[a-h]\\[[^:]*:[^:]*]$", word))
        return evaluate(rule, word, bounds) && value_add_axis(output, bounds[0]);
    const Value *of = input(graph, (size_t)(*word - 'a'));
    bool ok = of->known;
    bounds[1] = of->rank;
    word += strlen("a[");
    for (int i = 0; i < 2; i++) {
        const char *bound = strsep(&word, ":]");
        ok &= !*bound || evaluate(rule, bound, &bounds[i]);
        bounds[i] = larger(0, bounds[i] + (bounds[i] < 0 ? of->rank : 0));
    }
    for (int64_t i = bounds[0]; ok && i < bounds[1]; i++)
        ok = i < of->rank && value_add_axis(output, of->dims[i]);
    return ok;
}

static Value output_of(const Application *rule, char *words) {
    const Graph *graph = rule->graph;
    // Some operators name their output's type.
    int64_t stated = integer_attribute(graph, node_is(graph, "BitCast") ? "to" : "dtype",
                                       integer_attribute(graph, "output_dtype", 0));
    Value output = {.known = true, .type = input(graph, 0)->type};
    for (char *word; (word = strsep(&words, " "));)
        output.known &= !*word || add_word(rule, word, &output);
    output.type = stated ? (int)clamp(stated, 0, INT32_MAX) : output.type;
    output.dequantizer = node_is(graph, "DequantizeLinear") ? graph->node : NULL;
    return output;
}

bool infer_by_formula(Graph *graph, Value *output) {
    for (const YamlTree *file = graph->formulas; file < graph->formulas + graph->formula_files;
         file++) {
        for (size_t i = 0; i < node_length(file->root); i++) {
            const Node *rule = node_item(file->root, i), *when = node_get(rule, "when");
            Application here = {graph, node_get(rule, "defaults")};
            int64_t holds = true;
            if (!node_is(graph, node_get(rule, "operators")->text) ||
                (when && !evaluate(&here, when->text, &holds)) || !holds)
                continue;
            ScopedString outputs = duplicate(node_get(rule, "outputs")->text);
            char *rest = outputs;
            Value first = output_of(&here, strsep(&rest, ";"));
            for (size_t j = 1; rest && j < graph->node->n_output; j++) {
                Value other = output_of(&here, strsep(&rest, ";"));
                graph_define(graph, graph->node->output[j], &other);
            }
            *output = first.known ? first : *output;
            return first.known;
        }
    }
    return false;
}
