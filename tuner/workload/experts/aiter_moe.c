// AITER's fused mixture of experts, from a row of its tables or its line about a missing row. The
// first stage gathers the tokens, multiplies and gates; the second projects down.
#include "workload/experts/experts.h"
#include "workload/logs/log.h"
#include "workload/quantized/scheme.h"

// "ActivationType.Silu" is Silu.
static const char *read_enumerator(Record *record, const char *name, const char *fallback) {
    const char *value = record_text(record, name, fallback);
    if (!value)
        record_refuse(record, "%s is missing", name);
    value = value ? value : "";
    return strchr(value, '.') ? strchr(value, '.') + 1 : value;
}

static const char *read_activation(Record *record, bool gated) {
    static const char *const activations[][3] = {
        {"Silu", "epilogue=silu(acc)", "gate=silu(g)*u"},
        {"Gelu", "epilogue=gelu(acc)", "gate=gelu(g)*u"},
        {"Swiglu", NULL, "gate=min(g,7)*sigmoid(1.702*min(g,7))*(min(max(u,-7),7)+1)"},
        {"Situv2", NULL, "gate=4*tanh(g/4)*sigmoid(g)*25*tanh(u/25)"},
    };
    const char *name = read_enumerator(record, "act_type", NULL);
    for (size_t i = 0; i < COUNT_OF(activations); i++)
        if (listed_loosely(name, activations[i][0]) && activations[i][1 + gated])
            return activations[i][1 + gated];
    record_decline(record, "the activation %.40s", name);
    return "";
}

// The kind of scales holds for each factor that is narrower than the output.
static Scheme read_scheme(Record *record, const char *dtype) {
    static const char *const kinds[][2] = {{"No", "none"},
                                           {"per_Tensor", "fp8"},
                                           {"per_Token", "fp8-channel"},
                                           {"per_1x128 per_128x128", "fp8-block"},
                                           {"per_1x32", "mxfp8"}};
    const char *kind = read_enumerator(record, "q_type", NULL), *name = kind;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        name = listed_loosely(kind, kinds[i][0]) ? kinds[i][1] : name;
    Scheme scheme = scheme_named(name);
    for (int i = 0; i < 2; i++) {
        Storage *storage = i ? &scheme.weights : &scheme.inputs;
        const char *type =
            record_type(record, read_enumerator(record, i ? "q_dtype_w" : "q_dtype_a", NULL));
        COPY_STRING(storage->type, type);
        if (equal(type, dtype))
            *storage = (Storage){0};
    }
    return scheme;
}

static ProblemDraft draft_stage(Record *record, int64_t n, int64_t k, const char *fields) {
    const char *dtype = record_type(record, read_enumerator(record, "dtype", NULL));
    Scheme scheme = read_scheme(record, dtype);
    ProblemDraft draft = draft_begin(record, "grouped_gemm");
    draft_integer(&draft, "m", record_integer(record, "token", 1, REQUIRED));
    draft_integer(&draft, "n", n);
    draft_integer(&draft, "k", k);
    draft_integer(&draft, "groups", record_integer(record, "expert", 1, REQUIRED));
    draft_integer(&draft, "top_k", record_integer(record, "topk", 1, REQUIRED));
    draft_text(&draft, "dtype", dtype);
    draft_scheme(&draft, &scheme, dtype, k, false);
    draft_expert_fields(&draft, fields);
    if (!settings_for_field(record->source->settings, "skew")) {
        draft_text(&draft, "skew", USUAL_SKEW);
        record_assume(record, "a routing with skew " USUAL_SKEW "; --skew chooses others");
    }
    draft_check(&draft);
    return draft;
}

void aiter_read_experts(Record *record) {
    int64_t hidden = record_integer(record, "model_dim", 1, REQUIRED);
    int64_t inner = record_integer(record, "inter_dim", 1, REQUIRED);
    if (!record_text(record, "use_g1u1", NULL) || !record_text(record, "doweight_stage1", NULL))
        record_refuse(record, "use_g1u1 or doweight_stage1 is missing");
    bool gated = record_switch(record, "use_g1u1"),
         weighs_first = record_switch(record, "doweight_stage1");
    bool interleaved =
        listed_loosely(read_enumerator(record, "gate_mode", "SEPARATED"), "INTERLEAVE");
    if (equal(record_text(record, "topk", ""), "-1"))
        record_decline(record, "a row with a wildcard for topk");
    if (weighs_first && !gated)
        record_decline(record, "a routing weight before an activation that is no gate");
    const char *first = record_format(record, "a_rows=token %s%s%s", read_activation(record, gated),
                                      interleaved && gated ? " gate_layout=interleaved" : "",
                                      weighs_first ? " weight=before_gate" : "");
    const char *second = weighs_first ? "out_rows=pair" : "out_rows=pair weight=last";
    // Both are checked before either is added.
    ProblemDraft up = draft_stage(record, capped_product(inner, 1 + gated), hidden, first),
                 down = draft_stage(record, hidden, inner, second);
    record_assume(record, "weights as a model's import has them, not in AITER's shuffle");
    record->count = record_integer(record, COUNT_COLUMN, 1, record->count);
    record->name = gated ? "expert-gate-up" : "expert-up";
    draft_add(&up, "align skew all_groups");
    record->name = "expert-down";
    draft_add(&down, "align skew all_groups");
}

// "[fused_moe] using 2stage default for ('gfx950', 256, 16, 7168, ..., <ActivationType.Silu: 0>,
// ..., True, False)". Older keys lack the first one or two.
static void read_miss(Record *record, char *text) {
    pattern_replace("[<'\" ]|: \\d+>", text, "");
#define VALUE "([\\w.]+)"
    if (!record_add_match(
            record,
            "token model_dim inter_dim expert topk act_type dtype q_dtype_a q_dtype_w "
            "q_type use_g1u1 doweight_stage1",
            text,
            "defaultfor\\((?:gfx\\w+,)?(?:\\d+,)?(\\d+),(\\d+),(\\d+),(\\d+),(\\d+),(Act[\\w.]+)"
            "," VALUE "," VALUE "," VALUE "," VALUE "," VALUE "," VALUE "\\)"))
        record_refuse(record, "the key is not whole; was the line cut short?");
    aiter_read_experts(record);
}

const LineFormat aiter_moe_line = {"[fused_moe]", "\\[fused_moe] +using(?=.{0,80} default for)",
                                   read_miss};
