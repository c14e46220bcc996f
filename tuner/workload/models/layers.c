// From a description's layers to problems. Each is evaluated at every depth of the model, and the
// depths at which it comes out the same become one problem with a count.
#include "base/memory.h"
#include "base/number.h"
#include "workload/models/model.h"

#include <string.h>

enum { MOST_LAYERS = 10000 };

struct Layer {
    const Clause *clause;
    int64_t depth, count; // the first at which it is so, and at how many
    int64_t sizes[SIZE_COUNT];
    char fields[256];
};

static void evaluate_layer(Model *model, Layer *layer) {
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

static void count_layer(Model *model, const Clause *clause, int64_t depth) {
    Layer layer = {clause, depth, 1};
    evaluate_layer(model, &layer);
    for (size_t i = model->layer_count; i > 0 && model->layers[i - 1].clause == clause; i--) {
        Layer *other = &model->layers[i - 1];
        if (!memcmp(other->sizes, layer.sizes, sizeof layer.sizes) &&
            equal(other->fields, layer.fields)) {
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

// One problem of a layer: its forward pass or a gradient.
typedef struct {
    const char *suffix, *layout;
    int64_t m, n, k, count;
    bool is_forward;
} Product;

static void add_product(Model *model, const Layer *layer, Product product) {
    LayerKind kind = layer->clause->kind;
    char *name = formatted("%s%s", layer->clause->name->text, product.suffix);
    Record record;
    record_begin(&record, model->source, 0);
    record.name = name;
    record.count = product.count;
    ProblemDraft draft = draft_begin(&record, kind == CONVOLUTION ? "conv" : "gemm");
    draft_integer(&draft, kind == CONVOLUTION ? "n" : "m", product.m);
    draft_integer(&draft, kind == CONVOLUTION ? "k" : "n", product.n);
    draft_integer(&draft, kind == CONVOLUTION ? "c" : "k", product.k);
    draft_text(&draft, "layout", product.layout);
    draft_text(&draft, "dtype", model->dtype);
    if (layer->sizes[ATTR_BATCH] != 1)
        draft_integer(&draft, "batch", layer->sizes[ATTR_BATCH]);
    if (product.is_forward && layer->sizes[ATTR_BIAS])
        draft_text(&draft, "epilogue", "acc+bias");
    if (kind == CONVOLUTION && !product.is_forward)
        draft_text(&draft, "direction", "bwd_weight");
    draft_fields(&draft, kind == ROUTED ? "" : layer->fields);
    draft_add(&draft, "align out");
    if (record.verdict == RECORD_MALFORMED)
        model_fail(model, "%s: %s", name, record.cause.text);
    else if (!model->failed)
        model->failed = !record_end(&record, model->error);
    free(name);
}

// The gradient of a factor is stored as the factor is, so for a transposed B it is the transpose.
static void add_gradients(Model *model, const Layer *layer, Product forward) {
    static const char *const suffixes[ROUTED + 1][2] = {
        [LINEAR] = {".grad-input", ".grad-weight"},
        [SCORES] = {".grad-query", ".grad-key"},
        [WEIGHTED_VALUES] = {".grad-scores", ".grad-value"}};
    LayerKind kind = layer->clause->kind;
    const char *const *suffix = suffixes[suffixes[kind][0] ? kind : LINEAR];
    int64_t m = forward.m, n = forward.n, k = forward.k, count = forward.count;
    if (kind == CONVOLUTION) { // of the image, which needs no gradient
        add_product(model, layer, (Product){suffix[1], forward.layout, m, n, k, count});
    } else if (equal(forward.layout, "rcr")) {
        add_product(model, layer, (Product){suffix[0], "rrr", m, k, n, count});
        add_product(model, layer, (Product){suffix[1], "crr", n, k, m, count});
    } else {
        add_product(model, layer, (Product){suffix[0], "rcr", m, k, n, count});
        add_product(model, layer, (Product){suffix[1], "crr", k, n, m, count});
    }
}

static const char *layout_of(const Model *model, LayerKind kind) {
    if (kind == CONVOLUTION)
        return "nchw";
    // The vocabulary shares the embedding's table, which has a row for each word everywhere.
    bool may_choose = kind != VOCABULARY && kind != SCORES;
    return kind == WEIGHTED_VALUES || (may_choose && model->row_major_weights) ? "rrr" : "rcr";
}

static void add_layer(Model *model, const Layer *layer) {
    const int64_t *sizes = layer->sizes;
    LayerKind kind = layer->clause->kind;
    Product forward = {
        "",  layout_of(model, kind), sizes[ATTR_ROWS], sizes[ATTR_N], sizes[ATTR_K], layer->count,
        true};
    if (kind == ROUTED) {
        // With few tokens, some experts get none and do not run.
        int64_t pairs = capped_product(forward.m, sizes[ATTR_TOP_K]);
        forward.m = ceil_div(pairs, larger(1, sizes[ATTR_EXPERTS]));
        forward.count = capped_product(forward.count, smaller(sizes[ATTR_EXPERTS], pairs));
    }
    add_product(model, layer, forward);
    if (model->training)
        add_gradients(model, layer, forward);
}

static bool is_wanted(const Model *model, const Layer *layer) {
    LayerKind kind = layer->clause->kind;
    return model->attention || (kind != SCORES && kind != WEIGHTED_VALUES);
}

int64_t model_count_problems(const Model *model) {
    int64_t count = 0;
    for (size_t i = 0; i < model->layer_count; i++)
        count += is_wanted(model, &model->layers[i]);
    return model->training ? 3 * count : count;
}

void model_add_layers(Model *model) {
    for (size_t i = 0; i < model->layer_count && !model->failed; i++) {
        Layer *layer = &model->layers[i];
        model_choose_layer(model, layer->depth);
        evaluate_layer(model, layer);
        if (!model->failed && is_wanted(model, layer))
            add_layer(model, layer);
    }
}
