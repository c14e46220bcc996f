// AITER's products, where Y[M, N] = X[M, K] times the transpose of W[N, K].
#include "workload/quantized/calls.h"

#include <inttypes.h>

static const char *torch_name(const char *spelling) {
    static const char *const names[] = {"float64",  "float32", "float16",
                                        "bfloat16", "int8",    "int32"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (type_name(spelling) == type_name(names[i]))
            return names[i];
    return strcasestr(spelling, "fnuz") ? "float8_e4m3fnuz" : "float8_e4m3fn";
}

static void write_origin(Record *record, const GemmCall *call, const char *dtype, const char *out) {
    const char *gfx = record_text(record, "gfx", NULL);
    int64_t cu_count = record_integer(record, "cu_num", 1, 0);
    ScopedText key = {0};
    text_add(&key, "aiter:");
    if (gfx)
        text_printf(&key, "gfx=%.*s ", (int)strcspn(gfx, " "), gfx);
    if (cu_count)
        text_printf(&key, "cu_num=%" PRId64 " ", cu_count);
    text_printf(&key,
                "M=%" PRId64 " N=%" PRId64 " K=%" PRId64
                " bias=%s dtype=torch.%s outdtype=torch.%s scaleAB=%s bpreshuffle=False",
                call->m, call->n, call->k, call->bias ? "True" : "False", torch_name(dtype),
                torch_name(out), call->a.scale ? "True" : "False");
    COPY_STRING(record->origin, key.data);
}

void aiter_read_gemm(Record *record, unsigned scheme) {
    GemmCall call = gemm_call_begin();
    call.b.transposed = true;
    gemm_call_read_sizes(&call, record, REQUIRED);
    call.bias = record_switch(record, "bias");
    record->count = record_integer(record, COUNT_COLUMN, 1, record->count);
    const char *dtype = record_text(record, TYPE_COLUMN, scheme == AITER_BF16 ? "bf16" : NULL);
    const char *out = record_text(record, OUTPUT_TYPE_COLUMN, NULL);
    call.dtype = record_type(record, dtype);
    call.out = record_type(record, out);
    bool quantized = aiter_read_quantization(record, &call, scheme);
    if (!quantized && !dtype)
        record_require_type_setting(record);
    if (record_switch(record, "scaleAB") && !quantized)
        call.a.scale = call.b.scale = SCALE_SCALAR;
    if (dtype && !quantized && !call.fields && call.batch == 1)
        write_origin(record, &call, dtype, out ? out : dtype);
    record_ignore_rest(record, RESULT_COLUMNS);
    gemm_call_add(&call, record, dtype && !quantized ? "align" : "align dtype out b_packing");
}
