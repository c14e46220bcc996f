// Llama and its descendants: grouped-query or latent attention, then a gated MLP or experts.
// Projections are fused and split among ranks as in vLLM.
#include "base/number.h"
#include "workload/models/model.h"

#include <inttypes.h>

typedef struct {
    int64_t hidden, layers, heads;
} Decoder;

// With fewer heads than ranks, each rank holds a copy of one.
static int64_t kv_heads_per_rank(Model *model, const Decoder *decoder) {
    bool optional = model_has(model, TRAIT_KV_HEADS_OPTIONAL) ||
                    json_is_null(json_object_get(model->config, "num_key_value_heads"));
    int64_t heads =
        config_integer(model, "num_key_value_heads", 1, optional ? decoder->heads : REQUIRED);
    if (heads >= model->tp)
        return model_share(model, heads, "the number of KV heads");
    if (model->tp % heads != 0)
        model_fail(model, "tp %" PRId64 " is no multiple of the number of KV heads, %" PRId64,
                   model->tp, heads);
    return 1;
}

static void add_grouped_attention(Model *model, const Decoder *decoder, int64_t heads) {
    int64_t width = config_integer(model, "head_dim", 1, decoder->hidden / decoder->heads);
    bool bias = config_truth(model, "attention_bias", model_has(model, TRAIT_BIAS_EVERYWHERE));
    bool qkv_bias = model_has(model, TRAIT_QKV_BIAS) ? config_truth(model, "qkv_bias", true) : bias;
    int64_t fused = (heads + 2 * kv_heads_per_rank(model, decoder)) * width;
    model_add_linear(
        model, (Linear){"qkv", model->tokens, decoder->hidden, fused, decoder->layers, qkv_bias});
    model_add_attention(model, (Attention){"", heads, model->tokens, model->context, width, width,
                                           decoder->layers});
    model_add_linear(model,
                     (Linear){"attention-output", model->tokens, heads * width, decoder->hidden,
                              decoder->layers, bias && !model_has(model, TRAIT_NO_OUTPUT_BIAS)});
}

// Every rank projects down to the latents; the projections up are split by heads.
static void add_latent_attention(Model *model, const Decoder *decoder, int64_t heads) {
    bool stated = json_object_get(model->config, "q_lora_rank") != NULL; // null means none
    int64_t q_rank = config_integer(model, "q_lora_rank", 1, stated ? 0 : REQUIRED);
    int64_t kv_rank = config_integer(model, "kv_lora_rank", 1, REQUIRED);
    int64_t plain = config_integer(model, "qk_nope_head_dim", 1, REQUIRED);
    int64_t rotary = config_integer(model, "qk_rope_head_dim", 0, REQUIRED);
    int64_t value = config_integer(model, "v_head_dim", 1, REQUIRED);
    bool bias = config_truth(model, "attention_bias", false);
    int64_t tokens = model->tokens, hidden = decoder->hidden, layers = decoder->layers;
    model_add_linear(model, (Linear){q_rank ? "qkv-down" : "kv-down", tokens, hidden,
                                     q_rank + kv_rank + rotary, layers, bias});
    model_add_linear(model, (Linear){q_rank ? "q-up" : "q", tokens, q_rank ? q_rank : hidden,
                                     heads * (plain + rotary), layers});
    model_add_linear(model, (Linear){"kv-up", tokens, kv_rank, heads * (plain + value), layers});
    model_add_attention(
        model, (Attention){"", heads, tokens, model->context, plain + rotary, value, layers});
    model_add_linear(model,
                     (Linear){"attention-output", tokens, heads * value, hidden, layers, bias});
}

static bool lists_layer(const json_t *list, int64_t layer) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_number_value(json_array_get(list, i)) == (double)layer)
            return true;
    return false;
}

static int64_t count_expert_layers(Model *model, int64_t layers) {
    bool dense_first = model_has(model, TRAIT_DENSE_FIRST);
    int64_t first = dense_first ? config_integer(model, "first_k_dense_replace", 0, REQUIRED) : 0;
    int64_t step =
        config_integer(model, "decoder_sparse_step moe_layer_freq interleave_moe_layer_step", 1, 1);
    const json_t *never = config_find(model, "mlp_only_layers"),
                 *only = config_find(model, "moe_layers");
    int64_t count = 0;
    for (int64_t layer = first; layer < layers; layer++) {
        bool in_step = (dense_first ? layer : layer + 1) % step == 0;
        count += only ? lists_layer(only, layer) : in_step && !lists_layer(never, layer);
    }
    return count;
}

static void add_shared_experts(Model *model, const Decoder *decoder, int64_t width,
                               int64_t layers) {
    Mlp shared = {"shared-", model->tokens, decoder->hidden, 0, layers, .gated = true};
    if (model_has(model, TRAIT_INTERLEAVED))
        shared.width = width;
    if (model_has(model, TRAIT_DENSE_FIRST))
        shared.width = width * config_integer(model, "n_shared_experts", 0, 0);
    if (model_has(model, TRAIT_GATED_SHARED_EXPERT)) {
        shared.width = config_integer(model, "shared_expert_intermediate_size", 1, REQUIRED);
        model_add_linear(model,
                         (Linear){"shared-router", model->tokens, decoder->hidden, 1, layers});
    }
    if (shared.width)
        model_add_mlp(model, shared);
}

static void add_experts(Model *model, const Decoder *decoder, int64_t layers) {
    int64_t experts =
        config_integer(model, "num_experts num_local_experts n_routed_experts", 1, REQUIRED);
    int64_t chosen = config_integer(model, "num_experts_per_tok", 1, REQUIRED);
    int64_t width = config_integer(model,
                                   model_has(model, TRAIT_NARROW_EXPERTS) ? "moe_intermediate_size"
                                                                          : "intermediate_size",
                                   1, REQUIRED);
    if (chosen > experts)
        model_fail(model, "'num_experts_per_tok' is more than the number of experts");
    bool bias = model_has(model, TRAIT_BIAS_EVERYWHERE);
    int64_t routed = capped_product(model->tokens, chosen);
    model_add_linear(model,
                     (Linear){"router", model->tokens, decoder->hidden, experts, layers, bias});
    // With few tokens, some experts get none and do not run.
    model_add_mlp(model, (Mlp){"expert-", ceil_div(routed, experts), decoder->hidden, width,
                               layers * smaller(experts, routed), .gated = true, .bias = bias});
    add_shared_experts(model, decoder, width, layers);
}

void decoder_add_layers(Model *model) {
    const Decoder decoder = {config_integer(model, "hidden_size", 1, REQUIRED),
                             config_layers(model, "num_hidden_layers", REQUIRED),
                             config_integer(model, "num_attention_heads", 1, REQUIRED)};
    int64_t heads = model_share(model, decoder.heads, "the number of attention heads");
    if (model_has(model, TRAIT_LATENT_ATTENTION))
        add_latent_attention(model, &decoder, heads);
    else
        add_grouped_attention(model, &decoder, heads);

    int64_t sparse =
        model_has(model, TRAIT_EXPERTS) ? count_expert_layers(model, decoder.layers) : 0;
    int64_t dense = decoder.layers - sparse;
    const char *width =
        model_has(model, TRAIT_INTERLEAVED) ? "intermediate_size_mlp" : "intermediate_size";
    model_add_mlp(model, (Mlp){"", model->tokens, decoder.hidden,
                               config_integer(model, width, 1, dense ? REQUIRED : 1), dense,
                               .gated = true, .bias = config_truth(model, "mlp_bias", false)});
    if (sparse)
        add_experts(model, &decoder, sparse);
    if (config_integer(model, "num_nextn_predict_layers", 0, 0))
        source_remark(model->source, REMARK_LEFT_OUT, "the layers for speculative decoding");
    if (model_predicts_tokens(model))
        model_add_vocabulary(model, decoder.hidden, false);
}
