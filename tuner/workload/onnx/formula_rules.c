// The operators whose outputs' shapes are short formulas, and need no elements.
//
// A formula lists the outputs, separated by semicolons. An output is a list of words:
//   a:  a1:  a:-1   axes of an input, as Python slices them. The inputs are a, b, c and so on
//   =b  =7          the type of an input, or ONNX's number for one. Otherwise it is a's
//   anything else   an expression for one axis, over a0 (an input's size on an axis), a_last,
//                   a_rank (0 if it is absent), a_0 (an element) and the integer attributes
#include "base/memory.h"
#include "base/number.h"
#include "expr/expr.h"
#include "workload/onnx/graph.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Where two rows name an operator, the first whose condition holds is taken.
static const struct {
    const char *op_types, *formula, *condition;
} rules[] = {
    {"Relu LeakyRelu PRelu Elu Selu Celu Gelu Sigmoid HardSigmoid HardSwish Swish Mish Tanh "
     "Softplus "
     "Softsign ThresholdedRelu Shrink Clip Softmax LogSoftmax Hardmax Erf Exp Expm1 Log Log1p "
     "Round "
     "Reciprocal Sign Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh LRN BitwiseNot Trilu "
     "BatchNormalization InstanceNormalization LayerNormalization GroupNormalization GroupNorm "
     "RMSNormalization LpNormalization MeanVarianceNormalization SimplifiedLayerNormalization "
     "RotaryEmbedding CumSum CumProd LogCumSumExp ScatterND ScatterElements Scatter TensorScatter "
     "ReverseSequence FastGelu BiasGelu QuickGelu BiasAdd BiasSoftmax GeGLU SwiGLU MoE QMoE "
     "CausalConvWithState QLinearSigmoid QLinearLeakyRelu QLinearSoftmax RandomNormalLike "
     "RandomUniformLike Bernoulli EyeLike BitCast MemcpyFromHost MemcpyToHost Optional "
     "OptionalGetElement",
     "a:"},
    {"IsNaN IsInf RegexFullMatch", "=9 a:"},
    {"OptionalHasElement", "=9"},
    {"Dropout", "a:;=9 a:"},
    {"QuantizeLinear", "=c a:"},
    {"DequantizeLinear", "=b a:"},
    {"DynamicQuantizeLinear", "=2 a:;=1;=2"},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", "a:;a:-1 1;a:-1 1;a:"},
    {"SkipGroupNorm", "a:;a:"},
    {"EmbedLayerNormalization QEmbedLayerNormalization", "=f a: c1;=6 a0;=f a: c1"},
    {"GatherBlockQuantized", "=c b: a1*(bits==4&&a_type==2?2:1)", "gather_axis==0&&a_rank==2"},
    {"BiasSplitGelu", "a:-1 a_last/2"},
    {"GatherElements", "b:"},
    {"DepthToSpace", "a0 a1/(blocksize*blocksize) a2*blocksize a3*blocksize"},
    {"SpaceToDepth", "a0 a1*blocksize*blocksize a2/blocksize a3/blocksize"},
    {"RNN GRU LSTM", "a0 a1 b0 c2;a0 b0 c2;a0 b0 c2", "layout"},
    {"RNN GRU LSTM", "a0 b0 a1 c2;b0 a1 c2;b0 a1 c2"},
    {"DynamicQuantizeLSTM", "a0 b0 a1 hidden_size;b0 a1 hidden_size;b0 a1 hidden_size"},
    {"Attention", "a:3 c3", "a_rank==4"},
    {"Attention", "a:2 c2/kv_num_heads*q_num_heads"},
    {"LinearAttention",
     "a:2 c2/(v_num_heads?v_num_heads:kv_num_heads)*(v_num_heads?v_num_heads:q_num_heads)"},
    {"MultiHeadAttention", "a:2 a_rank==5?a2*a4:c_rank==3?c2:c_rank==4?c1*c3:a2"},
    {"GroupQueryAttention", "a:2 b_rank?a2:a2/(num_heads+2*kv_num_heads)*num_heads"},
    {"GroupedMatMul", "c: transB?b1:b2"},
    {"GridSample", "a:2 b1:-1"},
    {"AffineGrid", "b_0 b_2 b_3 2", "b0==4"},
    {"AffineGrid", "b_0 b_2 b_3 b_4 3"},
    {"RoiAlign", "b0 a1 max(output_height,1) max(output_width,1)"},
    {"MaxRoiPool", "b0 a1 pooled_shape_0 pooled_shape_1"},
    {"DeformConv", "a0 b0 c2:"},
    {"MaxUnpool", "c_0 c_1 c_2 c_3", "c_rank&&a_rank==4"},
    {"MaxUnpool",
     "a:2 (a2-1)*max(strides_0,1)+kernel_shape_0-pads_0-pads_2 "
     "(a3-1)*max(strides_1,1)+kernel_shape_1-pads_1-pads_3",
     "a_rank==4"},
    {"Col2Im", "a0 a1/(c_0*c_1) b_0 b_1", "b0==2"},
    {"Col2Im", "a0 a1/(c_0*c_1*c_2) b_0 b_1 b_2", "b0==3"},
    {"STFT", "a0 (a1-(c_rank?c0:d_0))/b_0+1 "
             "(c_rank?c0:d_0)/(onesided_absent||onesided?2:1)+(onesided_absent||onesided) 2"},
    {"HannWindow HammingWindow BlackmanWindow", "=1 a_0"},
    {"MelWeightMatrix", "=1 b_0/2+1 a_0"},
    {"Det", "a:-2"},
    {"Multinomial", "=6 a0 max(sample_size,1)"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", "b:;a:", "reduction_is_none"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", ";a:"},
};

bool evaluate_size(const char *text, NameValue *value_of, const void *context, int64_t *size) {
    Scope scope = {0};
    Error ignored;
    Number values[64] = {0};
    bool ok = true;
    for (const char *at = text; ok && *at;) {
        char name[64] = "";
        int length = 1;
        sscanf(at, "%63[A-Za-z0-9_]%n", name, &length);
        at += length;
        if (!isalpha((unsigned char)name[0]) || *at == '(' || scope_find(&scope, name))
            continue;
        ok =
            scope.count < COUNT_OF(values) && value_of(context, name, &values[scope.count].integer);
        scope_add(&scope, name, SYMBOL_VARIABLE, (int64_t)scope.count, NULL);
    }
    Expr *expr = ok ? expr_parse(text, &scope, NULL, &ignored) : NULL;
    ok = expr && expr_integer(expr, values, size, &ignored);
    expr_free(expr);
    scope_free(&scope);
    return ok;
}

// pads_1 is an item of a list, and onesided_absent tells whether to take a default.
static int64_t attribute_value(const Graph *graph, const char *name) {
    const char *tail = strrchr(name, '_');
    char *stem = formatted("%.*s", tail ? (int)(tail - name) : 0, name);
    const Onnx__AttributeProto *whole = attribute(graph, stem);
    free(stem);
    if (tail && equal(tail, "_absent"))
        return !whole;
    if (equal(name, "reduction_is_none"))
        return has_text_attribute(graph, "reduction", "none");
    size_t index = tail && isdigit((unsigned char)tail[1]) ? (size_t)(tail[1] - '0') : SIZE_MAX;
    return whole && index < whole->n_ints ? whole->ints[index] : integer_attribute(graph, name, 0);
}

static bool node_value(const void *context, const char *name, int64_t *value) {
    const Graph *graph = context;
    if (name[0] > 'h' || isalpha((unsigned char)name[1])) {
        *value = attribute_value(graph, name);
        return true;
    }
    size_t index = (size_t)(name[0] - 'a');
    const Value *of = input(graph, index);
    bool is_element = name[1] == '_' && isdigit((unsigned char)name[2]);
    if (is_element)
        *value = (int64_t)fmin(fmax(of->elements[name[2] - '0'], -1), 0x1p53);
    else if (name[1] != '_' || equal(name + 1, "_last"))
        *value = of->dims[name[1] == '_' ? larger(0, of->rank - 1) : name[1] - '0'];
    else
        *value = equal(name + 1, "_rank") ? of->rank : of->type;
    return !has_input(graph, index) || (is_element ? of->has_elements : of->known);
}

static bool add_word(const Graph *graph, const char *word, Value *output) {
    const char *colon = strchr(word, ':');
    int64_t size = 0;
    if (*word == '=') {
        bool is_number = isdigit((unsigned char)word[1]);
        size_t index = (size_t)(word[1] - 'a');
        // Only a zero point may be absent, and then it is unsigned.
        int own = has_input(graph, index) ? input(graph, index)->type : UINT8;
        output->type = is_number ? word[1] - '0' : own;
        return true;
    }
    if (!colon || strchr(word, '?'))
        return evaluate_size(word, node_value, graph, &size) && value_add_axis(output, size);
    const Value *of = input(graph, (size_t)(*word - 'a'));
    int64_t end = strtol(colon + 1, NULL, 10);
    bool ok = of->known && end <= of->rank;
    for (int64_t i = strtol(word + 1, NULL, 10); ok && i < end + (end > 0 ? 0 : of->rank); i++)
        ok = value_add_axis(output, of->dims[i]);
    return ok;
}

static Value output_of(const Graph *graph, const char *formula) {
    // Some operators name their output's type.
    int64_t stated = integer_attribute(graph, node_is(graph, "BitCast") ? "to" : "dtype",
                                       integer_attribute(graph, "output_dtype", 0));
    Value output = {.known = true, .type = input(graph, 0)->type};
    Strings words = {0};
    strings_add_split(&words, formula, ' ');
    for (size_t i = 0; i < words.count; i++)
        output.known &= !*words.items[i] || add_word(graph, words.items[i], &output);
    strings_free(&words);
    output.type = stated ? (int)clamp(stated, 0, INT32_MAX) : output.type;
    output.dequantizer = node_is(graph, "DequantizeLinear") ? graph->node : NULL;
    return output;
}

bool infer_by_formula(Graph *graph, Value *output) {
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        int64_t holds = true;
        if (!node_is(graph, rules[i].op_types) ||
            (rules[i].condition && !evaluate_size(rules[i].condition, node_value, graph, &holds)) ||
            !holds)
            continue;
        Strings formulas = {0};
        strings_add_split(&formulas, rules[i].formula, ';');
        Value first = output_of(graph, formulas.items[0]);
        for (size_t j = 1; j < formulas.count && j < graph->node->n_output; j++) {
            Value other = output_of(graph, formulas.items[j]);
            graph_define(graph, graph->node->output[j], &other);
        }
        strings_free(&formulas);
        *output = first.known ? first : *output;
        return first.known;
    }
    return false;
}
