// An ONNX graph while shapes are propagated through it, one node after another.
#ifndef GFXTUNE_WORKLOAD_ONNX_GRAPH_H
#define GFXTUNE_WORKLOAD_ONNX_GRAPH_H

#include "workload/problem_draft.h"

#include <onnx/onnx.pb-c.h>

enum { MOST_RANK = 8, MOST_ELEMENTS = 32 };
// ONNX's numbers for types.
enum { FLOAT = 1, UINT8, INT8, INT32 = 6, INT64, BOOL = 9, FLOAT16, DOUBLE, BFLOAT16 = 16, FLOAT8 };

// A tensor's type and shape. Graphs compute their shapes, so a small one has its elements too.
typedef struct {
    bool known, has_elements;
    int type, rank; // the type is ONNX's number
    int64_t dims[MOST_RANK];
    double elements[MOST_ELEMENTS];
    const char *lost_at;                // the operator at which a shape that is not known was lost
    const Onnx__TensorProto *constant;  // the tensor that it is, or NULL
    const Onnx__NodeProto *dequantizer; // the DequantizeLinear that made it, or NULL
    // A sequence is held as the tensor that was cut, with its parts' sizes in `elements`. `parts`
    // is 0 for a tensor, and negative if the parts lose the axis.
    int cut_axis, parts;
} Value;

// Integers from an attribute or from a small tensor.
typedef struct {
    int count;
    int64_t at[MOST_ELEMENTS];
    bool marked[MOST_RANK]; // if they are axes, those that are among them
} Integers;

typedef struct {
    Source *source;
    void *values; // by name
    const ModelOptions *options;
    YamlTree *formulas; // for each folder of architectures, its onnx/operators.yaml
    size_t formula_files;
    const Onnx__NodeProto *node;
} Graph;

// Never NULL: a name that is absent has a value that is not known.
const Value *graph_find(const Graph *graph, const char *name);
void graph_define(Graph *graph, const char *name, const Value *value);
void graph_clear(Graph *graph);

Value value_of_tensor(const Onnx__TensorProto *tensor);
int64_t value_size(const Value *value);
// Of the axes from `first` up to `end`.
int64_t value_span(const Value *value, int first, int end);
// False when there would be too many, or the size is impossible.
bool value_add_axis(Value *value, int64_t size);
// The same type and shape, without elements.
Value value_like(const Value *value);
// NumPy's rule, applied to the first `rank` axes of `other`.
bool value_broadcast(Value *value, const Value *other, int rank);
// Counts a negative axis from the end. False when it is out of range.
bool resolve_axis(int64_t *axis, int rank);

// These are about the current node.
bool node_is(const Graph *graph, const char *op_types);
bool has_input(const Graph *graph, size_t index);
const Value *input(const Graph *graph, size_t index);
const Onnx__AttributeProto *attribute(const Graph *graph, const char *name);
int64_t integer_attribute(const Graph *graph, const char *name, int64_t fallback);
// The decimal that was meant, not all the digits of the nearest float.
double shortest_decimal(float number);
double real_attribute(const Graph *graph, const char *name, double fallback);
bool has_text_attribute(const Graph *graph, const char *name, const char *text);
// Newer operator sets moved many attributes to inputs. Neither gives an empty list. False when the
// input's elements are not known.
bool integers_from(const Graph *graph, const char *attribute_name, size_t input_index,
                   Integers *list);
enum { NO_INPUT = 1 << 30 };

// Finds a node's first output from its inputs, which are all known. False when it cannot.
typedef struct {
    const char *op_types; // separated by spaces; NULL ends a table
    bool (*infer)(Graph *graph, Value *output);
} Rule;
extern const Rule shape_rules[], element_rules[];

bool graph_load_formulas(Graph *graph, Error *error);
// For operators whose outputs' shapes are formulas. False for any other, or if it cannot.
bool infer_by_formula(Graph *graph, Value *output);
// An integer expression. Where `value_of` lacks a name's value, it fails without an error.
typedef bool NameValue(const void *context, const char *name, int64_t *value);
bool evaluate_size(const char *text, NameValue *value_of, const void *context, int64_t *size,
                   Error *error);

// Whether the node is a convolution, pooling or product, even one that we cannot tune.
bool node_is_layer(const Graph *graph);
// Adds a layer's problem, and returns whether it found its output, even if it cannot be tuned.
typedef bool LayerReader(const Graph *graph, Record *record, Value *output);
LayerReader layer_read, read_window, read_product, read_attention;

// `roles` has a letter for each input: the factors a and b, + for a bias, c for Gemm's C and r for
// a residual. An operator outside ONNX's own domain is ONNX Runtime's.
typedef struct {
    const char *op_types, *roles; // NULL ends a table
    LayerReader *read;
} LayerOperator;

// The layer's roles; and its input in one of them, or NULL.
const char *roles_of(const Graph *graph);
const Value *operand(const Graph *graph, char role);
const char *type_of(Record *record, const Value *value);
// The fields for the layer's types, scales and epilogue. The caller frees them.
char *arithmetic_fields(const Graph *graph, Record *record, bool has_bias);

#endif
