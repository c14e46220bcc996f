// AITER's fused mixture of experts. Its first stage gathers the tokens, multiplies and gates; the
// second projects down.
#include "base/memory.h"
#include "workload/aiter.h"
#include "workload/problem_draft.h"

#include <string.h>

// "ActivationType.Silu" is Silu.
static const char *read_enumerator(Record *record, const char *name, const char *fallback) {
    const char *value = record_text(record, name, fallback);
    if (!*value)
        record_refuse(record, "%s is missing", name);
    return strchr(value, '.') ? strchr(value, '.') + 1 : value;
}

static const char *read_activation(Record *record, bool gated) {
    static const char *const activations[][3] = {
        {"Silu", "gate=silu(g)*u", "silu"},
        {"Gelu", "gate=gelu(g)*u", "gelu"},
        {"Swiglu", "gate=min(g,7)*sigmoid(1.702*min(g,7))*(min(max(u,-7),7)+1)", NULL},
    };
    const char *name = read_enumerator(record, "act_type", "");
    for (size_t i = 0; i < COUNT_OF(activations); i++)
        if (listed_loosely(name, activations[i][0]) && (gated || activations[i][2]))
            return activations[i][gated ? 1 : 2];
    record_decline(record, "the activation %.40s", name);
    return "";
}

// Sets the types and block scales, and gives the product with the epilogue's scales.
static const char *draft_quantization(ProblemDraft *draft) {
    Record *record = draft->record;
    const char *out = record_type(record, read_enumerator(record, "dtype", ""));
    const char *a = record_type(record, record_text(record, "q_dtype_a", out));
    const char *b = record_type(record, record_text(record, "q_dtype_w", out));
    const char *scheme = read_enumerator(record, "q_type", "");
    bool plain_a = listed(a, "f32 f16 bf16"), by_token = listed_loosely(scheme, "per_Token");
    draft_text(draft, "dtype", a);
    draft_text(draft, "b_dtype", b);
    draft_text(draft, "out", out);
    if (listed_loosely(scheme, "No"))
        return "acc";
    if (listed_loosely(scheme, "per_1x128 per_128x128")) {
        draft_fields(draft, plain_a ? "b_block=128x128" : "a_block=1x128 b_block=128x128");
    } else if (listed_loosely(scheme, "per_1x32")) {
        draft_fields(draft, plain_a ? NULL : "a_block=1x32 a_scale_dtype=e8m0");
        draft_text(draft, "b_block", "1x32");
        draft_text(draft, "b_scale_dtype", equal(b, "i4") ? out : "e8m0");
    } else if (by_token || listed_loosely(scheme, "per_Tensor")) {
        draft_fields(draft, by_token ? "d0_shape=m d1_shape=n" : "d0_shape=scalar d1_shape=group");
        draft_fields(draft, "d0_dtype=f32 d1_dtype=f32");
        return "acc*d0*d1";
    } else {
        record_decline(record, "the quantization %.40s", scheme);
    }
    return "acc";
}

void aiter_read_moe(Record *record) {
    int64_t hidden = record_integer(record, "model_dim", 1, REQUIRED);
    int64_t inner = record_integer(record, "inter_dim", 1, REQUIRED);
    bool gated = record_switch(record, "use_g1u1");
    bool weighs_first = record_switch(record, "doweight_stage1");
    const char *activation = read_activation(record, gated);
    if (record_integer(record, "hidden_pad", 0, 0) ||
        record_integer(record, "intermediate_pad", 0, 0))
        record_assume(record, "the padding of the weights is multiplied too");
    record->count = record_integer(record, COUNT_COLUMN, 1, record->count);

    ProblemDraft up = draft_begin(record, "grouped_gemm");
    draft_integer(&up, "m", record_integer(record, "token", 1, REQUIRED));
    draft_integer(&up, "groups", record_integer(record, "expert", 1, REQUIRED));
    draft_integer(&up, "top_k", record_integer(record, "topk", 1, REQUIRED));
    draft_text(&up, "out_rows", "pair");
    const char *product = draft_quantization(&up);
    draft_text(&up, "epilogue", product);
    ProblemDraft down = up;
    draft_integer(&up, "n", capped_product(inner, 1 + gated));
    draft_integer(&up, "k", hidden);
    draft_text(&up, "a_rows", "token");
    draft_fields(&up, gated ? activation
                            : record_format(record, "epilogue=%s(%s)", activation, product));
    if (listed_loosely(read_enumerator(record, "gate_mode", "SEPARATED"), "INTERLEAVE") && gated)
        draft_text(&up, "gate_layout", "interleaved");
    draft_text(weighs_first ? &up : &down, "weight",
               weighs_first && gated ? "before_gate" : "last");
    draft_integer(&down, "n", hidden);
    draft_integer(&down, "k", inner);
    draft_text(&down, "a_rows", "pair");
    record_assume(record, "plain weights, though AITER shuffles them; --set b_packing= changes it");

    // Neither product is added unless both can be.
    draft_check(&up);
    draft_check(&down);
    record->name = "expert-gate-up";
    draft_add(&up, "align skew all_groups b_packing");
    record->name = "expert-down";
    draft_add(&down, "align skew all_groups b_packing");
}
