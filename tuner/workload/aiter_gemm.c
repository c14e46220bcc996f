// AITER's products, where Y[M, N] = X[M, K] times the transpose of W[N, K].
#include "workload/aiter_gemm.h"
#include "base/memory.h"
#include "workload/gemm_call.h"

#include <inttypes.h>
#include <string.h>

enum { A8W8 = 1, BLOCKSCALE = 2, A4W4 = 4, MX_SCALES = 8, SHUFFLED = 16, BF16 = 32 };

unsigned aiter_scheme(const char *names) {
    static const struct {
        const char *word;
        unsigned scheme;
    } words[] = {{"a8w8", A8W8},        {"I8gemm", A8W8},       {"blockscale", BLOCKSCALE},
                 {"a4w4", A4W4},        {"f4gemm", A4W4},       {"mxscale", BLOCKSCALE | MX_SCALES},
                 {"preshuf", SHUFFLED}, {"bf16_batched_", BF16}};
    unsigned scheme = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        scheme |= strcasestr(names, words[i].word) ? words[i].scheme : 0;
    return scheme;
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

// 8-bit factors with scales. A `dtype` that is wider is the output's.
static void read_quantized(Record *record, GemmCall *call, unsigned scheme) {
    const Strings *setting = settings_for_field(record->source->settings, "dtype");
    const char *set = setting ? type_name(setting->items[0]) : NULL;
    const char *weights = record_type(record, record_text(record, "q_dtype_w", NULL));
    if (call->dtype && listed(call->dtype, "i8 f8 f4"))
        weights = weights ? weights : call->dtype;
    else
        call->out = call->out ? call->out : call->dtype;
    call->a.scale = call->b.scale = SCALE_VECTOR;
    if (scheme & A4W4) {
        call->dtype = "f4";
        call->a.scale = call->b.scale = SCALE_MX;
    } else if (scheme & BLOCKSCALE) {
        call->dtype = "f8";
        call->a.scale = scheme & SHUFFLED ? SCALE_1X128_ACROSS : SCALE_1X128;
        call->b.scale = SCALE_128X128;
        call->fields = scheme & MX_SCALES ? "a_scale_dtype=e8m0 b_scale_dtype=e8m0" : "";
    } else {
        call->dtype = weights || (set && listed(set, "i8 f8")) ? weights : "i8";
        record_assume(record, "a scale for each token and channel, as in AITER's a8w8 kernels");
        if (!weights && call->dtype)
            record_assume(record, "i8 factors; --dtype f8 changes them");
        if (!scheme && !record_find(record, "bpreshuffle"))
            record_assume(record, "plain weights; for a bpreshuffle table, --set b_packing=aiter");
    }
    if (!call->out && !settings_for_field(record->source->settings, "out")) {
        call->out = "bf16";
        record_assume(record, "a bf16 output, AITER's default; --set out=f16 changes it");
    }
}

void aiter_read_gemm(Record *record, unsigned scheme) {
    GemmCall call = gemm_call_begin();
    call.b.transposed = true;
    gemm_call_read_sizes(&call, record, REQUIRED);
    call.bias = record_switch(record, "bias");
    record->count = record_integer(record, COUNT_COLUMN, 1, record->count);
    const char *dtype = record_text(record, TYPE_COLUMN, scheme == BF16 ? "bf16" : NULL);
    const char *out = record_text(record, OUTPUT_TYPE_COLUMN, NULL);
    call.dtype = record_type(record, dtype);
    call.out = record_type(record, out);
    // The table of 16-bit products says all in its columns.
    if (record_find(record, "bpreshuffle"))
        scheme = (scheme & ~SHUFFLED) | (record_switch(record, "bpreshuffle") ? SHUFFLED : 0);
    bool quantized = record_find(record, "q_dtype_w") ||
                     (scheme & (A8W8 | BLOCKSCALE | A4W4) && !record_find(record, "scaleAB"));
    if (quantized)
        read_quantized(record, &call, scheme);
    else if (!dtype)
        record_require_type_setting(record);
    if (record_switch(record, "scaleAB") && !quantized)
        call.a.scale = call.b.scale = SCALE_SCALAR;
    if (scheme & SHUFFLED || call.b.scale == SCALE_MX)
        call.fields = record_format(record, "%s b_packing=aiter", call.fields ? call.fields : "");
    else if (dtype && !quantized && call.batch == 1)
        write_origin(record, &call, dtype, out ? out : dtype);
    record_ignore_rest(record, RESULT_COLUMNS);
    gemm_call_add(&call, record, dtype && !quantized ? "align" : "align dtype out b_packing");
}

void aiter_decline_moe(Record *record) {
    record_decline(record, "a fused mixture of experts; import the model's config.json");
}
