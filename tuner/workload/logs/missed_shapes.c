// What AITER, vLLM and SGLang print about a shape that their tuned tables lack.
#include "base/files.h"
#include "workload/aiter_gemm.h"
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <string.h>

static const char *locate_gemm(const char *line, const char *marker) {
    (void)line;
    bool has_sizes = starts_with(marker, "shape is m:") || starts_with(marker, "shape is b:");
    return has_sizes && !strstr(marker, "is tuned") ? marker : NULL;
}

// "shape is M:24, N:80, K:48 dtype='torch.bfloat16' bias=True, not found tuned config in FILE,
// will"
static void read_gemm(Record *record, char *text) {
    char *table = strcasestr(text, "not found tuned"), *rest = NULL;
    char *end = table ? strstr(table, ", ") : NULL;
    if (!end) {
        record_refuse(record, "the table's name is missing; was the line cut short?");
        return;
    }
    table[-1] = *end = '\0';
    record->strict = true;
    char *batched_bf16 = strcasestr(text, " dtype is bf16");
    if (batched_bf16)
        memcpy(batched_bf16, " dtype=   bf16", strlen(" dtype=   bf16")); // NOLINT: within the text
    for (char *name = strtok_r(text + strlen("shape is"), ":=, '\"", &rest); name;
         name = strtok_r(NULL, ":=, '\"", &rest)) {
        const char *value = strtok_r(NULL, ", '\"", &rest);
        record_add_pair(record, name, value ? value : "");
    }
    // The batched and the older 4-bit products name a library in place of the table.
    unsigned scheme = aiter_scheme(strcasestr(table, "asmGEMM") ? "a4w4" : file_name(table));
    bool typed = record_find(record, "dtype q_dtype_w");
    if (!typed && !scheme && record_find(record, "B"))
        scheme = aiter_scheme("a8w8");
    if (!typed && !scheme)
        record_decline(record, "a table whose name does not tell its types");
    aiter_read_gemm(record, scheme);
}

const LineFormat aiter_gemm_line = {"shape is ", locate_gemm, read_gemm};

// "[fused_moe] using 2stage default for ('gfx950', 256, 16, 7168, ...)"
static const char *locate_moe(const char *line, const char *marker) {
    (void)line;
    return starts_with(skip_word(marker), "using") && strstr(marker, " default for") ? marker
                                                                                     : NULL;
}

// NOLINTNEXTLINE(readability-non-const-parameter): a LineFormat's
static void read_moe(Record *record, char *text) {
    (void)text;
    aiter_decline_moe(record);
}

const LineFormat aiter_moe_line = {"[fused_moe]", locate_moe, read_moe};

// "Config file not found at
// .../N=4096,K=7168,device_name=H100,dtype=fp8_w8a8,block_shape=[128,128].json"
static const char *locate_config(const char *line, const char *marker) {
    const char *miss = strstr(line, "not found at"), *start = marker;
    while (start > line && !strchr("/ ", start[-1]))
        start--;
    // A list of several paths is still one miss.
    return miss && strstr(miss, ",device_name=") == marker ? start : NULL;
}

// The name has no m, so the sizes are those that --tokens gives.
static void read_config(Record *record, char *text) {
    char *end = strstr(text, ".json"), *block = strstr(text, "block_shape=["), *rest = NULL;
    if (!end)
        record_refuse(record, "the file's name has no end; was the line cut short?");
    if (block) {
        char *sizes = block + strlen("block_shape=[");
        *block = '\0';
        record_add_words(record, "block_n block_k", &sizes, ", ]");
    }
    for (char *word = strtok_r(text, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
        const char *name = strsep(&word, "=");
        record_add_pair(record, name, word ? word : "");
    }
    if (record_find(record, "E"))
        record_decline(record, "experts without their hidden size; import the model's config.json");
    const char *dtype = record_text(record, "dtype", "");
    if (!listed(dtype, "fp8_w8a8 int8_w8a8") || !block)
        record_decline(record, "the type '%.40s'", dtype);
    GemmCall call = gemm_call_begin();
    call.b.transposed = true;
    call.n = record_integer(record, "N", 0, REQUIRED);
    call.k = record_integer(record, "K", 0, REQUIRED);
    call.dtype = *dtype == 'i' ? "i8" : "f8";
    const char *block_k = record_text(record, "block_k", "");
    call.fields = record_format(record, "out=bf16 a_block=1x%.20s b_block=%.20sx%.20s", block_k,
                                record_text(record, "block_n", ""), block_k);
    const Strings usual = {(char *[]){"1", "16", "128", "2048"}, 4};
    const Strings *tokens = settings_for_model(record->source->settings, "tokens");
    if (!tokens)
        record_assume(record, "1, 16, 128 and 2048 tokens; --tokens changes them");
    tokens = tokens ? tokens : &usual;
    Error error;
    for (size_t i = 0; i < tokens->count && parse_whole(tokens->items[i], 1, &call.m, &error); i++)
        gemm_call_add(&call, record, "align");
}

const LineFormat triton_config_line = {",device_name=", locate_config, read_config};
