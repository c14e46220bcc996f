// A transformer: its Hugging Face config.json, the description of its architecture, and one way of
// running it. As with a record, the first error sticks and later steps do no harm.
#ifndef GFXTUNE_WORKLOAD_MODELS_MODEL_H
#define GFXTUNE_WORKLOAD_MODELS_MODEL_H

#include "workload/models/description.h"
#include "workload/models/quantization.h"
#include "workload/problem_draft.h"

#include <jansson.h>

typedef struct {
    const Clause *clause;
    int64_t depth, count; // the first at which it is so, and at how many
    int64_t sizes[SIZE_COUNT];
    char fields[256];
    Scheme scheme;
} Layer;

typedef struct {
    Source *source;
    json_t *outer, *config; // the whole file, and the part of it that is the language model's
    Description description;

    // The built-in variables, then each clause's value at the current layer.
    Number *variables;
    enum { UNKNOWN, EVALUATING, KNOWN } * states; // of each clause

    json_t *quantization;        // the checkpoint's, or NULL
    const char *chosen_scheme;   // in its place, or NULL
    double flops, tunable_flops; // of the problems so far

    const char *dtype;
    bool training, attention, row_major_weights;
    Layer *layers;
    size_t layer_count;

    bool failed;
    Error *error;
} Model;

void model_fail(Model *model, const char *format, ...) PRINTF_LIKE(2);

// identify.c: finds the language model's config and loads its description.
void model_identify(Model *model);

// evaluate.c: the description's expressions, over the config. They hold for the chosen layer.
void model_choose_layer(Model *model, int64_t layer);
int64_t model_value(Model *model, const Clause *clause);
int64_t model_attribute(Model *model, const Clause *clause, Attribute attribute, int64_t fallback);
// Appends a text, with each <name> replaced by its value.
void model_expand(Model *model, const Node *text, Text *out);
// The keys at the top of a config that the description reads.
void model_list_keys(const Model *model, Strings *keys);

// layers.c: the distinct layers, and the sizes of one at the chosen depth.
void model_find_layers(Model *model);
void model_evaluate_layer(Model *model, Layer *layer);

// problems.c: their problems, for the current tokens.
int64_t model_count_problems(const Model *model);
void model_add_layers(Model *model);

#endif
