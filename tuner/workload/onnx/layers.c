// Which operators become problems, and the types and epilogues that they have.
#include "workload/onnx/layers.h"

#include "base/memory.h"
#include "base/number.h"

#include <inttypes.h>
#include <string.h>

// `roles` has a letter for each input: the factors a and b, their scales s and S and zero points z
// and Z, the output's y and o, + for a bias, c for Gemm's C, r for a residual and g for an order
// of groups. An operator outside ONNX's own domain is ONNX Runtime's.
typedef struct {
    const char *op_types, *roles;
    LayerReader *read;
} LayerOperator;

static const LayerOperator operators[] = {
    {"Conv ConvTranspose FusedConv NhwcConv NhwcFusedConv", "ab+r", read_convolution},
    {"ConvInteger", "abzZ", read_convolution},
    {"QLinearConv", "aszbSZyo+", read_convolution},
    {"MaxPool NhwcMaxPool AveragePool GlobalAveragePool GlobalMaxPool LpPool GlobalLpPool", "a",
     read_pooling},
    {"QLinearAveragePool QLinearGlobalAveragePool", "aszyo", read_pooling},
    {"Gemm FusedGemm", "abc", read_gemm},
    {"QGemm", "aszbSZcyo", read_gemm},
    {"MatMul FusedMatMul TransposeMatMul FusedMatMulActivation GemmFastGelu MatMulBnb4", "ab+",
     read_matmul},
    {"MatMulInteger", "abzZ", read_matmul},
    {"MatMulIntegerToFloat", "absSzZ+", read_matmul},
    {"DynamicQuantizeMatMul", "abSZ+", read_matmul},
    {"QLinearMatMul", "aszbSZyo", read_matmul},
    {"MatMulNBits", "abSZg+", read_matmul},
    {"Attention", "ab+", read_attention},
    {"QAttention", "ab+sS.zZ", read_attention},
};

static const LayerOperator *find_operator(const Graph *graph) {
    const char *domain = graph->node->domain ? graph->node->domain : "";
    bool is_standard = !*domain || equal(domain, "ai.onnx");
    // The standard's Attention has no projection.
    if (is_standard ? node_is(graph, "Attention") : !equal(domain, "com.microsoft"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (node_is(graph, operators[i].op_types))
            return &operators[i];
    return NULL;
}

const Value *operand(const Graph *graph, char role) {
    const char *roles = find_operator(graph)->roles, *at = strchr(roles, role);
    return at && has_input(graph, (size_t)(at - roles)) ? input(graph, (size_t)(at - roles)) : NULL;
}

static const char *type_of(Record *record, const Value *value) {
    static const char *const types[] = {[FLOAT] = "f32",     [UINT8] = "u8",    [INT8] = "i8",
                                        [INT32] = "i32",     [FLOAT16] = "f16", [DOUBLE] = "f64",
                                        [BFLOAT16] = "bf16", [FLOAT8] = "f8"};
    if (value->type >= 0 && (size_t)value->type < COUNT_OF(types) && types[value->type])
        return record_type(record, types[value->type]);
    record_decline(record, "ONNX's element type %d", value->type);
    return "f32";
}

// A factor as it is stored. The scale and the zero point may be NULL.
typedef struct {
    const Value *codes, *scale, *zero;
} Factor;

static bool is_symmetric(Factor factor) {
    return factor.codes->type == INT8 && (!factor.zero || factor.zero->all_zero);
}

// With symmetric weights, the input's one zero point adds a constant to each column of the sums.
static bool fits_i8(const Factor *factors) {
    return is_symmetric(factors[1]) &&
           (is_symmetric(factors[0]) || !factors[0].zero || value_size(factors[0].zero) == 1);
}

// Runtimes fuse a DequantizeLinear on each factor into one integer product, where they can.
static void see_through_dequantization(const Graph *graph, Record *record, Factor *factors) {
    Factor stored[2];
    for (int i = 0; i < 2; i++) {
        Graph before = {.values = graph->values, .node = factors[i].codes->dequantizer};
        bool is_plain = before.node && !integer_attribute(&before, "block_size", 0);
        stored[i] = is_plain ? (Factor){input(&before, 0), input(&before, 1),
                                        has_input(&before, 2) ? input(&before, 2) : NULL}
                             : factors[i];
    }
    if (fits_i8(stored) && (stored[0].codes->type == INT8 || stored[0].codes->type == UINT8))
        memcpy(factors, stored, sizeof stored);
    else if (factors[1].codes->dequantizer)
        record_assume(record, "weights that DequantizeLinear widens are multiplied as floats");
}

// Returns whether the sums are scaled, by d0 and d1.
static bool add_types(const Graph *graph, Record *record, Text *fields, bool *has_bias) {
    const Value *a = input(graph, 0), *b = operand(graph, 'b'), *output = operand(graph, 'o');
    Factor factors[] = {{a, operand(graph, 's'), operand(graph, 'z')},
                        {b ? b : a, operand(graph, 'S'), operand(graph, 'Z')}};
    if (b)
        see_through_dequantization(graph, record, factors);
    bool is_scaled = factors[1].scale;
    if (!is_scaled && !strchr(find_operator(graph)->roles, 'z')) {
        text_printf(fields, "dtype=%s", type_of(record, a));
        return false;
    }
    if (!fits_i8(factors))
        record_decline(record, "%s whose weights are unsigned or have zero points",
                       graph->node->op_type);
    if (!is_symmetric(factors[0]) || (output && !output->all_zero)) {
        *has_bias = true;
        record_assume(record, "activations are shifted to i8, and their zero points join the bias");
    }
    text_add(fields, "dtype=i8");
    for (int i = 0; is_scaled && i < 2; i++)
        text_printf(fields, " d%d_dtype=f32 d%d_shape=%s", i, i,
                    factors[i].scale && value_size(factors[i].scale) > 1
                        ? (const char *[]){"m", "n"}[i]
                        : "scalar");
    if (is_scaled)
        text_printf(fields, " out=%s%s", output ? "i8" : type_of(record, factors[1].scale),
                    *has_bias ? " bias_dtype=f32" : "");
    return is_scaled;
}

// Weights of 4 or 8 bits, with a scale for each block along k.
static void add_block_types(const Graph *graph, Record *record, Text *fields) {
    const Value *zero = operand(graph, 'Z');
    const char *type = type_of(record, operand(graph, 'a'));
    int64_t bits = integer_attribute(graph, "bits", 4);
    if ((bits != 4 && bits != 8) || operand(graph, 'g') || (zero && zero->type != UINT8))
        record_decline(record,
                       "MatMulNBits with other than 4 or 8 bits, g_idx or real zero points");
    text_printf(fields, "dtype=%s b_dtype=i%" PRId64 " b_block=1x%" PRId64 " b_scale_dtype=%s%s%s",
                type, bits, integer_attribute(graph, "block_size", 0), type,
                zero ? " zero_points=true" : "", bits == 4 ? " b_packing=gfxtune" : "");
}

static void add_activation(const Graph *graph, Record *record, const char *sum, Text *fields) {
    // X is the sum, and P and Q are the activation's parameters.
    static const char *const formulas[][2] = {{"Relu", "relu(X)"},
                                              {"Sigmoid", "sigmoid(X)"},
                                              {"Tanh", "tanh(X)"},
                                              {"Clip", "min(max(X,P),Q)"},
                                              {"LeakyRelu", "relu(X)+P*min(X,0)"},
                                              {"HardSigmoid", "min(max(P*(X)+Q,0),1)"},
                                              {"HardSwish", "(X)*min(max((X)/6+0.5,0),1)"}};
    const char *formula = node_is(graph, "GemmFastGelu") ? "gelu_tanh(X)" : "X";
    for (size_t i = 0; i < COUNT_OF(formulas); i++)
        formula =
            has_text_attribute(graph, "activation", formulas[i][0]) ? formulas[i][1] : formula;
    if (attribute(graph, "activation") && equal(formula, "X"))
        record_decline(record, "%s with an activation that epilogues lack", graph->node->op_type);
    const Onnx__AttributeProto *list = attribute(graph, "activation_params");
    for (const char *at = formula; *at; at++) {
        size_t index = *at == 'Q';
        if (*at == 'X')
            text_add(fields, sum);
        else if (*at != 'P' && *at != 'Q')
            text_add_bytes(fields, at, 1);
        else
            text_add_real(
                fields,
                list && index < list->n_floats
                    ? shortest_decimal(list->floats[index])
                    : real_attribute(graph, index ? "activation_beta" : "activation_alpha", 0));
    }
}

char *arithmetic_fields(const Graph *graph, Record *record, bool has_bias) {
    Text fields = {0}, sum = {0};
    bool is_scaled = false;
    if (node_is(graph,
                "LpPool GlobalLpPool QLinearAveragePool QLinearGlobalAveragePool MatMulBnb4"))
        record_decline(record, "the operator %s", graph->node->op_type);
    if (graph->dtype)
        text_printf(&fields, "dtype=%s", type_name(graph->dtype));
    else if (node_is(graph, "MatMulNBits"))
        add_block_types(graph, record, &fields);
    else
        is_scaled = add_types(graph, record, &fields, &has_bias);
    text_printf(&sum, "acc%s%s", is_scaled ? "*d0*d1" : "", has_bias ? "+bias" : "");
    if (operand(graph, 'r')) {
        text_printf(&sum, "+d%d", 2 * is_scaled);
        text_printf(&fields, " d%d_shape=mn", 2 * is_scaled);
    }
    if (operand(graph, 'b')) {
        text_add(&fields, " epilogue=");
        add_activation(graph, record, sum.data, &fields);
    }
    text_free(&sum);
    return text_take(&fields);
}

bool node_is_layer(const Graph *graph) {
    static const char *const parts[] = {"Conv",      "Pool", "Gemm", "MatMul",
                                        "Attention", "LSTM", "MoE"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(graph->node->op_type, parts[i]))
            return true;
    return node_is(graph, "Einsum GRU RNN");
}

static bool read_known(const Graph *graph, Record *record, Value *output) {
    const LayerOperator *known = find_operator(graph);
    if (graph->node->domain && ends_with(graph->node->domain, ".nchwc"))
        record_decline(
            record, "layers padded for one CPU (NCHWc); save the model with ORT_ENABLE_EXTENDED");
    if (!known) {
        record_decline(record, "the operator %.80s", graph->node->op_type);
        return false;
    }
    for (const char *role = strchr(known->roles, 'b') ? "ab" : "a"; *role; role++) {
        const Value *value = operand(graph, *role);
        if (!value || !value->known) {
            output->lost_at = value ? value->lost_at : NULL;
            record_decline(record, "a shape that is not known after %.80s",
                           output->lost_at ? output->lost_at : "the model's inputs");
            return false;
        }
    }
    bool found = known->read(graph, record, output);
    // An integer product has its zero point's type if it is quantized again, else its scale's.
    const Value *like = operand(graph, operand(graph, 'o') ? 'o' : 'S');
    output->type = (like ? like : operand(graph, 'a'))->type;
    if (ends_with(graph->node->op_type, "Integer"))
        output->type = INT32;
    return found;
}

bool layer_read(Graph *graph, Value *output, Error *error) {
    const Onnx__NodeProto *node = graph->node;
    Record record;
    record_begin(&record, graph->source, 0);
    record.name = node->name && node->name[0] ? node->name : node->output[0];
    output->known = read_known(graph, &record, output);

    return record_end(&record, error);
}
