// Matrix products, also those inside ONNX Runtime's fused operators.
#include "base/number.h"
#include "workload/gemm_call.h"
#include "workload/onnx/graph.h"

static void add_product(const Graph *graph, Record *record, GemmCall *call) {
    ScopedString fields = arithmetic_fields(graph, record, call->bias || operand(graph, '+'));
    call->bias = false;
    call->alpha = real_attribute(graph, "alpha", 1);
    call->fields = fields;
    gemm_call_add(call, record, "align out");
}

// C is broadcast to the output: one row is a bias, and a whole matrix is BLAS's C.
static void read_addend(const Graph *graph, Record *record, GemmCall *call) {
    const Value *c = operand(graph, 'c');
    double beta = real_attribute(graph, "beta", 1);
    if (!c || beta == 0)
        return;
    bool is_row =
        c->known && c->rank > 0 && c->dims[c->rank - 1] == call->n && value_size(c) == call->n;
    if (is_row && beta == 1)
        call->bias = true;
    else if (c->known && value_size(c) == capped_product(call->m, call->n))
        call->beta = beta;
    else
        record_decline(record, "Gemm whose C is neither a bias nor a whole matrix");
}

// The axes of A's rows. Newer operator sets keep several, and the oldest flatten A behind its
// first.
static bool add_row_axes(const Value *a, const GemmCall *call, Value *output) {
    if (call->a.transposed)
        return a->rank == 2 && a->dims[0] == call->k && value_add_axis(output, a->dims[1]);
    if (a->rank > 0 && a->dims[a->rank - 1] == call->k)
        return value_broadcast(output, a, a->rank - 1);
    return a->rank > 2 && value_span(a, 1, a->rank) == call->k &&
           value_add_axis(output, a->dims[0]);
}

bool read_gemm(const Graph *graph, Record *record, Value *output) {
    const Value *a = input(graph, 0), *b = operand(graph, 'b');
    GemmCall call = gemm_call_begin();
    call.a.transposed = integer_attribute(graph, "transA", 0) && a->rank > 1;
    call.b.transposed = integer_attribute(graph, "transB", 0);
    call.k = b->dims[call.b.transposed];
    call.n = b->dims[!call.b.transposed];
    if (call.a.transposed && a->rank > 2)
        record_decline(record, "Gemm that transposes a stack of matrices");
    if (b->rank != 2 || !add_row_axes(a, &call, output)) {
        record_refuse(record, "the shapes of A and B do not make a product");
        return false;
    }
    call.m = value_size(output);
    read_addend(graph, record, &call);
    add_product(graph, record, &call);
    return value_add_axis(output, call.n);
}

static int64_t batch_stride(Record *record, const Value *factor, int64_t batch) {
    int64_t matrices = value_span(factor, 0, factor->rank - 2);
    if (matrices != batch && matrices != 1)
        record_decline(record, "MatMul that broadcasts only some of its batch axes");
    return matrices == batch ? PACKED : 0;
}

// A factor as the product sees it. Quantized weights are packed, and stored as [N, K].
static Value factor_of(const Graph *graph, char role, const char *flag, bool *transposed) {
    Value factor = *operand(graph, role);
    *transposed = integer_attribute(graph, flag, 0) && factor.rank > 1;
    if (role == 'b' && attribute(graph, "K")) {
        *transposed = true;
        factor = (Value){.rank = 2,
                         .dims = {larger(0, integer_attribute(graph, "N", 0)),
                                  larger(0, integer_attribute(graph, "K", 0))}};
    }
    if (*transposed) {
        int64_t *last = &factor.dims[factor.rank - 1], columns = *last;
        *last = last[-1];
        last[-1] = columns;
    }
    return factor;
}

// As numpy.matmul: leading axes are broadcast, and a vector is one row or one column.
bool read_matmul(const Graph *graph, Record *record, Value *output) {
    GemmCall call = gemm_call_begin();
    const Value factors[] = {factor_of(graph, 'a', "transA", &call.a.transposed),
                             factor_of(graph, 'b', "transB", &call.b.transposed)},
                *a = factors, *b = a + 1;
    if (integer_attribute(graph, "transBatchA", 0) || integer_attribute(graph, "transBatchB", 0)) {
        record_decline(record, "%s that transposes its batch axes", graph->node->op_type);
        return false;
    }
    if (a->rank < 1 || b->rank < 1 || a->dims[a->rank - 1] != b->dims[larger(0, b->rank - 2)] ||
        !value_broadcast(output, a, (int)larger(0, a->rank - 2)) ||
        !value_broadcast(output, b, (int)larger(0, b->rank - 2))) {
        record_refuse(record, "the shapes of A and B do not make a product");
        return false;
    }
    int64_t batch = value_size(output), rows = a->rank > 1 ? a->dims[a->rank - 2] : 1;
    call.n = b->rank > 1 ? b->dims[b->rank - 1] : 1;
    call.k = a->dims[a->rank - 1];
    if (b->rank <= 2 &&
        !call.a.transposed) { // a linear layer, which every runtime runs as one product
        call.m = capped_product(batch, rows);
    } else {
        call.m = rows;
        call.batch = batch;
        call.a.stride = batch_stride(record, a, batch);
        call.b.stride = batch_stride(record, b, batch);
    }
    add_product(graph, record, &call);
    return (a->rank == 1 || value_add_axis(output, rows)) &&
           (b->rank == 1 || value_add_axis(output, call.n));
}

// ONNX Runtime's Attention begins with the projection to queries, keys and values.
bool read_attention(const Graph *graph, Record *record, Value *output) {
    Integers widths;
    if (!read_matmul(graph, record, output) || output->rank == 0 ||
        !integers_from(graph, "qkv_hidden_sizes", NO_INPUT, &widths))
        return false;
    source_remark(graph->source, REMARK_LEFT_OUT, "what Attention does after its projection");
    int64_t *width = &output->dims[output->rank - 1];
    *width = widths.count == 3 ? larger(0, widths.at[2]) : *width / 3;
    return true;
}
