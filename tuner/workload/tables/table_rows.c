// Rows that hold our own fields, or the arguments of BLAS.
#include "workload/tables/table_rows.h"

#include "workload/gemm_call.h"

#include <math.h>
#include <strings.h>

static void read_name_and_count(Record *record) {
    record->name = record_text(record, "name layer", "");
    record->count = record_integer(record, COUNT_COLUMN, 1, 1);
}

// NULL when the settings have it.
static const char *read_type(Record *record, const char *spelling) {
    if (!spelling)
        record_require_type_setting(record);
    return spelling ? record_type(record, spelling) : NULL;
}

bool is_blas_column(const char *name) {
    return listed_loosely(name, "transA transB transposeA transposeB");
}

// Beside a_type, the column d_type is the type of D and no loose spelling of dtype.
static void rename_d_type(Record *record) {
    for (int i = 0; i < record->pair_count; i++) {
        if (strcasecmp(record->pairs[i].name, "d_type") == 0 && record_find(record, "a_type")) {
            record->pairs[i].name = "";
            record->pairs[i].used = true;
            record_add_pair(record, "out", record->pairs[i].value);
        }
    }
}

void blas_read_row(Record *record) {
    GemmCall call = gemm_call_begin();
    read_name_and_count(record);
    gemm_call_read_transposes(&call, record);
    call.m = record_integer(record, "m", 0, REQUIRED);
    call.n = record_integer(record, "n", 0, REQUIRED);
    call.k = record_integer(record, "k", 0, REQUIRED);
    call.batch = record_integer(record, BATCH_COLUMN, 0, 1);
    call.a.ld = record_integer(record, "lda", 1, PACKED);
    call.b.ld = record_integer(record, "ldb", 1, PACKED);
    call.c.ld = record_integer(record, "ldc", 1, PACKED);
    call.a.stride = record_integer(record, "stride_a", 0, PACKED);
    call.b.stride = record_integer(record, "stride_b", 0, PACKED);
    call.c.stride = record_integer(record, "stride_c", 0, PACKED);
    call.alpha = record_real(record, "alpha", NAN);
    call.beta = record_real(record, "beta", NAN);
    rename_d_type(record);
    const char *out = record_text(record, OUTPUT_TYPE_COLUMN, NULL);
    call.dtype = read_type(record, record_text(record, TYPE_COLUMN, NULL));
    call.out = out ? record_type(record, out) : NULL;
    const char *b_type = record_text(record, "b_type", NULL);
    if (b_type && call.dtype && !equal(call.dtype, record_type(record, b_type)))
        record_decline(record, "mixed types");
    record_type(record, record_text(record, "compute_type", "f32"));
    call.bias = record_switch(record, "bias bias_vector");
    call.activation =
        record_activation(record, record_text(record, "activation activation_type", "none"));
    record_ignore_rest(record, "solution_index");
    gemm_call_add(&call, record, "align dtype out alpha beta epilogue");
}

static const char *spellings_of(const char *field) {
    if (equal(field, "dtype"))
        return TYPE_COLUMN;
    if (equal(field, "out"))
        return OUTPUT_TYPE_COLUMN;
    return equal(field, "batch") ? BATCH_COLUMN : field;
}

void plain_read_row(Record *record) {
    const char *op = record_text(record, "op", NULL);
    op = op ? op : settings_word(record->source->settings, "op");
    read_name_and_count(record);
    COPY_STRING(record->origin, record_text(record, "origin", ""));
    ProblemDraft draft = draft_begin(record, op ? op : "gemm");
    for (int i = 0; draft.problem.op && i < draft.problem.op->field_count; i++) {
        const char *field = draft.problem.op->fields[i].name;
        const char *value = record_text(record, spellings_of(field), NULL);
        if (equal(field, "dtype") || (value && equal(field, "out")))
            value = read_type(record, value);
        draft_text(&draft, field, value);
    }
    if (!record_find(record, "epilogue") && record_switch(record, "bias"))
        draft_text(&draft, "epilogue", "acc+bias");
    record_ignore_rest(record, "problem");
    draft_add(&draft, NULL);
}
