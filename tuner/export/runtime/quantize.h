static int gfxtune_is_real(int64_t dtype) {
    return dtype == GFXTUNE_F32 || dtype == GFXTUNE_F16 || dtype == GFXTUNE_BF16;
}

static int gfxtune_is_count(int64_t value) {
    return value >= 1 && value <= INT32_MAX;
}

static int gfxtune_can_quantize(const gfxtune_quantization *how) {
    int to = how->dtype, scale = how->scale_dtype, layout = how->scale_layout;
    int has_blocks = how->block[0] || how->block[1];
    return gfxtune_is_count(how->rows) && gfxtune_is_count(how->k) &&
           gfxtune_is_real(how->input_dtype) &&
           (to == GFXTUNE_F8 || to == GFXTUNE_BF8 || to == GFXTUNE_I8 ||
            (to == GFXTUNE_F4 && (how->k | how->block[1]) % 2 == 0)) &&
           (!has_blocks || (gfxtune_is_count(how->block[0]) && gfxtune_is_count(how->block[1]) &&
                            !how->is_static)) &&
           (!scale || gfxtune_is_real(scale) || scale == GFXTUNE_F8 || scale == GFXTUNE_E8M0) &&
           (!layout || layout == GFXTUNE_MK || layout == GFXTUNE_KM);
}

// Sets all but the pointers and the live rows.
static int gfxtune_plan_quantizing(const gfxtune_quantization *how, gfxtune_quantizing *q) {
    if (!gfxtune_can_quantize(how))
        return 0;
    q->input_dtype = how->input_dtype;
    q->dtype = how->dtype;
    q->scale_dtype = how->scale_dtype ? how->scale_dtype : GFXTUNE_F32;
    q->rows = how->rows;
    q->k = how->k;
    if (how->block[0]) {
        int is_km = how->scale_layout == GFXTUNE_KM;
        q->scaling = GFXTUNE_SCALE_BLOCKS;
        q->block_rows = how->block[0];
        q->block_k = how->block[1];
        q->row_step = is_km ? 1 : gfxtune_pieces(q->k, q->block_k);
        q->k_step = is_km ? gfxtune_pieces(q->rows, q->block_rows) : 1;
    } else {
        gfxtune_share_one_scale(q, how->is_static);
    }
    // AMD's GPUs count a launch's threads in 32 bits.
    return gfxtune_block_count(q) <= INT32_MAX / gfxtune_team_size(q);
}

static gfxtune_status gfxtune_start_helper(const gfxtune_bundle *bundle, int entry, int64_t grid,
                                           const gfxtune_helper_args *p, void *stream) {
    const char *arch = gfxtune_devices[bundle->device % GFXTUNE_BORROWED].arch;
    int overlaps = strncmp(arch, "sm_", 3) == 0 && strtol(arch + 3, NULL, 10) >= 90;
    gfxtune_launch launch = {entry, {grid, 1, 1}, {GFXTUNE_HELPER_THREADS, 1, 1}, 0, overlaps};
    gfxtune_arguments arguments = {{0}};
    gfxtune_context previous;
    memcpy(arguments.words, p, sizeof *p);
    if (!bundle->helpers.found[entry] || !gfxtune_enter(bundle->context, &previous))
        return GFXTUNE_RUNTIME_FAILED;
    int ok = gfxtune_start(bundle->helpers.kernels[entry], &launch, &arguments, stream);
    gfxtune_leave(bundle->context, previous);
    return ok ? GFXTUNE_OK : GFXTUNE_RUNTIME_FAILED;
}

// Sorts and quantizes, as far as the arguments ask for either.
static gfxtune_status gfxtune_prepare(const gfxtune_bundle *bundle, const gfxtune_helper_args *p,
                                      void *stream) {
    gfxtune_status status = GFXTUNE_OK;
    if (p->quantizing.scaling == GFXTUNE_SCALE_TENSOR)
        status = gfxtune_start_helper(bundle, GFXTUNE_MEASURE, gfxtune_measure_grid(p), p, stream);
    return status
               ? status
               : gfxtune_start_helper(bundle, GFXTUNE_PREPARE, gfxtune_prepare_grid(p), p, stream);
}

static int gfxtune_has_room(const void *workspace, size_t bytes, int64_t needed) {
    return workspace && (uintptr_t)workspace % 16 == 0 && bytes >= (size_t)needed;
}

gfxtune_status gfxtune_quantize(const gfxtune_bundle *bundle, const gfxtune_quantization *how,
                                const void *input, void *codes, void *scales, void *workspace,
                                size_t workspace_bytes, void *stream) {
    gfxtune_helper_args p;
    memset(&p, 0, sizeof p);
    if (!bundle || !how || !input || !codes || !scales)
        return GFXTUNE_NULL_POINTER;
    if (!gfxtune_plan_quantizing(how, &p.quantizing))
        return GFXTUNE_BAD_QUANTIZATION;
    if (!bundle->helpers.loaded)
        return GFXTUNE_NO_INSTANCE;
    if (p.quantizing.scaling == GFXTUNE_SCALE_TENSOR &&
        !gfxtune_has_room(workspace, workspace_bytes, GFXTUNE_QUANTIZE_WORKSPACE))
        return GFXTUNE_NO_WORKSPACE;
    p.quantizing.input = input;
    p.quantizing.codes = codes;
    p.quantizing.scales = scales;
    p.quantizing.maxima = (uint32_t *)workspace;
    return gfxtune_prepare(bundle, &p, stream);
}
