// PyTorch TunableOp's untuned and results files: "GemmTunableOp_Half_TN,tn_768_96_320_ld_...".
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Spreadsheets change the separator and add quotes.
static const char separators[] = ",;\t|\"' ";

static const char *locate(const char *line, const char *marker) {
    const char *end = marker + strcspn(marker, separators);
    // PyTorch's verbose messages have "op(params)", and an op alone is only a mention.
    if (memchr(marker, '(', (size_t)(end - marker)) ||
        (*end == ' ' && !strchr(",;", end[strspn(end, " ")])))
        return NULL;
    const char *start = marker;
    while (start > line && isalpha((unsigned char)start[-1]))
        start--;
    // Not PYTORCH_TUNABLEOP_ENABLED or tunableop_results0.csv.
    return start < marker ? start : NULL;
}

// Takes `prefix` and then a number off the front of `*text`, or returns false.
static bool take_number(const char **text, const char *prefix, int64_t *value) {
    size_t length = strlen(prefix);
    if (strncasecmp(*text, prefix, length) != 0)
        return false;
    const char *digits = *text + length;
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 15)
        return false;
    *value = strtoll(digits, NULL, 10);
    *text = digits + count;
    return true;
}

// CUDA's keys say all: "_a_T_b_T_c_T_as_T_bs_T_ast_4_bst_5_dscale_0_fast_0", before the bias.
static bool take_scale_modes(const char **text, GemmCall *call) {
    static const Scale modes[] = {SCALE_SCALAR, SCALE_VECTOR,       SCALE_NVFP4,
                                  SCALE_MX,     SCALE_1X128_ACROSS, SCALE_128X128};
    int64_t a = 0, b = 0, scales_output = 0, fast = 0;
    *text = strcasestr(*text, "_ast_");
    if (!take_number(text, "_ast_", &a) || !take_number(text, "_bst_", &b) || a > 5 || b > 5 ||
        !take_number(text, "_dscale_", &scales_output) || !take_number(text, "_fast_", &fast))
        return false;
    call->a.scale = modes[a];
    call->b.scale = modes[b];
    call->c.scale = scales_output ? SCALE_SCALAR : SCALE_NONE;
    return true;
}

// What follows a scaled GEMM's sizes: "_rw_1_bias_BFloat16", and perhaps "_swz_1_1".
static bool read_scaling(Record *record, GemmCall *call, const char *text) {
    int64_t row_wise = 0;
    if (strcasestr(text, "_swz_"))
        record_decline(record, "swizzled block scales");
    if (!*text)
        record_assume(record, "one scale a tensor and no bias, which older keys leave out");
    else if (strcasestr(text, "_ast_") ? !take_scale_modes(&text, call)
                                       : !take_number(&text, "_rw_", &row_wise) || row_wise > 1)
        return false;
    if (*text && strncasecmp(text, "_bias_", strlen("_bias_")) != 0)
        return false;
    // MX shares its key with a scale for the tensor, but f4 comes in no other way.
    Scale whole = call->dtype && equal(call->dtype, "f4") ? SCALE_MX : SCALE_SCALAR;
    if (!call->a.scale)
        call->a.scale = call->b.scale = row_wise ? SCALE_VECTOR : whole;
    const char *bias = *text ? text + strlen("_bias_") : "None";
    call->bias = !listed_loosely(bias, "None");
    call->bias_dtype = call->bias ? record_type(record, bias) : NULL;
    return true;
}

static bool read_params(Record *record, GemmCall *call, const char *text, bool batched,
                        bool scaled) {
    if (strchr(text, '*'))
        record_decline(record, "a key with a wildcard for a size");
    if (strspn(text, "ntcNTC") != 2)
        return false;
    call->a.transposed = tolower((unsigned char)text[0]) != 'n';
    call->b.transposed = tolower((unsigned char)text[1]) != 'n';
    text += 2;
    if (!take_number(&text, "_", &call->m) || !take_number(&text, "_", &call->n) ||
        !take_number(&text, "_", &call->k) || (batched && !take_number(&text, "_B_", &call->batch)))
        return false;
    if (!take_number(&text, "_ld_", &call->a.ld))
        record_assume(record, "packed leading dimensions, which older keys leave out");
    else if (!take_number(&text, "_", &call->b.ld) || !take_number(&text, "_", &call->c.ld))
        return false;
    if (strcasecmp(text, "_compute_bf16x9_r") == 0)
        return record_type(record, "bf16x9") != NULL;
    return scaled ? read_scaling(record, call, text) : !*text;
}

// "A_B_out", where each may hold underscores of its own, as Float8_e4m3fn does.
static void read_scaled_types(Record *record, GemmCall *call, char *text) {
    const char *types[3] = {text};
    int count = 1;
    for (char *at = text; count < 3 && (at = strchr(at, '_')); at++) {
        if (!strchr("eExX", at[1])) {
            *at = '\0';
            types[count++] = at + 1;
        }
    }
    if (count < 3) {
        record_refuse(record, "a scaled GEMM needs three types");
        return;
    }
    call->dtype = record_type(record, types[0]);
    call->out = record_type(record, types[2]);
    call->b_dtype = record_type(record, types[1]);
}

// With PYTORCH_TUNABLEOP_BLAS_LOG=1, the line also has what the key cannot say.
static void read_blas_params(Record *record, GemmCall *call, const char *map) {
    YamlTree tree;
    record_add_flow_map(record, map, &tree);
    call->out = record_type(record, record_text(record, "c_type", call->out));
    call->alpha = record_real(record, "alpha", 1);
    call->beta = record_real(record, "beta", 0);
    call->a.stride = record_integer(record, "stride_a", 0, PACKED);
    call->b.stride = record_integer(record, "stride_b", 0, PACKED);
    call->c.stride = record_integer(record, "stride_c", 0, PACKED);
    call->activation = record_activation(record, record_text(record, "activation", "none"));
    yaml_tree_free(&tree);
}

static void read_key(Record *record, char *op, const char *params, const char *map) {
    GemmCall call = gemm_call_begin();
    call.column_major = true;
    char *marker = strcasestr(op, "TunableOp_"), *transposes = strrchr(op, '_');
    if (!marker || !transposes || transposes < marker + strlen("TunableOp_")) {
        record_refuse(record, "'%.200s' lacks a type or the transposes", op);
        return;
    }
    char *types = marker + strlen("TunableOp_");
    *marker = *transposes++ = '\0';
    bool scaled = listed_loosely(op, "ScaledGemm"),
         batched = listed_loosely(op, "GemmStridedBatched");
    call.bias = listed_loosely(op, "GemmAndBias");
    if (!scaled && !batched && !call.bias && !listed_loosely(op, "Gemm"))
        record_decline(record, "the routine %.40s", op);
    if (scaled)
        read_scaled_types(record, &call, types);
    else
        call.dtype = call.out = record_type(record, types);
    if (!read_params(record, &call, params, batched, scaled))
        record_refuse(record, "'%.200s' is not a key of %.40sTunableOp", params, op);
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
    const char *map = strchr(text, '{');
    char *rest = NULL;
    char *op = strtok_r(text, separators, &rest), *params = strtok_r(NULL, separators, &rest);
    if (!params || strlen(op) + strlen(params) > 240) {
        record_refuse(record, "the key is missing or too long");
        return;
    }
    snprintf(record->origin, sizeof record->origin, "tunableop:%.240s,%.240s", op, params);
    read_key(record, op, params, map && map >= rest ? map : NULL);
}

// No line starts with "20_ld_" but the rest of a key.
static const char *joint(const char *text, const char *next) {
    const char *rest = next + strspn(next, "0123456789");
    bool goes_on = (*rest == '_' && isalnum((unsigned char)rest[1])) || starts_with(next, "ld_");
    return goes_on && strchr(text, ',') == strrchr(text, ',') ? "" : NULL;
}

const LineFormat tunableop_line = {"tunableop_", locate, read_line, joint};
