// A transformer, described by its Hugging Face config.json, and one way of running it.
// As with a record, the first error sticks and later steps do no harm.
#ifndef GFXTUNE_WORKLOAD_MODELS_MODEL_H
#define GFXTUNE_WORKLOAD_MODELS_MODEL_H

#include "workload/draft.h"

#include <jansson.h>

typedef struct Model Model;

// Where decoders differ, beyond what their configs say.
enum {
    TRAIT_KV_HEADS_OPTIONAL = 1 << 0, // without the key, there is one for each query head
    TRAIT_QKV_BIAS = 1 << 1,          // unless qkv_bias says otherwise
    TRAIT_NO_OUTPUT_BIAS = 1 << 2,    // whatever attention_bias says
    TRAIT_BIAS_EVERYWHERE = 1 << 3,
    TRAIT_LATENT_ATTENTION = 1 << 4,
    TRAIT_EXPERTS = 1 << 5,
    TRAIT_GATED_SHARED_EXPERT = 1 << 6,
    TRAIT_DENSE_FIRST = 1 << 7, // DeepSeek's leading dense layers and shared experts
    TRAIT_INTERLEAVED = 1 << 8, // Llama 4's dense layers and shared expert
    TRAIT_GATED_BY_DEFAULT = 1 << 9,
    TRAIT_TAKES_IMAGES = 1 << 10,
    TRAIT_NARROW_EXPERTS = 1 << 11, // they have a width of their own
};

typedef struct {
    const char *model_types; // separated by spaces
    void (*add_layers)(Model *model);
    unsigned traits;
    const char *defaults; // of its config class, in JSON, for keys that published files leave out
} Architecture;

struct Model {
    Source *source;
    json_t *config;
    const Architecture *architecture;
    const char *class_name; // the first of "architectures", or NULL
    Strings keys_read;

    int64_t tokens, tp, context, images; // tokens and context are 0 where images decide them
    const char *dtype;
    bool training, attention, row_major_weights;

    bool counting; // only `problems` grows
    int64_t problems;
    bool failed;
    Error *error;
};

void model_fail(Model *model, const char *format, ...) PRINTF_LIKE(2);
bool model_has(const Model *model, unsigned trait);

// `keys` are one value's spellings, separated by spaces. A null is as good as absent.
json_t *config_find(Model *model, const char *keys);
// The fallback may be REQUIRED.
int64_t config_integer(Model *model, const char *keys, int64_t least, int64_t fallback);
bool config_truth(Model *model, const char *key, bool fallback);
int64_t config_layers(Model *model, const char *keys, int64_t fallback);

// One rank's share of something that tensor parallelism splits.
int64_t model_share(Model *model, int64_t whole, const char *what);

// A linear layer from `inputs` to `outputs` features, with its gradients when training.
typedef struct {
    const char *name;
    int64_t rows, inputs, outputs, count;
    bool bias;
} Linear;

void model_add_linear(Model *model, Linear layer);

// Queries times keys, and the scores times values; only on request.
typedef struct {
    const char *prefix;
    int64_t heads, queries, keys, key_width, value_width, count;
} Attention;

void model_add_attention(Model *model, Attention attention);

// The projections up, or gate and up together, and down.
typedef struct {
    const char *prefix;
    int64_t rows, hidden, width, count;
    bool gated, bias;
} Mlp;

void model_add_mlp(Model *model, Mlp mlp);
// Whether the model's class ends in a projection to the vocabulary. If not, the summary says so.
bool model_predicts_tokens(Model *model);
void model_add_vocabulary(Model *model, int64_t hidden, bool bias);
// Around the drafts of a layer of any other kind.
void model_begin_layer(Model *model, Record *record, const char *name, int64_t count);
void model_end_layer(Model *model, Record *record);

void decoder_add_layers(Model *model);
void gpt2_add_layers(Model *model);
void bert_add_layers(Model *model);
void vit_add_layers(Model *model);
void t5_add_layers(Model *model);

#endif
