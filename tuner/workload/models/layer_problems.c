// From a model's distinct layers to problems: the forward products, and their gradients.
#include "base/number.h"
#include "workload/models/model.h"

#include <inttypes.h>

// One problem of a layer: its forward pass or a gradient.
typedef struct {
    const char *suffix, *layout;
    int64_t m, n, k, count;
    bool is_forward;
} Product;

// Gradients are computed in the model's own type.
static void draft_scheme(const Model *model, const Layer *layer, ProblemDraft *draft) {
    const Scheme *scheme = &layer->scheme;
    if (scheme->obstacle[0])
        record_decline(draft->record, "%s", scheme->obstacle);
    Text fields = {0};
    scheme_add_fields(scheme, type_name(model->dtype), layer->sizes[ATTR_K],
                      layer->sizes[ATTR_BIAS], &fields);
    draft_fields(draft, fields.data);
    text_free(&fields);
    int64_t block = scheme->weights.block_k;
    if (block > 0 && layer->sizes[ATTR_K] % block != 0 && model->variables[VAR_TP].integer > 1)
        record_assume(
            draft->record,
            "a ragged last block of scales in %s; servers refuse a tp that cuts a block, or pad it",
            layer->clause->name->text);
}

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
    if (product.is_forward)
        draft_scheme(model, layer, &draft);
    if (kind == CONVOLUTION && !product.is_forward)
        draft_text(&draft, "direction", "bwd_weight");
    draft_fields(&draft, layer->fields);
    draft_add(&draft, "align out");
    // The sizes are sound, but the scheme may not suit them, as 4 bits do not suit an odd k.
    if (record.verdict == RECORD_MALFORMED && layer->scheme.weights.type[0])
        record.verdict = RECORD_NOT_TUNABLE;
    double flops = (double)product.m * (double)product.n * (double)product.k *
                   (double)product.count * (double)layer->sizes[ATTR_BATCH];
    model->flops += flops;
    model->tunable_flops += record.verdict == RECORD_TUNABLE ? flops : 0;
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
        int64_t ranks = model->variables[VAR_EP].integer;
        if (sizes[ATTR_EXPERTS] % ranks != 0)
            model_fail(model, "ep %" PRId64 " does not divide the number of experts, %" PRId64,
                       ranks, sizes[ATTR_EXPERTS]);
        // With few tokens, some experts get none and do not run.
        int64_t pairs = capped_product(forward.m, sizes[ATTR_TOP_K]);
        forward.m = ceil_div(pairs, larger(1, sizes[ATTR_EXPERTS]));
        forward.count =
            capped_product(forward.count, ceil_div(smaller(sizes[ATTR_EXPERTS], pairs), ranks));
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
        model_evaluate_layer(model, layer);
        if (!model->failed && is_wanted(model, layer))
            add_layer(model, layer);
    }
}
