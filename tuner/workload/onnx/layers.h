// What the readers of ONNX's convolutions, pooling and products share.
#ifndef GFXTUNE_WORKLOAD_ONNX_LAYERS_H
#define GFXTUNE_WORKLOAD_ONNX_LAYERS_H

#include "workload/onnx/graph.h"

// The current node's input in a role of layers.c's table, or NULL.
const Value *operand(const Graph *graph, char role);
// The fields for the node's types, scales and epilogue. The caller frees them.
char *arithmetic_fields(const Graph *graph, Record *record, bool has_bias);

// Each adds its problem, and finds its output even if that problem cannot be tuned.
typedef bool LayerReader(const Graph *graph, Record *record, Value *output);
LayerReader read_convolution, read_pooling, read_gemm, read_matmul, read_attention;

#endif
