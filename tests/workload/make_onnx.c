// Writes an ONNX model to standard output from a line for each of its parts on standard input:
//   input NAME TYPE AXIS...      an axis is a number or a symbol; TYPE is ONNX's number
//   declare NAME TYPE AXIS...    the same for a value_info
//   weight NAME TYPE SIZE...     its data is in an external file, which does not exist
//   integers NAME VALUE...       or `reals`
//   zero NAME                    an INT8 zero point of 0
//   node [DOMAIN.]OP INPUTS OUTPUTS [ATTRIBUTE=INTEGERS | ATTRIBUTE:TEXT]...   commas join lists
//   nest DEPTH                   puts the nodes so far inside that many Ifs
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <onnx/onnx.pb-c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Static, so that everything stays reachable and nothing needs freeing.
static Onnx__GraphProto graph = ONNX__GRAPH_PROTO__INIT;
static Strings *lists;
static size_t list_count;

#define NEW(type, initial) ((type *)memcpy(allocate(1, sizeof(type)), &(type)initial, sizeof(type)))

static Strings split(const char *text, char separator) {
    Strings *list = APPEND(lists, list_count);
    strings_add_split(list, text, separator);
    return *list;
}

static int64_t number(const char *text) {
    return strtoll(text, NULL, 10);
}

static Onnx__ValueInfoProto *value_info(Strings words) {
    Onnx__TensorShapeProto *shape = NEW(Onnx__TensorShapeProto, ONNX__TENSOR_SHAPE_PROTO__INIT);
    for (size_t i = 3; i < words.count; i++) {
        Onnx__TensorShapeProto__Dimension *axis =
            NEW(Onnx__TensorShapeProto__Dimension, ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT);
        if (isdigit((unsigned char)words.items[i][0])) {
            axis->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
            axis->dim_value = number(words.items[i]);
        } else {
            axis->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
            axis->dim_param = words.items[i];
        }
        *APPEND(shape->dim, shape->n_dim) = axis;
    }
    Onnx__ValueInfoProto *info = NEW(Onnx__ValueInfoProto, ONNX__VALUE_INFO_PROTO__INIT);
    info->name = words.items[1];
    info->type = NEW(Onnx__TypeProto, ONNX__TYPE_PROTO__INIT);
    info->type->value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    info->type->tensor_type = NEW(Onnx__TypeProto__Tensor, ONNX__TYPE_PROTO__TENSOR__INIT);
    info->type->tensor_type->has_elem_type = true;
    info->type->tensor_type->elem_type = (int)number(words.items[2]);
    info->type->tensor_type->shape = shape;
    return info;
}

static Onnx__TensorProto *add_tensor(char *name, int type) {
    Onnx__TensorProto *tensor = NEW(Onnx__TensorProto, ONNX__TENSOR_PROTO__INIT);
    tensor->name = name;
    tensor->has_data_type = true;
    tensor->data_type = type;
    return *APPEND(graph.initializer, graph.n_initializer) = tensor;
}

static void add_weight(Strings words) {
    Onnx__TensorProto *tensor = add_tensor(words.items[1], (int)number(words.items[2]));
    tensor->has_data_location = true;
    tensor->data_location = ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL;
    for (size_t i = 3; i < words.count; i++)
        *APPEND(tensor->dims, tensor->n_dims) = number(words.items[i]);
}

static void add_zero(Strings words) {
    Onnx__TensorProto *tensor = add_tensor(words.items[1], ONNX__TENSOR_PROTO__DATA_TYPE__INT8);
    *APPEND(tensor->int32_data, tensor->n_int32_data) = 0;
}

static void add_vector(Strings words, bool of_reals) {
    Onnx__TensorProto *tensor =
        add_tensor(words.items[1], of_reals ? ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT
                                            : ONNX__TENSOR_PROTO__DATA_TYPE__INT64);
    *APPEND(tensor->dims, tensor->n_dims) = (int64_t)words.count - 2;
    for (size_t i = 2; i < words.count; i++) {
        if (of_reals)
            *APPEND(tensor->float_data, tensor->n_float_data) = strtof(words.items[i], NULL);
        else
            *APPEND(tensor->int64_data, tensor->n_int64_data) = number(words.items[i]);
    }
}

static Onnx__AttributeProto *attribute(char *word) {
    Onnx__AttributeProto *made = NEW(Onnx__AttributeProto, ONNX__ATTRIBUTE_PROTO__INIT);
    char *value = word + strcspn(word, "=:");
    made->has_s = *value == ':';
    *value++ = '\0';
    made->name = word;
    made->s = (ProtobufCBinaryData){strlen(value), (uint8_t *)value};
    made->has_i = made->has_f = !made->has_s;
    made->i = number(value);
    made->f = strtof(value, NULL);
    Strings values = split(value, ',');
    for (size_t i = 0; !made->has_s && i < values.count; i++) {
        *APPEND(made->ints, made->n_ints) = number(values.items[i]);
        *APPEND(made->floats, made->n_floats) = strtof(values.items[i], NULL);
    }
    return made;
}

static Onnx__NodeProto *add_node(Strings words) {
    Onnx__NodeProto *node = NEW(Onnx__NodeProto, ONNX__NODE_PROTO__INIT);
    Strings inputs = split(words.items[2], ','), outputs = split(words.items[3], ',');
    char *dot = strrchr(words.items[1], '.');
    if (dot)
        *dot = '\0';
    node->domain = dot ? words.items[1] : NULL;
    node->op_type = dot ? dot + 1 : words.items[1];
    node->input = inputs.items;
    node->n_input = inputs.count;
    node->output = outputs.items;
    node->n_output = outputs.count;
    for (size_t i = 4; i < words.count; i++)
        *APPEND(node->attribute, node->n_attribute) = attribute(words.items[i]);
    return *APPEND(graph.node, graph.n_node) = node;
}

static void nest(int64_t depth) {
    for (; depth > 0; depth--) {
        Onnx__GraphProto *branch = NEW(Onnx__GraphProto, ONNX__GRAPH_PROTO__INIT);
        branch->node = graph.node;
        branch->n_node = graph.n_node;
        Onnx__ValueInfoProto *last = NEW(Onnx__ValueInfoProto, ONNX__VALUE_INFO_PROTO__INIT);
        last->name = graph.node[graph.n_node - 1]->output[0];
        *APPEND(branch->output, branch->n_output) = last;
        graph.node = NULL;
        graph.n_node = 0;
        add_node(split("node If condition result then_branch:", ' '))->attribute[0]->g = branch;
    }
}

int main(void) {
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        Strings words = split(line, ' ');
        const char *kind = words.items[0];
        if (equal(kind, "input"))
            *APPEND(graph.input, graph.n_input) = value_info(words);
        else if (equal(kind, "declare"))
            *APPEND(graph.value_info, graph.n_value_info) = value_info(words);
        else if (equal(kind, "weight"))
            add_weight(words);
        else if (equal(kind, "integers") || equal(kind, "reals"))
            add_vector(words, equal(kind, "reals"));
        else if (equal(kind, "zero"))
            add_zero(words);
        else if (equal(kind, "nest"))
            nest(number(words.items[1]));
        else
            add_node(words);
    }
    Onnx__ModelProto model = ONNX__MODEL_PROTO__INIT;
    model.has_ir_version = true;
    model.ir_version = 8;
    model.graph = &graph;
    uint8_t *bytes = allocate(onnx__model_proto__get_packed_size(&model), 1);
    size_t size = onnx__model_proto__pack(&model, bytes);
    bool written = fwrite(bytes, 1, size, stdout) == size;
    free(bytes);
    return !written;
}
