// What MIGRAPHX_LOG_CK_GEMM=1 prints: "gpu::ck_gemm: [A, B, C]", three shapes in JSON.
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <jansson.h>

enum { MOST_AXES = 8 };

// The innermost axis comes first: the columns, the rows, then those of the batch.
typedef struct {
    const char *type;
    size_t rank;
    int64_t lens[MOST_AXES], strides[MOST_AXES];
} LoggedTensor;

static bool read_shape(json_t *object, LoggedTensor *shape) {
    json_t *lens = NULL, *strides = NULL;
    json_unpack(object, "{ss so so}", "type", &shape->type, "lens", &lens, "strides", &strides);
    shape->rank = json_array_size(lens);
    bool ok =
        shape->rank >= 2 && shape->rank <= MOST_AXES && json_array_size(strides) == shape->rank;
    for (size_t i = 0; ok && i < 2 * shape->rank; i++) {
        const json_t *number = json_array_get(i % 2 ? strides : lens, shape->rank - 1 - i / 2);
        int64_t value = (i % 2 ? shape->strides : shape->lens)[i / 2] = json_integer_value(number);
        ok = json_is_integer(number) && value >= 0 && value <= MOST_WHOLE;
    }
    return ok;
}

// The leading axes must step as one.
static CallMatrix read_matrix(Record *record, const LoggedTensor *shape) {
    CallMatrix matrix = {shape->strides[0] != 1, shape->strides[shape->strides[0] == 1]};
    if (matrix.ld == 0 || (matrix.transposed && shape->strides[1] != 1 && shape->lens[1] > 1))
        record_decline(record, "a matrix that is neither row- nor column-major");
    int64_t inner_count = 1;
    for (size_t axis = 2; axis < shape->rank; axis++) {
        if (inner_count == 1 && shape->lens[axis] > 1)
            matrix.stride = shape->strides[axis];
        else if (shape->lens[axis] > 1 &&
                 shape->strides[axis] != capped_product(matrix.stride, inner_count))
            record_decline(record, "batch axes that no single stride describes");
        inner_count = capped_product(inner_count, shape->lens[axis]);
    }
    return matrix;
}

static void add_product(Record *record, const LoggedTensor *a, const LoggedTensor *b,
                        const LoggedTensor *c) {
    GemmCall call = gemm_call_begin();
    call.m = c->lens[1];
    call.n = c->lens[0];
    call.k = a->lens[0];
    if (a->lens[1] != call.m || b->lens[1] != call.k || b->lens[0] != call.n)
        record_refuse(record, "the shapes of A, B and C do not make a product");
    for (size_t axis = 2; axis < c->rank; axis++)
        call.batch = capped_product(call.batch, c->lens[axis]);
    call.a = read_matrix(record, a);
    call.b = read_matrix(record, b);
    call.c = read_matrix(record, c);
    // When every product has the same B, MIGraphX runs them as one.
    if (call.b.stride == 0 && !call.a.transposed && !call.c.transposed &&
        call.a.stride == gemm_call_packed_stride(&call, &call.a) &&
        call.c.stride == gemm_call_packed_stride(&call, &call.c)) {
        call.m = capped_product(call.m, call.batch);
        call.batch = 1;
    }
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
    if (record_add_match(record, "routine", text, "^(gpu::ck_gemm[^: ]{1,60})"))
        record_decline(record, "the routine %s", record_find(record, "routine"));
    json_error_t error;
    json_auto_t *shapes = json_loads(strchrnul(text, '['), JSON_DISABLE_EOF_CHECK, &error);
    LoggedTensor a = {0}, b = {0}, c = {0};
    if (!shapes)
        record_refuse(record, "%s", error.text);
    else if (json_array_size(shapes) == 3 && read_shape(json_array_get(shapes, 0), &a) &&
             read_shape(json_array_get(shapes, 1), &b) && read_shape(json_array_get(shapes, 2), &c))
        add_product(record, &a, &b, &c);
    else
        record_refuse(record, "expected three shapes, each with a type, lens and strides");
}

const LineFormat migraphx_line = {"gpu::ck_gemm", "gpu::ck_gemm(?=\\S{0,80}(\\s+|:)\\[)",
                                  read_line};
