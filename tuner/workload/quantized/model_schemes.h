// A model's quantization: the checkpoint's own, or the scheme that --quantization names.
#ifndef GFXTUNE_WORKLOAD_QUANTIZED_MODEL_SCHEMES_H
#define GFXTUNE_WORKLOAD_QUANTIZED_MODEL_SCHEMES_H

#include "workload/models/model.h"

void model_read_quantization(Model *model);
// At the chosen layer.
Scheme model_find_scheme(Model *model, const Clause *clause);
void model_draft_scheme(const Model *model, const Layer *layer, ProblemDraft *draft);
// The share of the FLOPs that is in schemes which our fields can state.
void model_count_coverage(Model *model, const Layer *layer, const Product *product, Record *record);
void model_tell_coverage(Model *model);

#endif
