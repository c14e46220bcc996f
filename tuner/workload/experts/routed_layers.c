// A model's routed experts: one grouped product for all of a rank's, or a gemm for each.
#include "workload/experts/experts.h"

#include <inttypes.h>

Product model_route(Model *model, const Layer *layer, Product product) {
    int64_t experts = layer->sizes[ATTR_EXPERTS], ranks = model->variables[VAR_EP].integer;
    if (experts % ranks != 0)
        model_fail(model, "ep %" PRId64 " does not divide the number of experts, %" PRId64, ranks,
                   experts);
    // The weights' gradient sums over each expert's own tokens, which no grouped product does.
    bool sums_tokens = equal(product.layout, "crr");
    const char *form = option_text(&model->options, "experts");
    product.is_grouped = !sums_tokens && !(form && equal(form, "separate"));
    if (product.is_grouped)
        return product;
    // With few tokens, some experts get none and do not run.
    int64_t *tokens = sums_tokens ? &product.k : &product.m;
    int64_t pairs = capped_product(*tokens, layer->sizes[ATTR_TOP_K]);
    *tokens = ceil_div(pairs, larger(1, experts));
    product.count = capped_product(product.count, ceil_div(smaller(experts, pairs), ranks));
    return product;
}

void draft_expert_fields(ProblemDraft *draft, const char *fields) {
    ScopedText composed = {0};
    for (const char *at = fields; *at; at++) {
        text_add_bytes(&composed, at, 1);
        if (!ends_with(composed.data, "acc") || !draft->problem.epilogue[0])
            continue;
        composed.length -= sizeof "acc" - 1;
        text_printf(&composed, "(%s)", draft->problem.epilogue);
    }
    draft_fields(draft, composed.data);
}

void model_draft_routing(const Model *model, const Layer *layer, ProblemDraft *draft) {
    const char *skew = option_text(&model->options, "skew");
    int64_t experts = layer->sizes[ATTR_EXPERTS];
    draft_integer(draft, "groups", experts / model->variables[VAR_EP].integer);
    draft_integer(draft, "all_groups", experts);
    draft_integer(draft, "top_k", layer->sizes[ATTR_TOP_K]);
    draft_text(draft, "skew", skew ? skew : USUAL_SKEW);
    if (!skew)
        record_assume(draft->record, "a routing with skew " USUAL_SKEW "; --skew chooses others");
    // Training sorts the rows itself, and keeps what goes into the gate for the backward pass.
    if (!option_is_true(&model->options, "training"))
        draft_expert_fields(draft, layer->fields[1]);
}
