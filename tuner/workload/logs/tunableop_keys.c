// PyTorch TunableOp's untuned and results files: "GemmTunableOp_Half_TN,tn_768_96_320_ld_...".
#include "workload/gemm_call.h"
#include "workload/logs/log.h"
#include "workload/quantized/calls.h"

// Spreadsheets change the separator and add quotes.
#define SEPARATORS ",;\t|\"' "
#define SIZE "_(\\d{1,15}+)"
// A type may hold underscores of its own, as Float8_e4m3fn does.
#define TYPE "([^_]*(?:_[ex][^_]*)*+)"

// What follows a scaled GEMM's sizes: "_rw_1_bias_BFloat16", and perhaps "_swz_1_1".
static bool read_scaling(Record *record, GemmCall *call, const char *text) {
    if (!*text)
        record_assume(record, "one scale a tensor and no bias, which older keys leave out");
    bool ok = tunableop_read_scale_modes(record, call, &text) &&
              record_add_match(record, "row_wise bias_dtype", text,
                               "^(?:_rw_([01]))?(?:_bias_(?:None|(.*)))?$");
    if (!call->a.scale)
        call->a.scale = call->b.scale =
            record_switch(record, "row_wise") ? SCALE_VECTOR : SCALE_SCALAR;
    call->bias_dtype = record_type(record, record_find(record, "bias_dtype"));
    call->bias = call->bias_dtype != NULL;
    return ok;
}

static bool read_params(Record *record, GemmCall *call, const char *text, const char *routine) {
    if (strchr(text, '*'))
        record_decline(record, "a key with a wildcard for a size");
    if (!record_add_match(record, "transA transB m n k batch lda ldb ldc rest", text,
                          "^([ntc])([ntc])" SIZE SIZE SIZE "(?:_B" SIZE ")?(?:_ld" SIZE SIZE SIZE
                          ")?(.*)") ||
        !record_find(record, "batch") == listed_loosely(routine, "GemmStridedBatched"))
        return false;
    call->a.transposed = record_transposed(record, record_find(record, "transA"));
    call->b.transposed = record_transposed(record, record_find(record, "transB"));
    gemm_call_read_sizes(call, record, REQUIRED);
    call->a.ld = record_integer(record, "lda", 0, PACKED);
    call->b.ld = record_integer(record, "ldb", 0, PACKED);
    call->c.ld = record_integer(record, "ldc", 0, PACKED);
    if (call->a.ld == PACKED)
        record_assume(record, "packed leading dimensions, which older keys leave out");
    const char *rest = record_find(record, "rest");
    if (strcasecmp(rest, "_compute_bf16x9_r") == 0)
        return record_type(record, "bf16x9") != NULL;
    return listed_loosely(routine, "ScaledGemm") ? read_scaling(record, call, rest) : !*rest;
}

// With PYTORCH_TUNABLEOP_BLAS_LOG=1, the line also has what the key cannot say.
static void read_blas_params(Record *record, GemmCall *call, const char *map) {
    ScopedYamlTree tree = {0};
    record_add_flow_map(record, map, &tree);
    call->out = record_type(record, record_text(record, "c_type", call->out));
    call->alpha = record_real(record, "alpha", 1);
    call->beta = record_real(record, "beta", 0);
    call->a.stride = record_integer(record, "stride_a", 0, PACKED);
    call->b.stride = record_integer(record, "stride_b", 0, PACKED);
    call->c.stride = record_integer(record, "stride_c", 0, PACKED);
    call->activation = record_activation(record, record_text(record, "activation", "none"));
}

static void read_key(Record *record, const char *op, const char *params, const char *map) {
    if (!record_add_match(record, "routine types transposes", op,
                          "^(.*?)TunableOp_(.*)_([^_]*)$")) {
        record_refuse(record, "'%.200s' lacks a type or the transposes", op);
        return;
    }
    const char *routine = record_find(record, "routine"), *types = record_find(record, "types"),
               *transposes = record_find(record, "transposes");
    if (!listed_loosely(routine, "Gemm GemmAndBias GemmStridedBatched ScaledGemm"))
        record_decline(record, "the routine %.40s", routine);
    if (listed_loosely(routine, "ScaledGemm") &&
        !record_add_match(record, "dtype b_dtype out", types, "^" TYPE "_" TYPE "_(.*)"))
        record_refuse(record, "a scaled GEMM needs three types");
    GemmCall call = gemm_call_begin();
    call.column_major = true;
    call.bias = listed_loosely(routine, "GemmAndBias");
    call.dtype = record_type(record, record_text(record, "dtype", types));
    call.out = record_type(record, record_text(record, "out", types));
    call.b_dtype = record_type(record, record_find(record, "b_dtype"));
    if (!read_params(record, &call, params, routine))
        record_refuse(record, "'%.200s' is not a key of %.40sTunableOp", params, routine);
    if (strlen(transposes) != 2 || strncasecmp(transposes, params, 2) != 0)
        record_refuse(record, "the op and its key '%.200s' differ in their transposes", params);
    if (map)
        read_blas_params(record, &call, map);
    else
        record_assume(
            record,
            "alpha 1, beta 0 and no activation, unless set: TunableOp's keys leave them out");
    if (!map && call.batch > 1)
        record_assume(record, "batch strides of one whole matrix: TunableOp's keys leave them out");
    gemm_call_add(&call, record, "align alpha beta");
}

static void read_line(Record *record, char *text) {
    char *map = strchr(text, '{'), *rest = NULL;
    if (map) // a spreadsheet splits it into cells too
        pattern_replace("\"?[,;\t|]\"?", map, ",");
    char *op = strtok_r(text, SEPARATORS, &rest), *params = strtok_r(NULL, SEPARATORS, &rest);
    if (!params || strlen(op) + strlen(params) > 240) {
        record_refuse(record, "the key is missing or too long");
        return;
    }
    snprintf(record->origin, sizeof record->origin, "tunableop:%.240s,%.240s", op, params);
    read_key(record, op, params, map && map >= rest ? map : NULL);
}

// No line starts with "20_ld_" but the rest of a key.
static const char *joint(const char *text, const char *next) {
    bool goes_on = pattern_find("^(\\d*_[a-z\\d]|ld_)", next, strnlen(next, 64), 0);
    return goes_on && strchr(text, ',') == strrchr(text, ',') ? "" : NULL;
}

// Not PYTORCH_TUNABLEOP_ENABLED, tunableop_results0.csv, "op(params)" or an op alone in a sentence.
const LineFormat tunableop_line = {
    "tunableop_", "(?<![a-z])[a-z]+tunableop_(?=[^(" SEPARATORS "]{0,999}+(?!\\(| ++[^,;]))",
    read_line, joint};
