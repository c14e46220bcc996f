#include "ops/quantization.h"

#include "base/number.h"
#include "ops/dtype.h"

#include <gfxtune/packing.h>

const Word quantized_dtypes[] = {
    INPUT_WORDS, {"f4", GFXTUNE_F4, .is_new = true}, {"bf8", GFXTUNE_BF8, .is_new = true}, {0}};
const Word weight_dtypes[] = {
    INPUT_WORDS, {"f4", GFXTUNE_F4}, {"bf8", GFXTUNE_BF8}, {"i4", GFXTUNE_I4}, {0}};
const Word scale_dtypes[] = {{"f32", GFXTUNE_F32}, {"f16", GFXTUNE_F16},   {"bf16", GFXTUNE_BF16},
                             {"f8", GFXTUNE_F8},   {"e8m0", GFXTUNE_E8M0}, {0}};
const Word scale_layouts[] = {{"mk", GFXTUNE_MK}, {"km", GFXTUNE_KM}, {0}};
const Word packings[] = {
    {"none", GFXTUNE_NONE}, {"aiter", GFXTUNE_AITER}, {"gfxtune", GFXTUNE_GFXTUNE}, {0}};

static void shape_blocks(Tensor *tensor, int64_t sets, int64_t down, int64_t across,
                         bool row_major) {
    tensor->batched = true;
    tensor->view = (gfxtune_view){
        3, {sets, down, across}, {down * across, row_major ? across : 1, row_major ? 1 : down}};
}

void shape_scales(const Problem *problem, const QuantizedFactors *factors, Tensor *scales) {
    int64_t k = problem_integer(problem, "k");
    int packing = (int)problem_integer(problem, "b_packing");
    Tensor *b = factors->b;
    int64_t a_block = problem_integer(problem, "a_block_k"),
            b_block = problem_integer(problem, "b_block_k");
    int64_t b_sets = problem_integer(problem, "b_sets"),
            b_blocks = problem_integer(problem, "b_block_count");
    if (packing != GFXTUNE_NONE)
        b->packed_bytes = ceil_div(view_span(&b->view) * dtype_info(b->dtype)->bits, 8);
    if (a_block)
        shape_blocks(&scales[A_SCALE], factors->a_sets,
                     ceil_div(factors->a_rows, problem_integer(problem, "a_block_rows")),
                     ceil_div(k, a_block),
                     problem_integer(problem, "a_scale_layout") == GFXTUNE_MK);
    for (Tensor *each = &scales[B_SCALE]; each <= &scales[B_ZERO]; each++) {
        if (each->role == TENSOR_UNUSED || !b_block)
            continue;
        int64_t along = ceil_div(k, b_block);
        shape_blocks(each, b_sets, along, b_blocks, problem_integer(problem, "b_row_major"));
        each->batched = b->batched;
        if (packing != GFXTUNE_NONE)
            each->packed_bytes = b_sets * dtype_info(each->dtype)->bytes *
                                 gfxtune_packed_scale_count(packing, each->dtype, b_blocks, along);
    }
}
