// What MIGRAPHX_LOG_CK_GEMM=1 prints: "gpu::ck_gemm: [A, B, C]", three shapes in JSON.
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <jansson.h>
#include <string.h>

enum { MOST_AXES = 8 };

typedef struct {
    const char *type;
    int rank;
    int64_t lens[MOST_AXES], strides[MOST_AXES];
} LoggedTensor;

static bool read_numbers(const json_t *array, int count, int64_t *values) {
    for (int i = 0; i < count; i++) {
        const json_t *number = json_array_get(array, (size_t)i);
        values[i] = json_integer_value(number);
        if (!json_is_integer(number) || values[i] < 0 || values[i] > MOST_WHOLE)
            return false;
    }
    return json_array_size(array) == (size_t)count;
}

static bool read_shape(const json_t *object, LoggedTensor *shape) {
    const json_t *lens = json_object_get(object, "lens");
    shape->type = json_string_value(json_object_get(object, "type"));
    shape->rank = (int)json_array_size(lens);
    return shape->type && shape->rank >= 2 && shape->rank <= MOST_AXES &&
           read_numbers(lens, shape->rank, shape->lens) &&
           read_numbers(json_object_get(object, "strides"), shape->rank, shape->strides);
}

// The leading axes must step as one.
static CallMatrix read_matrix(Record *record, const LoggedTensor *shape) {
    int row = shape->rank - 2, column = shape->rank - 1;
    CallMatrix matrix = {.transposed = shape->strides[column] != 1};
    matrix.ld = shape->strides[matrix.transposed ? column : row];
    if (matrix.ld == 0 || (matrix.transposed && shape->strides[row] != 1 && shape->lens[row] > 1))
        record_decline(record, "a matrix that is neither row- nor column-major");
    int64_t inner_count = 1;
    for (int axis = row - 1; axis >= 0; axis--) {
        if (inner_count == 1 && shape->lens[axis] > 1)
            matrix.stride = shape->strides[axis];
        else if (shape->lens[axis] > 1 &&
                 shape->strides[axis] != capped_product(matrix.stride, inner_count))
            record_decline(record, "batch axes that no single stride describes");
        inner_count = capped_product(inner_count, shape->lens[axis]);
    }
    return matrix;
}

// As MIGraphX does when every product has the same B.
static void fold_batch(GemmCall *call) {
    if (call->b.stride != 0 || call->a.transposed || call->c.transposed ||
        call->a.stride != gemm_call_packed_stride(call, &call->a) ||
        call->c.stride != gemm_call_packed_stride(call, &call->c))
        return;
    call->m = capped_product(call->m, call->batch);
    call->batch = 1;
}

static void add_product(Record *record, const LoggedTensor *a, const LoggedTensor *b,
                        const LoggedTensor *c) {
    GemmCall call = gemm_call_begin();
    call.m = c->lens[c->rank - 2];
    call.n = c->lens[c->rank - 1];
    call.k = a->lens[a->rank - 1];
    if (a->lens[a->rank - 2] != call.m || b->lens[b->rank - 2] != call.k ||
        b->lens[b->rank - 1] != call.n)
        record_refuse(record, "the shapes of A, B and C do not make a product");
    for (int axis = 0; axis < c->rank - 2; axis++)
        call.batch = capped_product(call.batch, c->lens[axis]);
    call.a = read_matrix(record, a);
    call.b = read_matrix(record, b);
    call.c = read_matrix(record, c);
    fold_batch(&call);
    call.dtype = record_type(record, a->type);
    if (!equal(call.dtype, record_type(record, b->type)))
        record_decline(record, "mixed types");
    if (equal(call.dtype, "i8") && equal(a->type, c->type))
        record_assume(record, "an i32 output for i8, since MIGraphX logs C with A's type");
    else
        call.out = record_type(record, c->type);
    gemm_call_add(&call, record, "align out epilogue");
}

static void read_line(Record *record, char *text) {
    size_t name_length = strlen("gpu::") + strcspn(text + strlen("gpu::"), ": ");
    if (name_length != strlen("gpu::ck_gemm")) {
        record_decline(record, "the routine %.*s", (int)name_length, text);
        return;
    }
    json_error_t error;
    json_t *shapes = json_loads(strchrnul(text, '['), JSON_DISABLE_EOF_CHECK, &error);
    LoggedTensor a, b, c;
    if (!shapes)
        record_refuse(record, "%s", error.text);
    else if (json_array_size(shapes) == 3 && read_shape(json_array_get(shapes, 0), &a) &&
             read_shape(json_array_get(shapes, 1), &b) && read_shape(json_array_get(shapes, 2), &c))
        add_product(record, &a, &b, &c);
    else
        record_refuse(record, "expected three shapes, each with a type, lens and strides");
    json_decref(shapes);
}

const LineFormat migraphx_line = {"gpu::ck_gemm", "gpu::ck_gemm(?=\\S{0,80}(\\s+|:)\\[)",
                                  read_line};
