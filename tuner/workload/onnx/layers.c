// The operators that become problems: convolutions, pooling and matrix products.
#include "base/number.h"
#include "workload/gemm_call.h"
#include "workload/onnx/graph.h"

#include <stdlib.h>
#include <string.h>

#define CONVOLUTIONS "Conv ConvTranspose ConvInteger"
#define POOLINGS "MaxPool AveragePool GlobalAveragePool GlobalMaxPool"
#define PRODUCTS "MatMul MatMulInteger"

static const char *element_type(const Graph *graph, Record *record) {
    static const char *const types[] = {[ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT] = "f32",
                                        [ONNX__TENSOR_PROTO__DATA_TYPE__UINT8] = "u8",
                                        [ONNX__TENSOR_PROTO__DATA_TYPE__INT8] = "i8",
                                        [ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT16] = "f16",
                                        [ONNX__TENSOR_PROTO__DATA_TYPE__DOUBLE] = "f64",
                                        [ONNX__TENSOR_PROTO__DATA_TYPE__BFLOAT16] = "bf16"};
    if (graph->dtype)
        return graph->dtype;
    int type = input(graph, 0)->type;
    if (node_is(graph, "ConvInteger MatMulInteger") &&
        (graph->node->n_input > 2 || input(graph, 1)->type != type))
        record_decline(record, "%s with zero points or mixed types", graph->node->op_type);
    if (type >= 0 && (size_t)type < sizeof types / sizeof types[0] && types[type])
        return record_type(record, types[type]);
    record_decline(record, "ONNX's element type %d", type);
    return NULL;
}

// Without the attribute, the values stay as they are, but at least `least`.
static bool read_axes(const Graph *graph, const char *name, int count, int64_t least,
                      int64_t *values) {
    Integers given;
    bool ok =
        integers_from(graph, name, NO_INPUT, &given) && (!given.count || given.count == count);
    for (int i = 0; ok && i < count; i++) {
        values[i] = given.count ? given.at[i] : larger(least, values[i]);
        ok = values[i] >= least;
    }
    return ok;
}

static bool pads_to_same(const Graph *graph) {
    return has_text_attribute(graph, "auto_pad", "SAME_UPPER") ||
           has_text_attribute(graph, "auto_pad", "SAME_LOWER");
}

static void share_padding(const Graph *graph, Sliding *sliding, int axis, int64_t total) {
    bool extra_last = has_text_attribute(graph, "auto_pad", "SAME_UPPER");
    sliding->pad[axis] = extra_last ? total / 2 : total - total / 2;
    sliding->pad_end[axis] = total - sliding->pad[axis];
}

// `window` has the filter's or the whole input's shape, or is NULL.
static bool read_sliding(const Graph *graph, Record *record, const Value *window,
                         Sliding *sliding) {
    const Value *data = input(graph, 0);
    int axes = data->rank - 2;
    if (axes < 1 || axes > MOST_SPATIAL_AXES) {
        record_decline(record, "%s over %d spatial axes", graph->node->op_type, axes);
        return false;
    }
    *sliding = (Sliding){axes};
    int64_t pads[2 * MOST_SPATIAL_AXES] = {0};
    memcpy(sliding->size, data->dims + 2, (size_t)axes * sizeof(int64_t));
    if (window)
        memcpy(sliding->window, window->dims + 2, (size_t)axes * sizeof(int64_t));
    if ((window ? window->rank != data->rank : !attribute(graph, "kernel_shape")) ||
        !read_axes(graph, "kernel_shape", axes, 1, sliding->window) ||
        !read_axes(graph, "strides", axes, 1, sliding->stride) ||
        !read_axes(graph, "dilations", axes, 1, sliding->dilation) ||
        !read_axes(graph, "pads", 2 * axes, 0, pads)) {
        record_refuse(record, "the window, strides, dilations or pads do not suit the input");
        return false;
    }
    for (int i = 0; i < axes; i++) {
        sliding->pad[i] = pads[i];
        sliding->pad_end[i] = pads[axes + i];
        if (pads_to_same(graph))
            share_padding(graph, sliding, i, sliding_same_padding(sliding, i));
    }
    return true;
}

static bool add_output_axes(const Sliding *sliding, bool rounds_up, Value *output) {
    for (int i = 0; i < sliding->axes; i++) {
        int64_t before_end = sliding->size[i] + sliding->pad[i], stride = sliding->stride[i];
        int64_t room = before_end + sliding->pad_end[i] - sliding_reach(sliding, i);
        int64_t steps = rounds_up ? ceil_div(room, stride) : room / stride;
        // Rounding up adds no window that would start in the padding.
        steps -= rounds_up && steps * stride >= before_end;
        if ((room < 0 && !rounds_up) || !value_add_axis(output, steps + 1))
            return false;
    }
    return true;
}

// The size becomes that of the transposed convolution's output, which is the plain one's input.
static bool untranspose(const Graph *graph, Record *record, Sliding *sliding, Value *output) {
    int64_t extra[MOST_SPATIAL_AXES] = {0}, wanted[MOST_SPATIAL_AXES] = {0};
    bool ok = read_axes(graph, "output_padding", sliding->axes, 0, extra) &&
              read_axes(graph, "output_shape", sliding->axes, 0, wanted);
    for (int i = 0; ok && i < sliding->axes; i++) {
        int64_t size = larger(sliding->size[i], 1), stride = sliding->stride[i];
        int64_t whole = capped_product(size - 1, stride) + sliding_reach(sliding, i) + extra[i];
        if (!wanted[i] && pads_to_same(graph))
            wanted[i] = capped_product(size, stride);
        if (wanted[i])
            share_padding(graph, sliding, i, larger(0, whole - wanted[i]));
        sliding->size[i] = wanted[i] ? wanted[i] : whole - sliding->pad[i] - sliding->pad_end[i];
        if (extra[i] + larger(0, wanted[i] - whole) >= stride)
            record_decline(record, "output padding of a whole stride or more");
        ok = value_add_axis(output, sliding->size[i]);
    }
    return ok;
}

static ProblemDraft draft_over_image(const Graph *graph, Record *record, const char *op,
                                     const Sliding *sliding) {
    ProblemDraft draft = draft_begin(record, op);
    draft_integer(&draft, "n", input(graph, 0)->dims[0]);
    draft_sliding(&draft, sliding);
    draft_text(&draft, "layout", graph->layout ? graph->layout : "nchw");
    draft_text(&draft, "dtype", element_type(graph, record));
    return draft;
}

static bool read_convolution(const Graph *graph, Record *record, Value *output) {
    const Value *data = input(graph, 0), *filter = input(graph, 1);
    bool transposed = node_is(graph, "ConvTranspose");
    int64_t groups = larger(0, integer_attribute(graph, "group", 1));
    Sliding sliding;
    if (!read_sliding(graph, record, filter, &sliding))
        return false;
    int64_t k = filter->dims[0], c = capped_product(filter->dims[1], groups);
    if (data->dims[1] != (transposed ? k : c))
        record_refuse(record, "the filter does not suit the input's channels");
    bool known = value_add_axis(output, data->dims[0]) &&
                 value_add_axis(output, transposed ? c : k) &&
                 (transposed ? untranspose(graph, record, &sliding, output)
                             : add_output_axes(&sliding, false, output));
    if (!known)
        record_refuse(record, "the sizes leave no output");
    ProblemDraft draft = draft_over_image(graph, record, "conv", &sliding);
    draft_integer(&draft, "c", c);
    draft_integer(&draft, "k", k);
    draft_integer(&draft, "groups", groups);
    draft_text(&draft, "direction", transposed ? "bwd_data" : "fwd");
    draft_text(&draft, "epilogue", has_input(graph, 2) ? "acc+bias" : NULL);
    draft_add(&draft, "align");
    return known;
}

static bool read_pooling(const Graph *graph, Record *record, Value *output) {
    const Value *data = input(graph, 0);
    bool rounds_up = integer_attribute(graph, "ceil_mode", 0) && !pads_to_same(graph);
    Sliding sliding;
    if (!read_sliding(graph, record, starts_with(graph->node->op_type, "Global") ? data : NULL,
                      &sliding))
        return false;
    bool known = value_add_axis(output, data->dims[0]) && value_add_axis(output, data->dims[1]) &&
                 add_output_axes(&sliding, rounds_up, output);
    ProblemDraft draft = draft_over_image(graph, record, "pool", &sliding);
    draft_integer(&draft, "c", data->dims[1]);
    draft_text(&draft, "mode", strstr(graph->node->op_type, "Max") ? "max" : "avg");
    draft_text(&draft, "ceil_mode", rounds_up ? "true" : NULL);
    draft_text(&draft, "count_pad",
               integer_attribute(graph, "count_include_pad", 0) ? "true" : NULL);
    if (graph->node->n_output > 1 && graph->node->output[1][0]) {
        draft_text(&draft, "indices", "true");
        record_assume(record,
                      "i32 indices within a plane, for MaxPool's i64 ones within the tensor");
    }
    draft_add(&draft, "align");
    return known;
}

static double real_attribute(const Graph *graph, const char *name) {
    const Onnx__AttributeProto *found = attribute(graph, name);
    // The decimal that was meant, not all the digits of the nearest float.
    char digits[32];
    for (int precision = 1; found && precision <= 9; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, found->f);
        if (strtof(digits, NULL) == found->f)
            return strtod(digits, NULL);
    }
    return 1;
}

// C is broadcast to the output: one row is a bias, and a whole matrix is BLAS's C.
static void read_addend(const Graph *graph, Record *record, GemmCall *call) {
    const Value *c = input(graph, 2);
    double beta = real_attribute(graph, "beta");
    if (!has_input(graph, 2) || beta == 0)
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

static bool read_gemm(const Graph *graph, Record *record, Value *output) {
    const Value *a = input(graph, 0), *b = input(graph, 1);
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
    call.alpha = real_attribute(graph, "alpha");
    call.dtype = element_type(graph, record);
    read_addend(graph, record, &call);
    gemm_call_add(&call, record, "align out");
    return value_add_axis(output, call.n);
}

static int64_t batch_stride(Record *record, const Value *factor, int64_t batch) {
    int64_t matrices = value_span(factor, 0, factor->rank - 2);
    if (matrices != batch && matrices != 1)
        record_decline(record, "MatMul that broadcasts only some of its batch axes");
    return matrices == batch ? PACKED : 0;
}

// As numpy.matmul: leading axes are broadcast, and a vector is one row or one column.
static bool read_matmul(const Graph *graph, Record *record, Value *output) {
    const Value *a = input(graph, 0), *b = input(graph, 1);
    GemmCall call = gemm_call_begin();
    if (a->rank < 1 || b->rank < 1 || a->dims[a->rank - 1] != b->dims[larger(0, b->rank - 2)] ||
        !value_broadcast(output, a, (int)larger(0, a->rank - 2)) ||
        !value_broadcast(output, b, (int)larger(0, b->rank - 2))) {
        record_refuse(record, "the shapes of A and B do not make a product");
        return false;
    }
    int64_t batch = value_size(output), rows = a->rank > 1 ? a->dims[a->rank - 2] : 1;
    call.n = b->rank > 1 ? b->dims[b->rank - 1] : 1;
    call.k = a->dims[a->rank - 1];
    if (b->rank <= 2) { // a linear layer, which every runtime runs as one product
        call.m = capped_product(batch, rows);
    } else {
        call.m = rows;
        call.batch = batch;
        call.a.stride = batch_stride(record, a, batch);
        call.b.stride = batch_stride(record, b, batch);
    }
    call.dtype = element_type(graph, record);
    gemm_call_add(&call, record, "align out");
    return (a->rank == 1 || value_add_axis(output, rows)) &&
           (b->rank == 1 || value_add_axis(output, call.n));
}

bool node_is_layer(const Graph *graph) {
    static const char *const parts[] = {"Conv", "Pool", "Gemm", "MatMul", "Attention", NULL};
    for (const char *const *part = parts; *part; part++)
        if (strstr(graph->node->op_type, *part))
            return true;
    return node_is(graph, "Einsum LSTM GRU RNN MoE QMoE");
}

static bool read_known(const Graph *graph, Record *record, Value *output) {
    const char *domain = graph->node->domain ? graph->node->domain : "";
    if (!node_is(graph, CONVOLUTIONS " " POOLINGS " " PRODUCTS " Gemm") ||
        (*domain && !equal(domain, "ai.onnx"))) {
        record_decline(record, "the operator %.80s", graph->node->op_type);
        return false;
    }
    for (size_t i = 0; i < (node_is(graph, POOLINGS) ? 1 : 2); i++) {
        if (!input(graph, i)->known) {
            output->lost_at = input(graph, i)->lost_at;
            record_decline(record, "a shape that is not known after %.80s",
                           output->lost_at ? output->lost_at : "the model's inputs");
            return false;
        }
    }
    if (node_is(graph, CONVOLUTIONS))
        return read_convolution(graph, record, output);
    if (node_is(graph, POOLINGS))
        return read_pooling(graph, record, output);
    return (node_is(graph, PRODUCTS) ? read_matmul : read_gemm)(graph, record, output);
}

bool layer_read(Graph *graph, Value *output, Error *error) {
    const Onnx__NodeProto *node = graph->node;
    Record record;
    record_begin(&record, graph->source, 0);
    record.name = node->name && node->name[0] ? node->name : node->output[0];
    output->known = read_known(graph, &record, output);
    output->type = ends_with(node->op_type, "Integer") ? ONNX__TENSOR_PROTO__DATA_TYPE__INT32
                                                       : input(graph, 0)->type;
    return record_end(&record, error);
}
