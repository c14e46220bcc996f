// ONNX's quantized layers.
#ifndef GFXTUNE_WORKLOAD_QUANTIZED_ONNX_TYPES_H
#define GFXTUNE_WORKLOAD_QUANTIZED_ONNX_TYPES_H

#include "workload/onnx/graph.h"

// Their inputs have further roles: the factors' scales s and S and zero points z and Z, the
// output's y and o, and g for an order of groups.
extern const LayerOperator quantized_operators[];

// Adds the fields for a layer's types and scales, if it is quantized. Returns whether d0 and d1
// scale the sums.
bool add_quantized_types(const Graph *graph, Record *record, Text *fields, bool *has_bias);
int type_of_output(const Graph *graph);
// Gives packed weights the shape that they stand for, which is [N, K]. False for any others.
bool unpack_weights(const Graph *graph, Value *weights);

#endif
