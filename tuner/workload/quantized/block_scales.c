// Scales for blocks, as the Lt libraries and PyTorch name them.
#include "workload/quantized/calls.h"

static const struct {
    const char *modes, *block, *dtype;
} scales[] = {
    [SCALE_MX] = {"3 b block VEC32_UE8M0", "1x32", "e8m0"},
    [SCALE_NVFP4] = {"VEC16_UE4M3", "1x16", "f8"},
    [SCALE_1X128] = {"", "1x128"},
    [SCALE_1X128_ACROSS] = {"VEC128_32F", "1x128"},
    [SCALE_128X128] = {"BLK128x128_32F", "128x128"},
};

Scale block_scale_named(Record *record, const char *mode) {
    for (Scale scale = SCALE_MX; scale < COUNT_OF(scales); scale++)
        if (listed_loosely(mode, scales[scale].modes))
            return scale;
    record_decline(record, "the scale mode %.40s", mode);
    return SCALE_NONE;
}

void draft_blocks(ProblemDraft *draft, const GemmCall *call) {
    draft_text(draft, "a_block", scales[call->a.scale].block);
    draft_text(draft, "a_scale_dtype", scales[call->a.scale].dtype);
    draft_text(draft, "a_scale_layout", call->a.scale == SCALE_1X128_ACROSS ? "km" : NULL);
    draft_text(draft, "b_block", scales[call->b.scale].block);
    draft_text(draft, "b_scale_dtype", scales[call->b.scale].dtype);
    if (call->b_dtype && !(call->dtype && equal(call->dtype, call->b_dtype)))
        draft_text(draft, "b_dtype", call->b_dtype);
    if (call->b.scale == SCALE_1X128_ACROSS)
        record_assume(draft->record, "B's block scales lie in B's own order");
    if (call->c.scale > SCALE_VECTOR)
        record_decline(draft->record, "block scales on the output");
}

// CUDA's keys say all: "_a_T_b_T_c_T_as_T_bs_T_ast_4_bst_5_dscale_0_fast_0", before the bias.
bool tunableop_read_scale_modes(Record *record, GemmCall *call, const char **text) {
    static const Scale modes[] = {SCALE_SCALAR, SCALE_VECTOR,       SCALE_NVFP4,
                                  SCALE_MX,     SCALE_1X128_ACROSS, SCALE_128X128};
    if (strcasestr(*text, "_swz_"))
        record_decline(record, "swizzled block scales");
    if (!record_add_match(record, "a_mode b_mode dscale after_modes", *text,
                          "_ast_([0-5])_bst_([0-5])_dscale_(\\d+)_fast_\\d+(.*)")) {
        // MX shares its key with a scale for the tensor, but f4 comes in no other way.
        if (equal(call->dtype, "f4") && !matches("^_rw_1", *text))
            call->a.scale = call->b.scale = SCALE_MX;
        return !**text || matches("^_rw_", *text);
    }
    call->a.scale = modes[record_integer(record, "a_mode", 0, 0)];
    call->b.scale = modes[record_integer(record, "b_mode", 0, 0)];
    call->c.scale = record_integer(record, "dscale", 0, 0) ? SCALE_SCALAR : SCALE_NONE;
    *text = record_find(record, "after_modes");
    return true;
}

void ck_read_scales(Record *record, GemmCall *call) {
    if (record_find(record, "ld_scale_m"))
        call->a.scale = call->b.scale = SCALE_VECTOR;
    if (record_switch(record, "ld_scale_m") || record_switch(record, "ld_scale_n"))
        record_decline(record, "a scale for each element");
    if (record_find(record, "tile")) {
        call->a.scale = record_switch(record, "tile") ? SCALE_1X128 : SCALE_128X128;
        call->b.scale = SCALE_128X128;
    }
}
