// Finds a checkpoint's quantization, and gives each layer of the model its scheme.
#include "workload/quantized/model_schemes.h"

#include "base/files.h"

#include <math.h>

// ModelOpt may leave its quantization out of the config, in a file beside it. NULL without one.
static json_t *read_file_beside(Model *model) {
    const char *config = model->source->path;
    if (!config || !equal(file_name(config), "config.json"))
        return NULL;
    ScopedString path = path_beside(config, "hf_quant_config.json");
    if (!file_exists(path))
        return NULL;
    Input input;
    json_auto_t *json =
        input_open(&input, path, model->error) ? read_python_json(&input, model->error) : NULL;
    input_close(&input);
    model->failed = !json;
    json_t *inner = json_object_get(json, "quantization");
    if (!json_is_object(inner ? inner : json))
        model_fail(model, "hf_quant_config.json must hold a mapping");
    return json_incref(inner ? inner : json);
}

void model_read_quantization(Model *model) {
    if (option_text(&model->options, "quantization"))
        return;
    json_t *found = NULL;
    for (int i = 0; i < 4 && !json_is_object(found); i++)
        found = json_object_get(i < 2 ? model->outer : model->config,
                                i % 2 ? "compression_config" : "quantization_config");
    found = json_is_object(found) ? json_incref(found) : read_file_beside(model);
    if (found && option_text(&model->options, "dtype")) {
        source_remark(model->source, REMARK_IGNORED,
                      "the checkpoint's quantization (%.40s), since dtype asks for plain layers",
                      quantization_method(found));
        json_decref(found);
        return;
    }
    // DeepSeek-V4 says outside it that its experts have 4 bits.
    json_object_set(found, "expert_dtype", json_object_get(model->config, "expert_dtype"));
    model->quantization = found;
}

// Modules that are fused into one product must be stored alike.
Scheme model_find_scheme(Model *model, const Clause *clause) {
    bool is_usual = clause->kind == LINEAR || clause->kind == ROUTED;
    const char *chosen = option_text(&model->options, "quantization");
    Scheme scheme = {0};
    if (chosen)
        return is_usual ? scheme_named(chosen) : scheme;
    if (!model->quantization || !(is_usual || clause->kind == PLAIN || clause->kind == VOCABULARY))
        return scheme;
    const Node *modules = clause->nodes[ATTR_MODULES] ? clause->nodes[ATTR_MODULES] : clause->name;
    for (size_t i = 0; i < node_length(modules); i++) {
        ScopedString module = model_expand(model, node_item(modules, i));
        Scheme own =
            scheme_of_module(model->quantization, module, !is_usual, clause->kind == ROUTED);
        if (i > 0 && !schemes_equal(&own, &scheme))
            return (Scheme){.obstacle =
                                "projections that we fuse, but that are quantized differently"};
        scheme = own;
    }
    return scheme;
}

void model_draft_scheme(const Model *model, const Layer *layer, ProblemDraft *draft) {
    int64_t k = layer->sizes[ATTR_K], block = layer->scheme.weights.block_k;
    draft_scheme(draft, &layer->scheme, type_name(model->dtype), k, layer->sizes[ATTR_BIAS]);
    if (block > 0 && k % block != 0 && model->variables[VAR_TP].integer > 1)
        record_assume(
            draft->record,
            "a ragged last block of scales in %s; servers refuse a tp that cuts a block, or pad it",
            layer->clause->name->text);
}

void model_count_coverage(Model *model, const Layer *layer, const Product *product,
                          Record *record) {
    // The sizes are sound, but the scheme may not suit them, as 4 bits do not suit an odd k.
    if (record->verdict == RECORD_MALFORMED && layer->scheme.weights.type[0])
        record->verdict = RECORD_NOT_TUNABLE;
    double flops = (double)product->m * (double)product->n * (double)product->k *
                   (double)product->count * (double)layer->sizes[ATTR_BATCH];
    if (product->is_grouped)
        flops *= (double)layer->sizes[ATTR_TOP_K] / (double)model->variables[VAR_EP].integer;
    model->flops += flops;
    model->lost_flops += record->verdict == RECORD_TUNABLE ? 0 : flops;
}

void model_tell_coverage(Model *model) {
    double share = floor(1000 - 1000 * model->lost_flops / fmax(1, model->flops)) / 10;
    bool applies = false;
    for (size_t i = 0; i < model->layer_count; i++)
        applies |= !schemes_equal(&model->layers[i].scheme, &(Scheme){0});
    if (model->quantization && !applies)
        source_remark(model->source, REMARK_IGNORED,
                      "the checkpoint's quantization (%.40s), which names none of the layers",
                      quantization_method(model->quantization));
    else if (model->quantization)
        source_remark(model->source, REMARK_ASSUMED,
                      "the checkpoint's quantization (%.40s); the problems cover %g%% of the FLOPs",
                      quantization_method(model->quantization), share);
    else if (share < 100)
        source_remark(model->source, REMARK_NOT_TUNABLE, "the problems cover %g%% of the FLOPs",
                      share);
}
