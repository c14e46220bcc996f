// Finds the language model in a config, and the description of its architecture.
#include "base/files.h"
#include "workload/models/model.h"

static const char *type_of(const json_t *config) {
    return json_string_value(json_object_get(config, "model_type"));
}

static const char *class_of(const json_t *config) {
    return json_string_value(json_array_get(json_object_get(config, "architectures"), 0));
}

// gemma3_text is a gemma3, and Qwen3MoeForCausalLM a qwen3_moe. Letter case, hyphens and
// underscores do not matter. NULL if none of the paths is that architecture's.
static const char *find_path(const Strings *paths, const char *name, bool is_class,
                             const char *draft) {
    ScopedString stem = duplicate(name);
    pattern_replace(is_class ? "(?-i)(For|(With)?LMHead|Encoder|DoubleHeads|Model|Text).*"
                             : "_text$",
                    stem, "");
    ScopedString wanted = formatted("%s%s.yaml", stem, draft);
    for (size_t i = 0; i < paths->count; i++) {
        const char *file = file_name(paths->items[i]);
        if (loose_hash(file, strlen(file)) == loose_hash(wanted, strlen(wanted)))
            return paths->items[i];
    }
    return NULL;
}

// The first BERT and ViT configs name no architecture. One is theirs if it has their own key and no
// key that they lack.
static const char *type_by_keys(json_t *config) {
    static const char common[] =
        "hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
        "hidden_dropout_prob attention_probs_dropout_prob initializer_range layer_norm_eps "
        "num_labels torch_dtype dtype";
    bool is_bert = json_object_get(config, "type_vocab_size"),
         is_vit = json_object_get(config, "patch_size");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(config, key, value) {
        is_bert &= listed(key, common) || starts_with(key, "pooler_") ||
                   listed(key, "vocab_size type_vocab_size max_position_embeddings directionality");
        is_vit &= listed(key, common) || listed(key, "image_size patch_size num_channels qkv_bias");
    }
    if (is_bert)
        return "bert";
    return is_vit ? "vit" : NULL;
}

static void refuse_unknown(Model *model, const Strings *paths, const char *name,
                           const char *draft) {
    ScopedText known = {0}, class_name = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *file = file_name(paths->items[i]);
        text_printf(&known, " %.*s", (int)(strlen(file) - strlen(".yaml")), file);
    }
    if (class_of(model->config) && name != class_of(model->config))
        text_printf(&class_name, " (%.80s)", class_of(model->config));
    model_fail(model,
               "unknown architecture '%.200s%s'%s; describe it in a folder given with "
               "--architectures, or if it has the layers of one that we know, say which with "
               "--set model_type=NAME (one of%s)",
               name, draft, text_string(&class_name), text_string(&known));
}

static void enter_language_model(Model *model) {
    static const char *const nests[] = {"text_config", "llm_config", "language_config"};
    // The speculators library nests a draft's layer, and leaves the draft's own keys outside.
    json_auto_t *layer = json_incref(json_object_get(model->outer, "transformer_layer_config"));
    json_object_del(layer, "architectures");
    json_object_update(model->outer, layer);
    for (size_t i = COUNT_OF(nests); i-- > 0;)
        if (json_is_object(json_object_get(model->outer, nests[i])))
            model->config = json_object_get(model->outer, nests[i]);
    if (model->config != model->outer ||
        json_is_object(json_object_get(model->outer, "vision_config")) ||
        json_is_object(json_object_get(model->outer, "audio_config")))
        source_remark(model->source, REMARK_LEFT_OUT, "all but the language model");
}

// An EAGLE draft has the model_type of the layer that it borrows, but other projections.
static const char *draft_suffix(const json_t *config) {
    const char *class_name = class_of(config) ? class_of(config) : "";
    if (strstr(class_name, "Eagle3") || json_is_number(json_object_get(config, "draft_vocab_size")))
        return "_eagle3";
    return strstr(class_name, "Eagle") ? "_eagle" : "";
}

void model_identify(Model *model) {
    enter_language_model(model);
    const char *chosen = settings_word(model->source->settings, "model_type");
    const char *type = type_of(type_of(model->config) ? model->config : model->outer);
    const char *class_name = class_of(model->config);
    if (!chosen && !type && !class_name && (type = type_by_keys(model->config)))
        source_remark(model->source, REMARK_ASSUMED,
                      "model_type %s: the file names none, and has just its keys", type);
    type = chosen ? chosen : type;
    if (!type && !class_name) {
        model_fail(model, "it names no architecture; add one, as in --set model_type=llama");
        return;
    }
    const char *draft =
        chosen || (type && strstr(type, "_eagle")) ? "" : draft_suffix(model->config);
    ScopedStrings folders = architecture_folders(model->source->settings), paths = {0};
    for (size_t i = 0; i < folders.count; i++)
        list_folder(folders.items[i], ".yaml", &paths, model->error);
    const char *path = find_path(&paths, type ? type : class_name, !type, draft);
    // A class of its own means code of its own, whatever model_type the config has borrowed.
    bool checks_class = class_name && !chosen && !*draft_suffix(model->config);
    if (!path || (checks_class && !find_path(&paths, class_name, true, "")))
        refuse_unknown(model, &paths, type && !path ? type : class_name, draft);
    else
        model->failed = !description_load(&model->description, &folders, path, model->error);
}
