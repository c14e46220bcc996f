// What vLLM and SGLang print when they have no tuned file for a block-scaled product: "Config file
// not found at .../N=4096,K=7168,device_name=H100,dtype=fp8_w8a8,block_shape=[128,128].json"
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

// The name has no m, so the sizes are those that --tokens gives.
static void read_miss(Record *record, char *text) {
    if (!strstr(text, ".json"))
        record_refuse(record, "the file's name has no end; was the line cut short?");
    if (matches("^E=", text))
        record_decline(record, "experts without their hidden size; import the model's config.json");
    record_add_match(record, "N K dtype block_n block_k", text,
                     "^N=([^,]*),K=([^,]*),device_name=[^,]*(?:,dtype=(\\w*))?"
                     "(?:,block_shape=\\[ *(\\w*), *(\\w*) *])?");
    const char *dtype = record_text(record, "dtype", "");
    if (!listed(dtype, "fp8_w8a8 int8_w8a8") || !record_find(record, "block_k"))
        record_decline(record, "the type '%.40s'", dtype);
    GemmCall call = gemm_call_begin();
    call.b.transposed = true;
    call.n = record_integer(record, "N", 0, REQUIRED);
    call.k = record_integer(record, "K", 0, REQUIRED);
    call.dtype = *dtype == 'i' ? "i8" : "f8";
    const char *block_k = record_text(record, "block_k", "");
    call.fields = record_format(record, "out=bf16 a_block=1x%.20s b_block=%.20sx%.20s", block_k,
                                record_text(record, "block_n", ""), block_k);
    const Setting *given = settings_find(record->source->settings, "tokens");
    if (!given)
        record_assume(record, "1, 16, 128 and 2048 tokens; --tokens changes them");
    const Strings *tokens = given ? &given->values : &usual_tokens.values;
    Error error;
    for (size_t i = 0; i < tokens->count && parse_whole(tokens->items[i], 1, &call.m, &error); i++)
        gemm_call_add(&call, record, "align");
}

// A list of several paths is still one miss.
const LineFormat triton_config_line = {
    ",device_name=", "not found at.{0,4000}?[/ ]\\K[^/ ]*?,device_name=", read_miss};
