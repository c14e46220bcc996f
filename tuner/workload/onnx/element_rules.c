// The operators that make tensors or work element by element. Shapes are computed with these.
#include "workload/onnx/graph.h"

#include <math.h>

static double evaluate(const Graph *graph, double a, double b, double c) {
    const struct {
        const char *op_types;
        double result;
    } results[] = {
        {"Add", a + b},
        {"Sub", a - b},
        {"Mul", a * b},
        {"Div", a / b},
        {"Neg", -a},
        {"Abs", fabs(a)},
        {"Floor", floor(a)},
        {"Ceil", ceil(a)},
        {"Sqrt", sqrt(a)},
        {"Pow", pow(a, b)},
        {"Min", fmin(a, b)},
        {"Max", fmax(a, b)},
        {"Equal", a == b},
        {"Less", a < b},
        {"Greater", a > b},
        {"LessOrEqual", a <= b},
        {"GreaterOrEqual", a >= b},
        {"And", a != 0 && b != 0},
        {"Or", a != 0 || b != 0},
        {"Not", a == 0},
        {"Where", a != 0 ? b : c},
        {"Mod", a - b * floor(a / b)},
        {"Identity Cast CastLike", a},
    };
    for (size_t i = 0; i < sizeof results / sizeof results[0]; i++)
        if (node_is(graph, results[i].op_types))
            return results[i].result;
    return NAN;
}

static int result_type(const Graph *graph) {
    if (node_is(graph, "Equal Less Greater LessOrEqual GreaterOrEqual"))
        return BOOL;
    if (node_is(graph, "Cast"))
        return (int)clamp(integer_attribute(graph, "to", 0), 0, INT32_MAX);
    return input(graph, node_is(graph, "Where CastLike"))->type;
}

static bool element_by_element(Graph *graph, Value *output) {
    size_t inputs = node_is(graph, "CastLike") ? 1 : graph->node->n_input;
    *output = (Value){.type = result_type(graph)};
    // The oldest operator sets broadcast only the second input, from any axis.
    for (size_t i = 0; i < (attribute(graph, "broadcast") ? 1 : inputs); i++)
        if (!value_broadcast(output, input(graph, i), input(graph, i)->rank))
            return false;
    int64_t size = value_size(output);
    output->has_elements = size <= MOST_ELEMENTS && inputs <= (node_is(graph, "Where") ? 3 : 2);
    for (int64_t i = 0; output->has_elements && i < size; i++) {
        double operands[3] = {0};
        for (size_t j = 0; j < inputs; j++) {
            const Value *operand = input(graph, j);
            bool is_scalar = value_size(operand) == 1;
            output->has_elements &=
                operand->has_elements && (is_scalar || value_size(operand) == size);
            operands[j] = operand->elements[is_scalar ? 0 : i];
        }
        double result = evaluate(graph, operands[0], operands[1], operands[2]);
        output->elements[i] =
            output->type == INT64 || output->type == INT32 ? trunc(result) : result;
        output->has_elements &= isfinite(result) != 0;
    }
    return true;
}

static bool constant(Graph *graph, Value *output) {
    const Onnx__AttributeProto *given =
        graph->node->n_attribute == 1 ? graph->node->attribute[0] : NULL;
    if (!given || given->t)
        return given && (*output = value_of_tensor(given->t)).known;
    bool is_list = attribute(graph, "value_ints") || attribute(graph, "value_floats");
    size_t count = given->n_ints ? given->n_ints : given->n_floats;
    *output = (Value){.type = given->has_f || given->n_floats ? FLOAT : INT64,
                      .has_elements = true,
                      .elements = {given->has_f ? given->f : (double)given->i}};
    for (size_t i = 0; i < count && i < MOST_ELEMENTS; i++)
        output->elements[i] = given->n_ints ? (double)given->ints[i] : given->floats[i];
    return is_list ? value_add_axis(output, (int64_t)count) : given->has_f || given->has_i;
}

static bool shape_from_input(const Graph *graph, size_t index, Value *output) {
    Integers shape;
    bool ok = integers_from(graph, "shape", index, &shape);
    for (int i = 0; ok && i < shape.count; i++)
        ok = value_add_axis(output, shape.at[i]);
    return ok;
}

static void fill_with(const Value *scalar, Value *output) {
    output->type = scalar->type;
    output->has_elements = scalar->has_elements && value_size(scalar) == 1;
    for (int i = 0; i < MOST_ELEMENTS; i++)
        output->elements[i] = scalar->elements[0];
}

static bool constant_of_shape(Graph *graph, Value *output) {
    const Onnx__AttributeProto *given = attribute(graph, "value");
    Value scalar = {.type = (int)clamp(integer_attribute(graph, "dtype", FLOAT), 0, INT32_MAX),
                    .has_elements = node_is(graph, "ConstantOfShape")};
    scalar = given && given->t ? value_of_tensor(given->t) : scalar;
    fill_with(&scalar, output);
    return shape_from_input(graph, 0, output);
}

static bool expand(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    if (!shape_from_input(graph, 1, output) || !value_broadcast(output, data, data->rank))
        return false;
    fill_with(data, output);
    return true;
}

static bool shape_of(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    int64_t start = integer_attribute(graph, "start", 0),
            end = integer_attribute(graph, "end", data->rank);
    start = clamp(start + (start < 0 ? data->rank : 0), 0, data->rank);
    end = clamp(end + (end < 0 ? data->rank : 0), start, data->rank);
    *output = (Value){.type = INT64, .has_elements = true};
    for (int64_t i = start; i < end; i++)
        output->elements[i - start] = (double)data->dims[i];
    return value_add_axis(output, end - start);
}

static bool size_of(Graph *graph, Value *output) {
    *output = (Value){
        .type = INT64, .has_elements = true, .elements = {(double)value_size(input(graph, 0))}};
    return true;
}

static bool range(Graph *graph, Value *output) {
    const Value *start = input(graph, 0), *limit = input(graph, 1), *step = input(graph, 2);
    double length = fmax(0, ceil((limit->elements[0] - start->elements[0]) / step->elements[0]));
    *output = (Value){.type = start->type, .has_elements = true};
    for (int i = 0; i < MOST_ELEMENTS; i++)
        output->elements[i] = start->elements[0] + i * step->elements[0];
    return start->has_elements && limit->has_elements && step->has_elements && length <= 0x1p53 &&
           value_add_axis(output, (int64_t)length);
}

const Rule element_rules[] = {
    {"Add Sub Mul Div Pow Mod Min Max Sum Mean Neg Abs Floor Ceil Sqrt Equal Less Greater Not And "
     "Or Xor LessOrEqual GreaterOrEqual Where Identity Cast CastLike BitShift BitwiseAnd BitwiseOr "
     "BitwiseXor StringConcat QLinearAdd QLinearMul",
     element_by_element},
    {"Constant", constant},
    {"ConstantOfShape RandomNormal RandomUniform", constant_of_shape},
    {"Expand", expand},
    {"Shape", shape_of},
    {"Size", size_of},
    {"Range", range},
    {0},
};
