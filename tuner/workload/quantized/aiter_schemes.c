// The quantization of AITER's products, which mostly only a table's or a kernel's name tells.
#include "base/files.h"
#include "workload/quantized/calls.h"

enum { A8W8 = 2, BLOCKSCALE = 4, A4W4 = 8, MX_SCALES = 16, SHUFFLED = 32 };

static unsigned aiter_scheme(const char *names) {
    static const struct {
        const char *word;
        unsigned scheme;
    } words[] = {{"a8w8", A8W8},
                 {"I8gemm", A8W8},
                 {"blockscale", BLOCKSCALE},
                 {"a4w4", A4W4},
                 {"f4gemm", A4W4},
                 {"mxscale", BLOCKSCALE | MX_SCALES},
                 {"preshuf", SHUFFLED},
                 {"bf16_batched_", AITER_BF16}};
    unsigned scheme = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        scheme |= strcasestr(names, words[i].word) ? words[i].scheme : 0;
    return scheme;
}

unsigned aiter_scheme_of_table(const Source *source, bool names_kernels) {
    const char *rows = input_peek(&source->input), *end = strcasestr(rows, "kernelName");
    ScopedString names = formatted("%.*s", (int)(end ? end - rows : LONGEST_LINE), rows);
    return (names_kernels ? aiter_scheme(names) : 0) | aiter_scheme(file_name(source->path));
}

unsigned aiter_scheme_of_miss(Record *record, const char *table) {
    // The batched and the older 4-bit products name a library in place of the table.
    unsigned scheme = strcasestr(table, "asmGEMM") ? A4W4 : aiter_scheme(file_name(table));
    if (scheme || record_find(record, "dtype q_dtype_w"))
        return scheme;
    if (!record_find(record, "B"))
        record_decline(record, "a table whose name does not tell its types");
    return A8W8;
}

// 8-bit factors with scales. A `dtype` that is wider is the output's.
static void read_scaled_factors(Record *record, GemmCall *call, unsigned scheme) {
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

bool aiter_read_quantization(Record *record, GemmCall *call, unsigned scheme) {
    // The table of 16-bit products says all in its columns.
    if (record_find(record, "bpreshuffle"))
        scheme = (scheme & ~SHUFFLED) | (record_switch(record, "bpreshuffle") ? SHUFFLED : 0);
    bool quantized = record_find(record, "q_dtype_w") ||
                     (scheme & (A8W8 | BLOCKSCALE | A4W4) && !record_find(record, "scaleAB"));
    if (quantized)
        read_scaled_factors(record, call, scheme);
    if (scheme & SHUFFLED || call->b.scale == SCALE_MX)
        call->fields =
            record_format(record, "%s b_packing=aiter", call->fields ? call->fields : "");
    return quantized;
}
