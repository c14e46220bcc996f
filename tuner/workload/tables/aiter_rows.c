// AITER's tuned and untuned tables, where Y[M, N] = X[M, K] times the transpose of W[N, K].
#include "base/files.h"
#include "workload/gemm_call.h"
#include "workload/tables/table_rows.h"

#include <inttypes.h>
#include <string.h>

bool is_aiter_file_name(const char *path) {
    return strcasestr(file_name(path), "blockscale") || strcasestr(file_name(path), "bpreshuffle");
}

bool is_aiter_column(const char *name) {
    return listed_loosely(name, "outdtype scaleAB bpreshuffle q_dtype_w cu_num libtype");
}

static const char *torch_name(const char *spelling) {
    static const char *const names[][2] = {{"f64", "torch.float64"},     {"f32", "torch.float32"},
                                           {"f16", "torch.float16"},     {"bf16", "torch.bfloat16"},
                                           {"i8", "torch.int8"},         {"i32", "torch.int32"},
                                           {NULL, "torch.float8_e4m3fn"}};
    const char *type = type_name(spelling);
    size_t i = 0;
    while (names[i][0] && !(type && equal(names[i][0], type)))
        i++;
    return strcasestr(spelling, "fnuz") ? "torch.float8_e4m3fnuz" : names[i][1];
}

static const char *python_truth(bool value) {
    return value ? "True" : "False";
}

static void write_origin(Record *record, const GemmCall *call, const char *dtype, const char *out) {
    const char *gfx = record_text(record, "gfx", NULL);
    int64_t cu_count = record_integer(record, "cu_num", 1, 0);
    Text key = {0};
    text_add(&key, "aiter:");
    if (gfx)
        text_printf(&key, "gfx=%.*s ", (int)strcspn(gfx, " "), gfx);
    if (cu_count)
        text_printf(&key, "cu_num=%" PRId64 " ", cu_count);
    text_printf(&key,
                "M=%" PRId64 " N=%" PRId64 " K=%" PRId64
                " bias=%s dtype=%s outdtype=%s scaleAB=%s bpreshuffle=False",
                call->m, call->n, call->k, python_truth(call->bias), torch_name(dtype),
                torch_name(out), python_truth(call->a.scale != SCALE_NONE));
    COPY_STRING(record->origin, key.data);
    text_free(&key);
}

// Some of AITER's tables differ from the others in nothing but their name.
static void decline_by_file_name(Record *record) {
    const char *name = file_name(record->source->path);
    if (strcasestr(name, "blockscale"))
        record_decline(record, "block scales, as the file's name says");
    if (strcasestr(name, "bpreshuffle") && !record_find(record, "bpreshuffle"))
        record_decline(record, "shuffled weights, as the file's name says");
}

void aiter_read_row(Record *record) {
    GemmCall call = gemm_call_begin();
    call.b.transposed = true;
    call.m = record_integer(record, "M", 0, REQUIRED);
    call.n = record_integer(record, "N", 0, REQUIRED);
    call.k = record_integer(record, "K", 0, REQUIRED);
    call.batch = record_integer(record, BATCH_COLUMN, 0, 1);
    call.bias = record_switch(record, "bias");
    record->name = record_text(record, "name", "");
    record->count = record_integer(record, COUNT_COLUMN, 1, 1);
    if (record_switch(record, "bpreshuffle"))
        record_decline(record, "shuffled weights");
    decline_by_file_name(record);

    const char *quantized = record_text(record, "q_dtype_w", NULL);
    const char *dtype = quantized ? quantized : record_text(record, TYPE_COLUMN, NULL);
    const char *out = record_text(record, quantized ? "outdtype dtype" : "outdtype", NULL);
    if (!dtype)
        record_require_type_setting(record);
    if (record_switch(record, "scaleAB"))
        call.a.scale = call.b.scale = SCALE_SCALAR;
    if (quantized) {
        call.a.scale = call.b.scale = SCALE_VECTOR;
        record_assume(record, "a scale for each token and channel, as in AITER's a8w8 kernels");
    }
    if (quantized && !out && !settings_for_field(record->source->settings, "out")) {
        out = "bf16";
        record_assume(record, "a bf16 output, AITER's default; --set out=f16 changes it");
    }
    call.dtype = dtype ? record_type(record, dtype) : NULL;
    call.out = out ? record_type(record, out) : NULL;
    if (dtype && !quantized && call.batch == 1)
        write_origin(record, &call, dtype, out ? out : dtype);
    record_ignore_rest(record, "gfx cu_num libtype solidx kernelId splitK us kernelName err_ratio "
                               "tflops bw");
    gemm_call_add(&call, record, dtype && !quantized ? "align" : "align dtype out");
}
