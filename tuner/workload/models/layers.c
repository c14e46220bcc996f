// A model's distinct layers, and their problems. Each layer of the description is evaluated at
// every depth of the model, and the depths at which it comes out the same are counted together.
#include "workload/experts/experts.h"
#include "workload/quantized/model_schemes.h"

enum { MOST_LAYERS = 10000 };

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
    for (int i = 0; i < 2; i++) {
        ScopedString fields = model_expand(model, layer->clause->nodes[ATTR_FIELDS + i]);
        if (strlen(fields) >= sizeof layer->fields[i])
            model_fail(model, "%s: its fields are too long", layer->clause->name->text);
        COPY_STRING(layer->fields[i], fields);
    }
}

static void count_layer(Model *model, const Clause *clause, int64_t depth) {
    Layer layer = {clause, depth, 1, .scheme = model_find_scheme(model, clause)};
    evaluate_layer(model, &layer);
    for (size_t i = model->layer_count; i > 0 && model->layers[i - 1].clause == clause; i--) {
        Layer *other = &model->layers[i - 1];
        if (!memcmp(other->sizes, layer.sizes, sizeof layer.sizes) &&
            !memcmp(other->fields, layer.fields, sizeof layer.fields) &&
            schemes_equal(&other->scheme, &layer.scheme)) {
            other->count++;
            return;
        }
    }
    *APPEND(model->layers, model->layer_count) = layer;
}

static void walk_depths(Model *model, const Clause *clause) {
    model_choose_layer(model, 0);
    int64_t depths = model_attribute(model, clause, ATTR_REPEAT, model_depth(model));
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
void model_find_layers(Model *model) {
    model->layer_count = 0;
    for (int turn = 0; turn < 3; turn++) {
        for (size_t i = 0; i < model->description.count; i++) {
            const Clause *clause = &model->description.clauses[i];
            int own_turn = clause->section == REFUSE ? 0 : 1 + (clause->kind == VOCABULARY);
            bool is_attention = clause->kind == SCORES || clause->kind == WEIGHTED_VALUES;
            if (clause->section >= LAYERS && own_turn == turn &&
                (!is_attention || option_is_true(&model->options, "attention")))
                walk_depths(model, clause);
        }
    }
}

static void add_product(Model *model, const Layer *layer, Product product) {
    bool convolves = layer->clause->kind == CONVOLUTION;
    if (layer->clause->kind == ROUTED)
        product = model_route(model, layer, product);
    Record record;
    record_begin(&record, model->source, 0);
    record.name = record_format(&record, "%s%s", layer->clause->name->text, product.suffix);
    record.count = product.count;
    const char *op = product.is_grouped ? "grouped_gemm" : "gemm";
    ProblemDraft draft = draft_begin(&record, convolves ? "conv" : op);
    draft_integer(&draft, convolves ? "n" : "m", product.m);
    draft_integer(&draft, convolves ? "k" : "n", product.n);
    draft_integer(&draft, convolves ? "c" : "k", product.k);
    draft_text(&draft, "layout", convolves ? "nchw" : product.layout);
    draft_text(&draft, "dtype", model->dtype);
    if (layer->sizes[ATTR_BATCH] != 1)
        draft_integer(&draft, "batch", layer->sizes[ATTR_BATCH]);
    if (product.is_forward) // gradients are computed in the model's own type
        model_draft_scheme(model, layer, &draft);
    else if (convolves)
        draft_text(&draft, "direction", "bwd_weight");
    if (product.is_grouped)
        model_draft_routing(model, layer, &draft);
    draft_fields(&draft, layer->fields[0]);
    draft_add(&draft, "align out");
    model_count_coverage(model, layer, &product, &record);
    if (record.verdict == RECORD_MALFORMED)
        model_fail(model, "%s: %s", record.name, record.cause.text);
    else if (!model->failed)
        model->failed = !record_end(&record, model->error);
}

static void add_layer(Model *model, const Layer *layer) {
    static const char *const suffixes[ROUTED + 1][2] = {
        [LINEAR] = {".grad-input", ".grad-weight"},
        [SCORES] = {".grad-query", ".grad-key"},
        [WEIGHTED_VALUES] = {".grad-scores", ".grad-value"}};
    LayerKind kind = layer->clause->kind;
    const char *const *suffix = suffixes[suffixes[kind][0] ? kind : LINEAR];
    const char *layout = option_text(&model->options, "layout");
    // The vocabulary shares the embedding's table, which has a row for each word everywhere.
    bool may_choose = layout && kind != VOCABULARY && kind != SCORES && kind != CONVOLUTION;
    bool by_rows = kind == WEIGHTED_VALUES || (may_choose && listed_loosely(layout, "rrr"));
    int64_t m = layer->sizes[ATTR_ROWS], n = layer->sizes[ATTR_N], k = layer->sizes[ATTR_K],
            count = layer->count;
    add_product(model, layer, (Product){"", by_rows ? "rrr" : "rcr", m, n, k, count, true});
    if (!option_is_true(&model->options, "training"))
        return;
    if (kind == CONVOLUTION) { // of the image, which needs no gradient
        add_product(model, layer, (Product){suffix[1], NULL, m, n, k, count});
        return;
    }
    // A factor's gradient is stored as the factor is, so for a transposed B it is the transpose.
    add_product(model, layer, (Product){suffix[0], by_rows ? "rcr" : "rrr", m, k, n, count});
    add_product(model, layer,
                (Product){suffix[1], "crr", by_rows ? k : n, by_rows ? n : k, m, count});
}

void model_add_layers(Model *model) {
    for (size_t i = 0; i < model->layer_count && !model->failed; i++) {
        model_choose_layer(model, model->layers[i].depth);
        evaluate_layer(model, &model->layers[i]);
        if (!model->failed)
            add_layer(model, &model->layers[i]);
    }
}
