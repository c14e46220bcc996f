#include "workload/onnx/graph.h"

#include <math.h>
#include <search.h>

typedef struct {
    const char *name;
    Value value;
} Named;

static int compare_names(const void *left, const void *right) {
    return strcmp(((const Named *)left)->name, ((const Named *)right)->name);
}

const Value *graph_find(const Graph *graph, const char *name) {
    static const Value unknown;
    Named *const *found =
        name ? (Named *const *)tfind(&(Named){name}, &graph->values, compare_names) : NULL;
    return found ? &(*found)->value : &unknown;
}

void graph_define(Graph *graph, const char *name, const Value *value) {
    if (!name || !name[0])
        return;
    Named named = {name, *value};
    named.value.has_elements &= value->known && value_size(value) <= MOST_ELEMENTS;
    *(Named *)intern(&graph->values, &named, sizeof named, compare_names, &(bool){0}) = named;
}

void graph_clear(Graph *graph) {
    tdestroy(graph->values, free);
    graph->values = NULL;
}

int64_t value_span(const Value *value, int first, int end) {
    int64_t span = 1;
    for (int i = first; i < end; i++)
        span = capped_product(span, value->dims[i]);
    return span;
}

int64_t value_size(const Value *value) {
    return value_span(value, 0, value->rank);
}

bool value_add_axis(Value *value, int64_t size) {
    if (value->rank == MOST_RANK || size < 0 || size > MOST_WHOLE)
        return false;
    value->dims[value->rank++] = size;
    return true;
}

Value value_like(const Value *value) {
    Value like = *value;
    like.has_elements = false;
    like.constant = NULL;
    like.dequantizer = NULL;
    return like;
}

bool value_broadcast(Value *value, const Value *other, int rank) {
    Value result = {.type = value->type, .rank = (int)larger(value->rank, rank)};
    for (int back = 1; back <= result.rank; back++) {
        int64_t a = back <= value->rank ? value->dims[value->rank - back] : 1;
        int64_t b = back <= rank ? other->dims[rank - back] : 1;
        if (a != b && a != 1 && b != 1)
            return false;
        result.dims[result.rank - back] = a == 1 ? b : a;
    }
    *value = result;
    return true;
}

bool resolve_axis(int64_t *axis, int rank) {
    *axis += *axis < 0 ? rank : 0;
    return *axis >= 0 && *axis < rank;
}

// Raw data is little-endian, as every machine that we run on is.
static bool read_element(const Onnx__TensorProto *tensor, size_t index, double *element) {
    int type = tensor->data_type;
    union {
        int64_t integer;
        int32_t narrow;
        float real;
    } raw = {0};
    size_t bytes = type == BOOL ? 1 : 4 << (type == INT64);
    bool is_raw = (index + 1) * bytes <= tensor->raw_data.len;
    if (is_raw)
        memcpy(&raw, tensor->raw_data.data + index * bytes, bytes);
    if (type == INT64 && (is_raw || index < tensor->n_int64_data))
        *element = (double)(is_raw ? raw.integer : tensor->int64_data[index]);
    else if ((type == INT32 || type == BOOL) && (is_raw || index < tensor->n_int32_data))
        *element = is_raw ? raw.narrow : tensor->int32_data[index];
    else if (type == FLOAT && (is_raw || index < tensor->n_float_data))
        *element = is_raw ? raw.real : tensor->float_data[index];
    else
        return false;
    return true;
}

Value value_of_tensor(const Onnx__TensorProto *tensor) {
    Value value = {.known = true, .type = tensor->data_type, .constant = tensor};
    for (size_t i = 0; i < tensor->n_dims; i++)
        value.known &= value_add_axis(&value, tensor->dims[i]);
    value.has_elements = value.known && value_size(&value) <= MOST_ELEMENTS;
    for (size_t i = 0; value.has_elements && i < (size_t)value_size(&value); i++)
        value.has_elements = read_element(tensor, i, &value.elements[i]);
    return value;
}

bool node_is(const Graph *graph, const char *op_types) {
    return listed(graph->node->op_type, op_types);
}

bool has_input(const Graph *graph, size_t index) {
    return index < graph->node->n_input && graph->node->input[index][0];
}

const Value *input(const Graph *graph, size_t index) {
    return graph_find(graph, has_input(graph, index) ? graph->node->input[index] : NULL);
}

const Onnx__AttributeProto *attribute(const Graph *graph, const char *name) {
    for (size_t i = 0; i < graph->node->n_attribute; i++)
        if (graph->node->attribute[i]->name && equal(graph->node->attribute[i]->name, name))
            return graph->node->attribute[i];
    return NULL;
}

int64_t integer_attribute(const Graph *graph, const char *name, int64_t fallback) {
    const Onnx__AttributeProto *found = attribute(graph, name);
    return found ? clamp(found->i, -MOST_WHOLE, MOST_WHOLE) : fallback;
}

double shortest_decimal(float number) {
    char digits[32];
    for (int precision = 1; precision <= 9; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtof(digits, NULL) == number)
            break;
    }
    return strtod(digits, NULL);
}

double real_attribute(const Graph *graph, const char *name, double fallback) {
    const Onnx__AttributeProto *found = attribute(graph, name);
    return found && !isnan(found->f) ? shortest_decimal(found->f) : fallback;
}

bool has_text_attribute(const Graph *graph, const char *name, const char *text) {
    const Onnx__AttributeProto *found = attribute(graph, name);
    return found && found->s.len == strlen(text) && memcmp(found->s.data, text, found->s.len) == 0;
}

bool integers_from(const Graph *graph, const char *attribute_name, size_t input_index,
                   Integers *list) {
    const Onnx__AttributeProto *found = attribute(graph, attribute_name);
    const Value *value = input(graph, input_index);
    *list = (Integers){0};
    if (found ? found->n_ints > MOST_ELEMENTS
              : has_input(graph, input_index) && !value->has_elements)
        return false;
    for (size_t i = 0; found && i < found->n_ints; i++)
        list->at[list->count++] = clamp(found->ints[i], -MOST_WHOLE, MOST_WHOLE);
    for (int64_t i = 0; !found && value->has_elements && i < value_size(value); i++)
        list->at[list->count++] = (int64_t)fmin(fmax(value->elements[i], -0x1p53), 0x1p53);
    return true;
}
