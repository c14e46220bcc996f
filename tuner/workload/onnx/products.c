// Matrix products, also those inside ONNX Runtime's fused operators.
#include "workload/gemm_call.h"
#include "workload/quantized/onnx_types.h"

// Gemm's C is broadcast to the output: one row is a bias, and a whole matrix is BLAS's C. Returns
// whether it is a bias.
static bool read_addend(const Graph *graph, Record *record, GemmCall *call) {
    const Value *c = operand(graph, 'c');
    double beta = real_attribute(graph, "beta", 1);
    if (!c || beta == 0)
        return false;
    if (beta == 1 && c->known && c->rank > 0 && c->dims[c->rank - 1] == call->n &&
        value_size(c) == call->n)
        return true;
    if (!c->known || value_size(c) != capped_product(call->m, call->n))
        record_decline(record, "Gemm whose C is neither a bias nor a whole matrix");
    call->beta = beta;
    return false;
}

static int64_t batch_stride(Record *record, const Value *factor, int64_t batch) {
    int64_t matrices = value_span(factor, 0, factor->rank - 2);
    if (matrices != batch && matrices != 1)
        record_decline(record, "MatMul that broadcasts only some of its batch axes");
    return matrices == batch ? PACKED : 0;
}

// A factor as the product sees it.
static Value factor_of(const Graph *graph, char role, const char *flag, bool *transposed) {
    Value factor = *operand(graph, role);
    *transposed = (role == 'b' && unpack_weights(graph, &factor)) ||
                  (integer_attribute(graph, flag, 0) && factor.rank > 1);
    if (*transposed) {
        int64_t *last = &factor.dims[factor.rank - 1], columns = *last;
        *last = last[-1];
        last[-1] = columns;
    }
    return factor;
}

// As numpy.matmul: leading axes are broadcast, and a vector is one row or one column.
bool read_product(const Graph *graph, Record *record, Value *output) {
    GemmCall call = gemm_call_begin();
    Value factors[] = {factor_of(graph, 'a', "transA", &call.a.transposed),
                       factor_of(graph, 'b', "transB", &call.b.transposed)},
          *a = factors, *b = a + 1;
    if (integer_attribute(graph, "transBatchA", 0) || integer_attribute(graph, "transBatchB", 0)) {
        record_decline(record, "%s that transposes its batch axes", graph->node->op_type);
        return false;
    }
    // Newer operator sets keep Gemm's leading axes, and the oldest flatten A behind its first.
    bool is_gemm = strchr(roles_of(graph), 'c');
    if (is_gemm && a->rank > 2 && call.a.transposed)
        record_decline(record, "Gemm that transposes a stack of matrices");
    if (is_gemm && a->rank > 2 && a->dims[a->rank - 1] != b->dims[0])
        *a = (Value){.rank = 2, .dims = {a->dims[0], value_span(a, 1, a->rank)}};
    if (a->rank < 1 || b->rank < 1 || (is_gemm && b->rank != 2) ||
        a->dims[a->rank - 1] != b->dims[larger(0, b->rank - 2)] ||
        !value_broadcast(output, a, (int)larger(0, a->rank - 2)) ||
        !value_broadcast(output, b, (int)larger(0, b->rank - 2))) {
        record_refuse(record, "the shapes of A and B do not make a product");
        return false;
    }
    int64_t batch = value_size(output), rows = a->rank > 1 ? a->dims[a->rank - 2] : 1;
    call.n = b->rank > 1 ? b->dims[b->rank - 1] : 1;
    call.k = a->dims[a->rank - 1];
    // Every runtime runs a linear layer as one product.
    bool is_linear = b->rank <= 2 && !call.a.transposed;
    call.m = is_linear ? capped_product(batch, rows) : rows;
    if (!is_linear) {
        call.batch = batch;
        call.a.stride = batch_stride(record, a, batch);
        call.b.stride = batch_stride(record, b, batch);
    }
    ScopedString fields =
        arithmetic_fields(graph, record, read_addend(graph, record, &call) || operand(graph, '+'));
    call.fields = fields;
    call.alpha = real_attribute(graph, "alpha", 1);
    gemm_call_add(&call, record, "align out");
    return (a->rank == 1 || value_add_axis(output, rows)) &&
           (b->rank == 1 || value_add_axis(output, call.n));
}

// ONNX Runtime's Attention begins with the projection to queries, keys and values.
bool read_attention(const Graph *graph, Record *record, Value *output) {
    Integers widths;
    if (!read_product(graph, record, output) || output->rank == 0 ||
        !integers_from(graph, "qkv_hidden_sizes", NO_INPUT, &widths))
        return false;
    source_remark(graph->source, REMARK_LEFT_OUT, "what Attention does after its projection");
    int64_t *width = &output->dims[output->rank - 1];
    *width = widths.count == 3 ? larger(0, widths.at[2]) : *width / 3;
    return true;
}
