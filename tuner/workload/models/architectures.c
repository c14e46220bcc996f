#include "workload/models/architectures.h"

#include "base/memory.h"

#include <string.h>

enum {
    QWEN2 = TRAIT_QKV_BIAS | TRAIT_NO_OUTPUT_BIAS,
    NARROW_EXPERTS = TRAIT_EXPERTS | TRAIT_NARROW_EXPERTS,
};

// tests/hardware/models.py compares each with what transformers builds.
static const Architecture architectures[] = {
    {"llama phi3 granite olmo olmo2 olmo3 cohere cohere2", decoder_add_layers,
     TRAIT_KV_HEADS_OPTIONAL},
    {"mistral ministral smollm3", decoder_add_layers},
    {"qwen2 qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text", decoder_add_layers, QWEN2},
    {"qwen3 qwen3_vl_text", decoder_add_layers, 0, "{\"head_dim\": 128}"},
    {"gemma gemma2", decoder_add_layers, 0, "{\"head_dim\": 256}"},
    {"gemma3_text", decoder_add_layers, 0,
     "{\"head_dim\": 256, \"num_attention_heads\": 8, \"num_key_value_heads\": 4, "
     "\"vocab_size\": 262208}"},
    {"mixtral", decoder_add_layers, TRAIT_EXPERTS},
    {"olmoe", decoder_add_layers, TRAIT_EXPERTS | TRAIT_KV_HEADS_OPTIONAL},
    {"gpt_oss", decoder_add_layers, TRAIT_EXPERTS | TRAIT_BIAS_EVERYWHERE, "{\"head_dim\": 64}"},
    {"llama4_text", decoder_add_layers, TRAIT_EXPERTS | TRAIT_INTERLEAVED, "{\"head_dim\": 128}"},
    {"qwen2_moe", decoder_add_layers, QWEN2 | NARROW_EXPERTS | TRAIT_GATED_SHARED_EXPERT},
    {"qwen3_moe qwen3_vl_moe_text", decoder_add_layers, NARROW_EXPERTS},
    {"glm4_moe", decoder_add_layers, NARROW_EXPERTS | TRAIT_DENSE_FIRST | TRAIT_NO_OUTPUT_BIAS},
    {"deepseek_v2 deepseek_v3 kimi_k2", decoder_add_layers,
     NARROW_EXPERTS | TRAIT_DENSE_FIRST | TRAIT_LATENT_ATTENTION},
    {"gpt2", gpt2_add_layers},
    {"bert roberta xlm_roberta", bert_add_layers},
    {"vit", vit_add_layers, TRAIT_TAKES_IMAGES},
    {"t5", t5_add_layers},
    {"mt5", t5_add_layers, TRAIT_GATED_BY_DEFAULT},
};

static const Architecture *find_type(const char *model_type) {
    char *text_only = formatted("%s_text", model_type);
    const Architecture *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(architectures); i++)
        if (listed_loosely(model_type, architectures[i].model_types) ||
            listed_loosely(text_only, architectures[i].model_types))
            found = &architectures[i];
    free(text_only);
    return found;
}

// Qwen3MoeForCausalLM is a qwen3_moe.
static const Architecture *find_class(const char *class_name) {
    static const char *const tasks[] = {"For",     "WithLMHead",  "LMHead",
                                        "Encoder", "DoubleHeads", "Model"};
    char stem[64];
    COPY_STRING(stem, class_name);
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        char *task = strstr(stem, tasks[i]);
        if (task)
            *task = '\0';
    }
    return find_type(stem);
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

static void refuse_unknown(Model *model, const char *name) {
    Text known = {0};
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        text_printf(&known, " %s", architectures[i].model_types);
    char class_name[96] = "";
    if (model->class_name && name != model->class_name)
        snprintf(class_name, sizeof class_name, " (%.80s)", model->class_name);
    model_fail(model,
               "unknown architecture '%.200s'%s; if it has the layers of one that we know, say "
               "which with --set model_type=NAME (one of%s)",
               name, class_name, known.data);
    text_free(&known);
}

static void enter_text_config(Model *model, const char **type) {
    json_t *nested = config_find(model, "text_config llm_config language_config");
    if (config_find(model, "vision_config audio_config") || nested)
        source_remark(model->source, REMARK_LEFT_OUT, "all but the language model");
    if (!json_is_object(nested))
        return;
    model->config = nested;
    const char *nested_type = json_string_value(config_find(model, "model_type"));
    *type = nested_type ? nested_type : *type;
    model->class_name = json_string_value(json_array_get(config_find(model, "architectures"), 0));
}

void model_identify(Model *model) {
    const char *type = json_string_value(config_find(model, "model_type"));
    const char *chosen = settings_word(model->source->settings, "model_type");
    model->class_name = json_string_value(json_array_get(config_find(model, "architectures"), 0));
    enter_text_config(model, &type);
    if (!chosen && !type && !model->class_name && (type = type_by_keys(model->config)))
        source_remark(model->source, REMARK_ASSUMED,
                      "model_type %s: the file names none, and has just its keys", type);
    type = chosen ? chosen : type;
    if (!type && !model->class_name) {
        model_fail(model, "it names no architecture; add one, as in --set model_type=llama");
        return;
    }
    model->architecture = type ? find_type(type) : find_class(model->class_name);
    if (!model->architecture)
        refuse_unknown(model, type ? type : model->class_name);
    else if (!chosen && model->class_name && !find_class(model->class_name))
        refuse_unknown(model, model->class_name);
    else if (model->architecture->defaults)
        json_object_update_missing_new(model->config,
                                       json_loads(model->architecture->defaults, 0, NULL));
}
