// Which operators become problems, and the types and epilogues that they have.
#include "workload/quantized/onnx_types.h"

static const LayerOperator operators[] = {
    {"Conv ConvTranspose FusedConv NhwcConv NhwcFusedConv", "ab+r", read_window},
    {"MaxPool NhwcMaxPool AveragePool GlobalAveragePool GlobalMaxPool LpPool GlobalLpPool", "a",
     read_window},
    {"Gemm FusedGemm", "abc", read_product},
    {"MatMul FusedMatMul TransposeMatMul FusedMatMulActivation GemmFastGelu MatMulBnb4", "ab+",
     read_product},
    {"Attention", "ab+", read_attention},
    {0},
};

static const LayerOperator *find_operator(const Graph *graph) {
    const char *domain = graph->node->domain ? graph->node->domain : "";
    bool is_standard = !*domain || equal(domain, "ai.onnx");
    // The standard's Attention has no projection.
    if (is_standard ? node_is(graph, "Attention") : !equal(domain, "com.microsoft"))
        return NULL;
    for (int i = 0; i < 2; i++)
        for (const LayerOperator *row = i ? quantized_operators : operators; row->op_types; row++)
            if (node_is(graph, row->op_types))
                return row;
    return NULL;
}

const char *roles_of(const Graph *graph) {
    return find_operator(graph)->roles;
}

const Value *operand(const Graph *graph, char role) {
    const char *roles = roles_of(graph), *at = strchr(roles, role);
    return at && has_input(graph, (size_t)(at - roles)) ? input(graph, (size_t)(at - roles)) : NULL;
}

const char *type_of(Record *record, const Value *value) {
    static const char *const types[] = {[FLOAT] = "f32",     [UINT8] = "u8",    [INT8] = "i8",
                                        [INT32] = "i32",     [FLOAT16] = "f16", [DOUBLE] = "f64",
                                        [BFLOAT16] = "bf16", [FLOAT8] = "f8"};
    if (value->type >= 0 && (size_t)value->type < COUNT_OF(types) && types[value->type])
        return record_type(record, types[value->type]);
    record_decline(record, "ONNX's element type %d", value->type);
    return "f32";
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
        if (*at != 'P' && *at != 'Q')
            text_add_bytes(fields, *at == 'X' ? sum : at, *at == 'X' ? strlen(sum) : 1);
        else if (list && index < list->n_floats)
            text_add_real(fields, shortest_decimal(list->floats[index]));
        else
            text_add_real(fields,
                          real_attribute(graph, index ? "activation_beta" : "activation_alpha", 0));
    }
}

char *arithmetic_fields(const Graph *graph, Record *record, bool has_bias) {
    ScopedText fields = {0}, sum = {0};
    if (node_is(graph,
                "LpPool GlobalLpPool QLinearAveragePool QLinearGlobalAveragePool MatMulBnb4"))
        record_decline(record, "the operator %s", graph->node->op_type);
    const char *dtype = option_text(graph->options, "dtype");
    bool is_scaled = !dtype && add_quantized_types(graph, record, &fields, &has_bias);
    if (!fields.length)
        text_printf(&fields, "dtype=%s",
                    dtype ? type_name(dtype) : type_of(record, input(graph, 0)));
    text_printf(&sum, "acc%s%s", is_scaled ? "*d0*d1" : "", has_bias ? "+bias" : "");
    if (operand(graph, 'r')) {
        text_printf(&sum, "+d%d", 2 * is_scaled);
        text_printf(&fields, " d%d_shape=mn", 2 * is_scaled);
    }
    if (operand(graph, 'b')) {
        text_add(&fields, " epilogue=");
        add_activation(graph, record, sum.data, &fields);
    }
    return text_take(&fields);
}

bool node_is_layer(const Graph *graph) {
    return graph->node->op_type &&
           matches("(?-i)Conv|Pool|Gemm|MatMul|Attention|LSTM|MoE|^(Einsum|GRU|RNN)$",
                   graph->node->op_type);
}

bool layer_read(const Graph *graph, Record *record, Value *output) {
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
    output->type = type_of_output(graph);
    return found;
}
