// A transformer: its Hugging Face config.json, the description of its architecture, and one way of
// running it. As with a record, the first error sticks and later steps do no harm.
#ifndef GFXTUNE_WORKLOAD_MODELS_MODEL_H
#define GFXTUNE_WORKLOAD_MODELS_MODEL_H

#include "workload/models/description.h"
#include "workload/quantized/scheme.h"

typedef struct {
    const Clause *clause;
    int64_t depth, count; // the first at which it is so, and at how many
    int64_t sizes[SIZE_COUNT];
    char fields[2][256]; // its `fields`, and its `grouped`
    Scheme scheme;
} Layer;

// One problem of a layer: its forward pass or a gradient.
typedef struct {
    const char *suffix, *layout;
    int64_t m, n, k, count;
    bool is_forward, is_grouped;
} Product;

typedef struct {
    Source *source;
    json_t *outer, *config; // the whole file, and the part of it that is the language model's
    Description description;

    // The built-in variables, then each clause's value at the current layer.
    Number *variables;
    enum { UNKNOWN, EVALUATING, KNOWN } * states; // of each clause

    json_t *quantization;     // the checkpoint's, or NULL
    double flops, lost_flops; // of the products so far, and of those that are not tunable

    ModelOptions options;
    const char *dtype;
    Layer *layers;
    size_t layer_count;

    bool failed;
    Error *error;
} Model;

void model_fail(Model *model, const char *format, ...) PRINTF_LIKE(2);

// config.c: JSON with whatever else Python writes. NULL on failure.
json_t *read_python_json(Input *input, Error *error);

// identify.c: finds the language model's config and loads its description.
void model_identify(Model *model);

// apply_architecture.c: the description's expressions over the config, at the chosen layer.
void model_choose_layer(Model *model, int64_t layer);
int64_t model_depth(Model *model);
int64_t model_attribute(Model *model, const Clause *clause, Attribute attribute, int64_t fallback);
// The text with each <name> replaced by its value. The caller frees it.
char *model_expand(Model *model, const Node *text);
// The keys at the top of a config that the description reads.
void model_list_keys(const Model *model, Strings *keys);

// layers.c: the distinct layers, and their problems for the current tokens.
void model_find_layers(Model *model);
void model_add_layers(Model *model);

#endif
