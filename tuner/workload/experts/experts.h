// Mixtures of experts, as grouped products.
#ifndef GFXTUNE_WORKLOAD_EXPERTS_EXPERTS_H
#define GFXTUNE_WORKLOAD_EXPERTS_EXPERTS_H

#include "workload/models/model.h"

// No file tells how uneven the routing is. docs/models.md has the reasons for this value.
#define USUAL_SKEW "0.5"

// As draft_fields, but `acc` in them stands for the epilogue that the draft has so far.
void draft_expert_fields(ProblemDraft *draft, const char *fields);
// What a product of a routed layer is for one rank's experts: grouped, or a gemm for each.
Product model_route(Model *model, const Layer *layer, Product product);
void model_draft_routing(const Model *model, const Layer *layer, ProblemDraft *draft);
// A row of one of AITER's tables for fused mixtures of experts.
void aiter_read_experts(Record *record);

// A hipblaslt-bench command with --grouped_gemm repeats its sizes for each group. This edits the
// options into those of one product with the rows of all, and sets the record's `groups`.
void fold_groups(Record *record, char *options);
// Adds the grouped product that such a record's gemm stands for.
void draft_add_groups(const ProblemDraft *gemm);

#endif
