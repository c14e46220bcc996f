#include "workload/gemm_call.h"

#include "workload/experts/experts.h"
#include "workload/quantized/calls.h"

#include <math.h>

GemmCall gemm_call_begin(void) {
    const CallMatrix packed = {.ld = PACKED, .stride = PACKED};
    return (GemmCall){.batch = 1, .a = packed, .b = packed, .c = packed, .alpha = NAN, .beta = NAN};
}

int64_t call_extent(const GemmCall *call, const CallMatrix *matrix, bool along) {
    int64_t rows = matrix == &call->b ? call->k : call->m;
    int64_t columns = matrix == &call->a ? call->k : call->n;
    bool by_columns = call->column_major != matrix->transposed;
    return by_columns == along ? rows : columns;
}

int64_t gemm_call_packed_stride(const GemmCall *call, const CallMatrix *matrix) {
    int64_t ld = matrix->ld == PACKED ? call_extent(call, matrix, true) : matrix->ld;
    return capped_product(ld, call_extent(call, matrix, false));
}

bool record_transposed(Record *record, const char *letter) {
    if (!listed_loosely(letter, "N T C"))
        record_refuse(record, "the transpose '%.200s' is not N, T or C", letter);
    return !listed_loosely(letter, "N");
}

void gemm_call_read_sizes(GemmCall *call, Record *record, int64_t fallback) {
    call->m = record_integer(record, "M sizem", 0, fallback);
    call->n = record_integer(record, "N sizen", 0, fallback);
    call->k = record_integer(record, "K sizek", 0, fallback);
    call->batch = record_integer(record, BATCH_COLUMN, 0, 1);
}

const char *record_activation(Record *record, const char *name) {
    if (listed_loosely(name, "gelu"))
        return "gelu_tanh"; // what hipBLASLt and cuBLASLt compute
    if (listed_loosely(name, "relu silu swish"))
        return listed_loosely(name, "relu") ? "relu" : "silu";
    if (!listed_loosely(name, "none"))
        record_decline(record, "the activation %.40s", name);
    return NULL;
}

void record_require_type_setting(Record *record) {
    if (!settings_for_field(record->source->settings, "dtype"))
        record_fail(record, RECORD_FATAL, "the type is not given; add it, as in --set dtype=bf16");
}

// The transpose of a column-major product is a row-major one over the same memory.
static GemmCall as_row_major(const GemmCall *call) {
    GemmCall swapped = *call;
    swapped.column_major = false;
    swapped.m = call->n;
    swapped.n = call->m;
    swapped.a = call->b;
    swapped.b = call->a;
    swapped.dtype = call->b_dtype ? call->b_dtype : call->dtype;
    swapped.b_dtype = call->dtype;
    return call->column_major ? swapped : *call;
}

static void draft_matrix(ProblemDraft *draft, const GemmCall *call, const CallMatrix *matrix,
                         const char *ld_field, const char *stride_field) {
    bool never_stepped = call_extent(call, matrix, false) == 1;
    if (matrix->ld != PACKED && never_stepped && matrix->ld < call_extent(call, matrix, true))
        record_assume(draft->record, "a single row's leading dimension is at least its length");
    else if (matrix->ld != PACKED)
        draft_integer(draft, ld_field, matrix->ld);
    // Logs print any stride for a single product, and it means nothing.
    if (matrix->stride != PACKED && call->batch > 1)
        draft_integer(draft, stride_field, matrix->stride);
}

static void draft_scale(ProblemDraft *draft, Scale scale, const char *axis, int *operands,
                        Text *epilogue) {
    if (scale != SCALE_SCALAR && scale != SCALE_VECTOR)
        return;
    int number = (*operands)++;
    ScopedString fields = formatted("d%d_dtype=f32 d%d_shape=%s", number, number,
                                    scale == SCALE_SCALAR ? "scalar" : axis);
    draft_fields(draft, fields);
    text_printf(epilogue, "*d%d", number);
}

static void draft_epilogue(ProblemDraft *draft, const GemmCall *call) {
    ScopedText epilogue = {0};
    int operands = 0;
    text_printf(&epilogue, "%s(acc", call->activation ? call->activation : "");
    draft_scale(draft, call->a.scale, "m", &operands, &epilogue);
    draft_scale(draft, call->b.scale, "n", &operands, &epilogue);
    if (operands && fabs(call->beta) > 0)
        record_decline(draft->record, "scales on A and B together with beta");
    text_add(&epilogue, call->bias ? "+bias)" : ")");
    draft_scale(draft, call->c.scale, "n", &operands, &epilogue);
    draft_text(draft, "epilogue", equal(epilogue.data, "(acc)") ? NULL : epilogue.data);
    draft_text(draft, "bias_dtype", call->bias_dtype);
}

void gemm_call_add(const GemmCall *call, Record *record, const char *suppliable) {
    const GemmCall ours = as_row_major(call);
    const char layout[] = {ours.a.transposed ? 'c' : 'r', ours.b.transposed ? 'c' : 'r',
                           ours.c.transposed ? 'c' : 'r', '\0'};
    if (!ours.m || !ours.n || !ours.k || !ours.batch)
        record_decline(record, "a size of 0");
    ProblemDraft draft = draft_begin(record, "gemm");
    draft_integer(&draft, "m", ours.m);
    draft_integer(&draft, "n", ours.n);
    draft_integer(&draft, "k", ours.k);
    draft_text(&draft, "layout", layout);
    if (ours.batch != 1)
        draft_integer(&draft, "batch", ours.batch);
    draft_matrix(&draft, &ours, &ours.a, "lda", "stride_a");
    draft_matrix(&draft, &ours, &ours.b, "ldb", "stride_b");
    draft_matrix(&draft, &ours, &ours.c, "ldc", "stride_c");
    draft_real(&draft, "alpha", ours.alpha);
    draft_real(&draft, "beta", ours.beta);
    draft_text(&draft, "dtype", ours.dtype);
    draft_text(&draft, "out", ours.out);
    draft_blocks(&draft, &ours);
    draft_epilogue(&draft, &ours);
    draft_fields(&draft, ours.fields);
    if (record->groups)
        draft_add_groups(&draft);
    else
        draft_add(&draft, suppliable);
}
