// GPT-2, BERT, ViT and T5: plain multi-head attention, and an MLP that is seldom gated.
#include "base/number.h"
#include "workload/models/model.h"

// Layers that are all alike, over `sequences` of equal length.
typedef struct {
    const char *prefix;
    int64_t layers, hidden, heads, head_width, mlp_width;
    int64_t rows, keys, sequences;
    bool qkv_bias, bias, gated;
} Stack;

static void add_stack(Model *model, const Stack *stack) {
    int64_t heads = model_share(model, stack->heads, "the number of attention heads");
    int64_t inner = heads * stack->head_width;
    char name[64];
    snprintf(name, sizeof name, "%sqkv", stack->prefix);
    model_add_linear(model, (Linear){name, stack->rows, stack->hidden, 3 * inner, stack->layers,
                                     stack->qkv_bias});
    model_add_attention(model, (Attention){stack->prefix, capped_product(heads, stack->sequences),
                                           ceil_div(stack->rows, stack->sequences), stack->keys,
                                           stack->head_width, stack->head_width, stack->layers});
    snprintf(name, sizeof name, "%sattention-output", stack->prefix);
    model_add_linear(model,
                     (Linear){name, stack->rows, inner, stack->hidden, stack->layers, stack->bias});
    model_add_mlp(model, (Mlp){stack->prefix, stack->rows, stack->hidden, stack->mlp_width,
                               stack->layers, stack->gated, stack->bias});
}

static Stack read_stack(Model *model, const char *layers, const char *hidden, const char *heads) {
    Stack stack = {"",
                   config_layers(model, layers, REQUIRED),
                   config_integer(model, hidden, 1, REQUIRED),
                   config_integer(model, heads, 1, REQUIRED),
                   .rows = model->tokens,
                   .keys = model->context,
                   .sequences = 1,
                   .qkv_bias = true,
                   .bias = true};
    stack.head_width = stack.hidden / stack.heads;
    if (config_truth(model, "add_cross_attention", false))
        model_fail(model, "'add_cross_attention' makes an architecture that we do not know");
    return stack;
}

void gpt2_add_layers(Model *model) {
    Stack stack = read_stack(model, "n_layer num_hidden_layers", "n_embd hidden_size",
                             "n_head num_attention_heads");
    stack.mlp_width = config_integer(model, "n_inner", 1, 4 * stack.hidden);
    add_stack(model, &stack);
    if (model_predicts_tokens(model))
        model_add_vocabulary(model, stack.hidden, false);
}

static Stack read_encoder(Model *model) {
    Stack stack = read_stack(model, "num_hidden_layers", "hidden_size", "num_attention_heads");
    stack.mlp_width = config_integer(model, "intermediate_size", 1, REQUIRED);
    return stack;
}

void bert_add_layers(Model *model) {
    Stack stack = read_encoder(model);
    add_stack(model, &stack);
    if (model_predicts_tokens(model)) {
        model_add_linear(model,
                         (Linear){"head", model->tokens, stack.hidden, stack.hidden, 1, true});
        model_add_vocabulary(model, stack.hidden, true);
    }
}

static void add_patch_embedding(Model *model, const Stack *stack, int64_t image, int64_t patch) {
    Record record;
    model_begin_layer(model, &record, "patches", 1);
    Draft draft = draft_begin(&record, "conv");
    draft_integer(&draft, "n", stack->sequences);
    draft_integer(&draft, "c", config_integer(model, "num_channels", 1, 3));
    draft_integer(&draft, "k", stack->hidden);
    draft_sliding(&draft, &(Sliding){2, {image, image}, {patch, patch}, {patch, patch}, {1, 1}});
    draft_text(&draft, "layout", "nchw");
    draft_text(&draft, "dtype", model->dtype);
    Draft gradient = draft;
    draft_text(&draft, "epilogue", "acc+bias");
    draft_add(&draft, "align out");
    if (model->training) {
        record.name = "patches.grad-weight";
        draft_text(&gradient, "direction", "bwd_weight");
        draft_add(&gradient, "align out");
    }
    model_end_layer(model, &record);
}

void vit_add_layers(Model *model) {
    Stack stack = read_encoder(model);
    int64_t image = config_integer(model, "image_size", 1, REQUIRED);
    int64_t patch = config_integer(model, "patch_size", 1, REQUIRED);
    stack.keys = (image / patch) * (image / patch) + 1; // and the class token
    stack.rows = model->tokens ? model->tokens : capped_product(model->images, stack.keys);
    stack.sequences = ceil_div(stack.rows, stack.keys);
    stack.qkv_bias = config_truth(model, "qkv_bias", true);
    add_patch_embedding(model, &stack, image, patch);
    add_stack(model, &stack);
    int64_t labels = config_integer(model, "num_labels", 0,
                                    (int64_t)json_object_size(config_find(model, "id2label")));
    if (labels)
        model_add_linear(model,
                         (Linear){"classifier", stack.sequences, stack.hidden, labels, 1, true});
    else
        source_remark(model->source, REMARK_LEFT_OUT, "the pooler and task head, if there are any");
}

static void add_cross_attention(Model *model, const Stack *stack) {
    int64_t heads = model_share(model, stack->heads, "the number of attention heads");
    int64_t inner = heads * stack->head_width, layers = stack->layers;
    model_add_linear(model, (Linear){"cross-q", stack->rows, stack->hidden, inner, layers});
    model_add_linear(model, (Linear){"cross-kv", stack->keys, stack->hidden, 2 * inner, layers});
    model_add_attention(model, (Attention){"cross-", heads, stack->rows, stack->keys,
                                           stack->head_width, stack->head_width, layers});
    model_add_linear(model,
                     (Linear){"cross-attention-output", stack->rows, inner, stack->hidden, layers});
}

// The encoder sees `context` tokens and the decoder `tokens`.
void t5_add_layers(Model *model) {
    Stack stack = read_stack(model, "num_layers", "d_model", "num_heads");
    const char *mlp = json_string_value(config_find(model, "feed_forward_proj"));
    stack.gated = mlp ? starts_with(mlp, "gated") : model_has(model, TRAIT_GATED_BY_DEFAULT);
    stack.head_width = config_integer(model, "d_kv", 1, REQUIRED);
    stack.mlp_width = config_integer(model, "d_ff", 1, REQUIRED);
    stack.qkv_bias = stack.bias = false;
    stack.prefix = "encoder-";
    stack.rows = model->context;
    add_stack(model, &stack);
    if (model->class_name && ends_with(model->class_name, "EncoderModel"))
        return;
    stack.prefix = "decoder-";
    stack.rows = model->tokens;
    stack.layers = config_layers(model, "num_decoder_layers", stack.layers);
    add_stack(model, &stack);
    add_cross_attention(model, &stack);
    if (model_predicts_tokens(model))
        model_add_vocabulary(model, stack.hidden, false);
}
