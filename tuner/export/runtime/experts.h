// One of a layer's two products. Offsets are into the workspace.
typedef struct {
    gfxtune_grouped_gemm p;        // with its defaults filled in
    gfxtune_quantizing quantizing; // of its A
    int64_t columns, codes, scales, out;
} gfxtune_stage;

typedef struct {
    gfxtune_stage up, down;
    int64_t ends, pairs, weights, maxima;
    int64_t bytes, product_bytes; // of those above, and what the products would like after them
} gfxtune_layer_plan;

static int64_t gfxtune_reserve(gfxtune_layer_plan *plan, int64_t count, int64_t dtype) {
    int64_t offset = plan->bytes;
    plan->bytes += gfxtune_pieces(count * gfxtune_type_bits(dtype), 8 * 256) * 256;
    return offset;
}

// The scales of a narrow A are its a_scale if it has blocks, and otherwise the operand d0.
static int gfxtune_plan_input(gfxtune_layer_plan *plan, gfxtune_stage *stage, int from) {
    const gfxtune_grouped_gemm *p = &stage->p;
    int64_t rows = p->a_rows == GFXTUNE_TOKEN ? p->m : p->m * p->top_k;
    gfxtune_quantization how = {rows,
                                p->k,
                                from,
                                p->dtype,
                                {p->a_block[0], p->a_block[1]},
                                p->a_scale_dtype,
                                p->a_scale_layout,
                                0};
    if (from == p->dtype)
        return p->a_rows == GFXTUNE_TOKEN || !p->a_block[0];
    if (!p->a_block[0]) {
        int is_by_row = p->d0_shape == GFXTUNE_SHAPE_M;
        if (!p->epilogue || !strstr(p->epilogue, "d0") ||
            !(is_by_row || p->d0_shape == GFXTUNE_SHAPE_SCALAR))
            return 0;
        how.block[0] = is_by_row;
        how.block[1] = is_by_row ? p->k : 0;
        how.scale_dtype = p->d0_dtype;
    }
    if (!gfxtune_plan_quantizing(&how, &stage->quantizing))
        return 0;
    stage->codes = gfxtune_reserve(plan, rows * p->k, p->dtype);
    stage->scales = gfxtune_reserve(plan, gfxtune_block_count(&stage->quantizing), how.scale_dtype);
    return 1;
}

static int gfxtune_plan_product(const gfxtune_bundle *bundle, gfxtune_layer_plan *plan,
                                const gfxtune_grouped_gemm *problem, gfxtune_stage *stage) {
    gfxtune_match match = gfxtune_find_grouped_gemm(bundle->device, problem);
    if (!match.instance)
        return 0;
    stage->p = gfxtune_grouped_gemm_settled(problem);
    stage->columns = gfxtune_epilogue_hash(problem->gate) ? stage->p.n / 2 : stage->p.n;
    stage->out = gfxtune_reserve(plan, stage->p.m * stage->p.top_k * stage->columns, stage->p.out);
    plan->product_bytes = gfxtune_most(plan->product_bytes, (int64_t)match.workspace_bytes);
    return 1;
}

static int gfxtune_is_layer(const gfxtune_experts *layer, const gfxtune_layer_plan *plan) {
    const gfxtune_grouped_gemm *up = &plan->up.p, *down = &plan->down.p;
    return up->m == down->m && up->top_k == down->top_k && up->groups == down->groups &&
           up->a_rows == GFXTUNE_TOKEN && up->out_rows == down->a_rows &&
           down->out_rows == GFXTUNE_PAIR && plan->up.columns == down->k &&
           (up->weight == GFXTUNE_NONE || down->weight == GFXTUNE_NONE) &&
           gfxtune_is_real(down->out) &&
           (!layer->weight_dtype || gfxtune_is_real(layer->weight_dtype));
}

static gfxtune_status gfxtune_plan_layer(const gfxtune_bundle *bundle, const gfxtune_experts *layer,
                                         gfxtune_layer_plan *plan) {
    const gfxtune_grouped_gemm *up = &plan->up.p;
    memset(plan, 0, sizeof *plan);
    if (!gfxtune_plan_product(bundle, plan, &layer->up, &plan->up) ||
        !gfxtune_plan_product(bundle, plan, &layer->down, &plan->down))
        return GFXTUNE_NO_INSTANCE;
    if (!gfxtune_is_layer(layer, plan))
        return GFXTUNE_BAD_LAYER;
    int usual_input = gfxtune_type_bits(up->dtype) > 8 ? up->dtype : up->out;
    if (!gfxtune_plan_input(plan, &plan->up,
                            layer->input_dtype ? layer->input_dtype : usual_input) ||
        !gfxtune_plan_input(plan, &plan->down, up->out))
        return GFXTUNE_BAD_QUANTIZATION;
    plan->ends = gfxtune_reserve(plan, up->groups, GFXTUNE_I32);
    plan->pairs = gfxtune_reserve(plan, up->m * up->top_k, GFXTUNE_I32);
    plan->weights = gfxtune_reserve(plan, up->m * up->top_k, GFXTUNE_F32);
    plan->maxima = gfxtune_reserve(plan, GFXTUNE_MOST_MAXIMA, GFXTUNE_I32);
    return GFXTUNE_OK;
}

gfxtune_status gfxtune_experts_workspace(const gfxtune_bundle *bundle, const gfxtune_experts *layer,
                                         size_t *bytes) {
    gfxtune_layer_plan plan;
    if (!bundle || !layer || !bytes)
        return GFXTUNE_NULL_POINTER;
    gfxtune_status status = gfxtune_plan_layer(bundle, layer, &plan);
    *bytes = status ? 0 : (size_t)(plan.bytes + plan.product_bytes);
    return status;
}

typedef struct {
    const gfxtune_bundle *bundle;
    gfxtune_layer_plan plan;
    gfxtune_helper_args helpers;
    char *workspace;
    size_t workspace_bytes;
    void *stream;
} gfxtune_layer_call;

// Points the product at its A, and sets up the quantizing that makes it, if there is any.
static void gfxtune_bind_input(const gfxtune_layer_call *call, const gfxtune_stage *stage,
                               const void *input, gfxtune_quantizing *q,
                               gfxtune_grouped_gemm_buffers *buffers) {
    *q = stage->quantizing;
    buffers->a = input;
    if (!q->rows)
        return;
    q->input = input;
    buffers->a = q->codes = call->workspace + stage->codes;
    q->scales = call->workspace + stage->scales;
    q->maxima = (uint32_t *)(call->workspace + call->plan.maxima);
    q->rows_are_pairs = stage->p.a_rows == GFXTUNE_PAIR;
    if (stage->p.a_rows == GFXTUNE_SORTED)
        q->live_rows = call->helpers.sorting.ends + stage->p.groups - 1;
    if (q->scaling == GFXTUNE_SCALE_TENSOR && buffers->d0) {
        gfxtune_share_one_scale(q, 1);
        q->scales = (void *)(uintptr_t)buffers->d0; // only read
    }
    *(stage->p.a_block[0] ? &buffers->a_scale : &buffers->d0) = q->scales;
}

// The first stage sorts the pairs too.
static gfxtune_status gfxtune_run_stage(const gfxtune_layer_call *call, const gfxtune_stage *stage,
                                        const gfxtune_grouped_gemm *problem, const void *input,
                                        gfxtune_grouped_gemm_buffers buffers) {
    gfxtune_helper_args p = call->helpers;
    buffers.out = call->workspace + stage->out;
    buffers.ends = p.sorting.ends;
    buffers.pairs = p.sorting.pairs;
    buffers.weights = p.sorting.weights;
    gfxtune_bind_input(call, stage, input, &p.quantizing, &buffers);
    if (stage != &call->plan.up)
        p.sorting.ends = NULL;
    gfxtune_status status = GFXTUNE_OK;
    if (p.sorting.ends || p.quantizing.rows)
        status = gfxtune_prepare(call->bundle, &p, call->stream);
    size_t used = (size_t)call->plan.bytes;
    return status
               ? status
               : gfxtune_run_grouped_gemm(call->bundle, problem, &buffers, call->workspace + used,
                                          call->workspace_bytes - used, call->stream);
}

static gfxtune_status gfxtune_sum_slots(const gfxtune_layer_call *call, void *out) {
    const gfxtune_stage *up = &call->plan.up, *down = &call->plan.down;
    gfxtune_helper_args p = call->helpers;
    gfxtune_summing summing = {call->workspace + down->out, out, down->p.out, down->columns,
                               up->p.weight == GFXTUNE_NONE && down->p.weight == GFXTUNE_NONE};
    p.summing = summing;
    return gfxtune_start_helper(call->bundle, GFXTUNE_SUM_SLOTS, gfxtune_sum_grid(&p), &p,
                                call->stream);
}

gfxtune_status gfxtune_run_experts(const gfxtune_bundle *bundle, const gfxtune_experts *layer,
                                   const gfxtune_experts_buffers *buffers, void *workspace,
                                   size_t workspace_bytes, void *stream) {
    if (!bundle || !layer || !buffers || !buffers->input || !buffers->ids || !buffers->weights ||
        !buffers->out)
        return GFXTUNE_NULL_POINTER;
    gfxtune_layer_call call = {.bundle = bundle,
                               .workspace = (char *)workspace,
                               .workspace_bytes = workspace_bytes,
                               .stream = stream};
    const gfxtune_layer_plan *plan = &call.plan;
    gfxtune_status status = gfxtune_plan_layer(bundle, layer, &call.plan);
    if (status)
        return status;
    if (!gfxtune_has_room(workspace, workspace_bytes, plan->bytes))
        return GFXTUNE_NO_WORKSPACE;
    gfxtune_routes routes = {buffers->ids,
                             buffers->weights,
                             layer->has_long_ids ? 8 : 4,
                             layer->weight_dtype ? layer->weight_dtype : GFXTUNE_F32,
                             plan->up.p.m,
                             plan->up.p.top_k,
                             layer->first_group,
                             plan->up.p.groups};
    gfxtune_sorting sorting = {(int32_t *)(call.workspace + plan->ends),
                               (int32_t *)(call.workspace + plan->pairs),
                               (float *)(call.workspace + plan->weights)};
    call.helpers.routes = routes;
    call.helpers.sorting = sorting;
    status = gfxtune_run_stage(&call, &plan->up, &layer->up, buffers->input, buffers->up);
    if (!status)
        status = gfxtune_run_stage(&call, &plan->down, &layer->down, call.workspace + plan->up.out,
                                   buffers->down);
    return status ? status : gfxtune_sum_slots(&call, buffers->out);
}
