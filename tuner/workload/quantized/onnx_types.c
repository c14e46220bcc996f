#include "workload/quantized/onnx_types.h"

#include <inttypes.h>

const LayerOperator quantized_operators[] = {
    {"ConvInteger", "abzZ", read_window},
    {"QLinearConv", "aszbSZyo+", read_window},
    {"QLinearAveragePool QLinearGlobalAveragePool", "aszyo", read_window},
    {"QGemm", "aszbSZcyo", read_product},
    {"MatMulInteger", "abzZ", read_product},
    {"MatMulIntegerToFloat", "absSzZ+", read_product},
    {"DynamicQuantizeMatMul", "abSZ+", read_product},
    {"QLinearMatMul", "aszbSZyo", read_product},
    {"MatMulNBits", "abSZg+", read_product},
    {"QAttention", "ab+sS.zZ", read_attention},
    {0},
};

// An integer product has its zero point's type if it is quantized again, else its scale's.
int type_of_output(const Graph *graph) {
    const Value *like = operand(graph, operand(graph, 'o') ? 'o' : 'S');
    return ends_with(graph->node->op_type, "Integer") ? INT32
                                                      : (like ? like : input(graph, 0))->type;
}

bool unpack_weights(const Graph *graph, Value *weights) {
    if (attribute(graph, "K"))
        *weights = (Value){.rank = 2,
                           .dims = {larger(0, integer_attribute(graph, "N", 0)),
                                    larger(0, integer_attribute(graph, "K", 0))}};
    return attribute(graph, "K") != NULL;
}

// A factor as it is stored. The scale and the zero point may be NULL.
typedef struct {
    const Value *codes, *scale, *zero;
} Factor;

static bool is_all_zero(const Value *value) {
    const Onnx__TensorProto *tensor = value->constant;
    bool all_zero =
        tensor && value->type == INT8 && tensor->raw_data.len + tensor->n_int32_data > 0;
    for (size_t i = 0; all_zero && i < tensor->raw_data.len; i++)
        all_zero = !tensor->raw_data.data[i];
    for (size_t i = 0; all_zero && i < tensor->n_int32_data; i++)
        all_zero = !tensor->int32_data[i];
    return all_zero;
}

static bool is_symmetric(Factor factor) {
    return factor.codes->type == INT8 && (!factor.zero || is_all_zero(factor.zero));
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

bool add_quantized_types(const Graph *graph, Record *record, Text *fields, bool *has_bias) {
    if (node_is(graph, "MatMulNBits")) {
        add_block_types(graph, record, fields);
        return false;
    }
    const Value *a = input(graph, 0), *b = operand(graph, 'b'), *output = operand(graph, 'o');
    Factor factors[] = {{a, operand(graph, 's'), operand(graph, 'z')},
                        {b ? b : a, operand(graph, 'S'), operand(graph, 'Z')}};
    if (b)
        see_through_dequantization(graph, record, factors);
    bool is_scaled = factors[1].scale;
    if (!is_scaled && !strchr(roles_of(graph), 'z'))
        return false;
    if (!fits_i8(factors))
        record_decline(record, "%s whose weights are unsigned or have zero points",
                       graph->node->op_type);
    if (!is_symmetric(factors[0]) || (output && !is_all_zero(output))) {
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
