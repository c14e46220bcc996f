// How a checkpoint stores each layer, from its quantization_config or hf_quant_config.json.
#ifndef GFXTUNE_WORKLOAD_QUANTIZED_SCHEME_H
#define GFXTUNE_WORKLOAD_QUANTIZED_SCHEME_H

#include "workload/problem_draft.h"

#include <jansson.h>

// What shares a scale, besides any block.
typedef enum { NO_SCALE, PER_TENSOR, PER_ROW } Scaling;

// One factor of a layer. Zeroed, it has the model's own type.
typedef struct {
    char type[8];
    Scaling scaling;
    int64_t block_rows, block_k; // a block_k of -1 is all of k
    bool zero_points;
} Storage;

typedef struct {
    Storage inputs, weights;
    char obstacle[96]; // why our fields cannot state it, or empty
} Scheme;

bool schemes_equal(const Scheme *one, const Scheme *other);
// One of the words of --quantization.
Scheme scheme_named(const char *name);
// Sets the types, scales and epilogue. `dtype` is the model's own type, and `k` the layer's.
void draft_scheme(ProblemDraft *draft, const Scheme *scheme, const char *dtype, int64_t k,
                  bool has_bias);

// `module` is a path such as layers.3.mlp.down_proj. Routers and the vocabulary are quantized
// `only_if_named`.
Scheme scheme_of_module(json_t *quantization, const char *module, bool only_if_named,
                        bool is_expert);
// "fp8", "NVFP4" and so on.
const char *quantization_method(const json_t *quantization);

#endif
