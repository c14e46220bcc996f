// Finds a model's distinct layers. Each layer of the description is evaluated at every depth of the
// model, and the depths at which it comes out the same are counted together.
#include "base/memory.h"
#include "base/number.h"
#include "workload/models/model.h"

#include <string.h>

enum { MOST_LAYERS = 10000 };

void model_evaluate_layer(Model *model, Layer *layer) {
    const int64_t fallbacks[SIZE_COUNT] = {[ATTR_ROWS] = model->variables[VAR_TOKENS].integer,
                                           [ATTR_BATCH] = 1};
    for (Attribute size = 0; size < SIZE_COUNT; size++) {
        layer->sizes[size] = model_attribute(model, layer->clause, size, fallbacks[size]);
        if (layer->sizes[size] < 0 || layer->sizes[size] > MOST_WHOLE)
            model_fail(model, "%s: a size is negative or too large", layer->clause->name->text);
    }
    if (layer->sizes[ATTR_TOP_K] > layer->sizes[ATTR_EXPERTS])
        model_fail(model, "'num_experts_per_tok' is more than the number of experts");
    Text fields = {0};
    model_expand(model, layer->clause->nodes[ATTR_FIELDS], &fields);
    if (fields.length >= sizeof layer->fields)
        model_fail(model, "%s: its fields are too long", layer->clause->name->text);
    COPY_STRING(layer->fields, text_string(&fields));
    text_free(&fields);
}

// Modules that are fused into one product must be stored alike.
static Scheme find_scheme(Model *model, const Clause *clause) {
    bool is_usual = clause->kind == LINEAR || clause->kind == ROUTED;
    Scheme scheme = {0};
    if (model->chosen_scheme)
        return is_usual ? scheme_named(model->chosen_scheme) : scheme;
    if (!model->quantization || !(is_usual || clause->kind == PLAIN || clause->kind == VOCABULARY))
        return scheme;
    const Node *modules = clause->nodes[ATTR_MODULES] ? clause->nodes[ATTR_MODULES] : clause->name;
    for (size_t i = 0; i < node_length(modules); i++) {
        Text module = {0};
        model_expand(model, node_item(modules, i), &module);
        Scheme own = scheme_of_module(model->quantization, text_string(&module), !is_usual,
                                      clause->kind == ROUTED);
        text_free(&module);
        if (i > 0 && !schemes_equal(&own, &scheme))
            return (Scheme){.obstacle =
                                "projections that we fuse, but that are quantized differently"};
        scheme = own;
    }
    return scheme;
}

static void count_layer(Model *model, const Clause *clause, int64_t depth) {
    Layer layer = {clause, depth, 1, .scheme = find_scheme(model, clause)};
    model_evaluate_layer(model, &layer);
    for (size_t i = model->layer_count; i > 0 && model->layers[i - 1].clause == clause; i--) {
        Layer *other = &model->layers[i - 1];
        if (!memcmp(other->sizes, layer.sizes, sizeof layer.sizes) &&
            equal(other->fields, layer.fields) && schemes_equal(&other->scheme, &layer.scheme)) {
            other->count++;
            return;
        }
    }
    *APPEND(model->layers, model->layer_count) = layer;
}

static void walk_depths(Model *model, const Clause *clause) {
    model_choose_layer(model, 0);
    int64_t depths = model_attribute(
        model, clause, ATTR_REPEAT,
        model_value(model, description_find(&model->description, "num_hidden_layers")));
    if (depths > MOST_LAYERS)
        model_fail(model, "more than %d layers", MOST_LAYERS);
    for (int64_t depth = 0; depth < depths && !model->failed; depth++) {
        model_choose_layer(model, depth);
        if (!model_attribute(model, clause, ATTR_WHEN, true) || model->failed)
            continue;
        if (clause->section == LAYERS)
            count_layer(model, clause, depth);
        else if (clause->section == LEFT_OUT)
            source_remark(model->source, REMARK_LEFT_OUT, "%s", clause->name->text);
        else
            model_fail(model, "%s", clause->name->text);
    }
}

// Refusals first, as they explain the most, and the vocabulary last, whichever file names it.
static int turn_of(const Clause *clause) {
    return clause->section == REFUSE ? 0 : 1 + (clause->kind == VOCABULARY);
}

void model_find_layers(Model *model) {
    free(model->layers);
    model->layers = NULL;
    model->layer_count = 0;
    for (int turn = 0; turn < 3; turn++) {
        for (size_t i = 0; i < model->description.count; i++) {
            const Clause *clause = &model->description.clauses[i];
            if (clause->section >= LAYERS && turn_of(clause) == turn)
                walk_depths(model, clause);
        }
    }
}
