# shellcheck shell=bash
# Faults in widening and scaling, which every candidate's first two passes must find.
# shellcheck source=tests/verify/passes.sh
source "$ROOT/tests/verify/passes.sh"

HANDLES="b_dtype, a_block, b_block, a_scale_dtype, b_scale_dtype, zero_points, b_packing, f4"
fp8="gemm m=4 n=160 k=7200 dtype=f8 a_block=1x128 b_block=64x128"
awq="gemm m=4 n=8 k=7200 dtype=f16 b_dtype=i4 b_block=1x128 b_scale_dtype=f16 zero_points=true"
nvfp4="gemm m=4 n=8 k=1000 dtype=bf16 b_dtype=f4 b_block=1x16 b_scale_dtype=f8 b_packing=gfxtune"
mxfp4="gemm m=4 n=16 k=1024 dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0 b_packing=aiter"

test_one_wrong_scale_is_caught() {
    expect_failed decimals careless_quantized.c \
        "takes_next_scale_along_k takes_next_scale_along_n sums_across_blocks" "$fp8" "$awq" "$nvfp4" "$mxfp4"
    expect_failed decimals careless_quantized.c "drops_mantissa ignores_ragged_scale" "$fp8" "$awq" "$nvfp4"
}

test_one_missing_term_is_caught() {
    expect_failed integers careless_quantized.c loses_one_term "$fp8" "$awq" "$nvfp4" "$mxfp4"
}

test_zero_points_and_the_order_of_weights_are_checked() {
    expect_failed decimals careless_quantized.c "drops_zero_points zero_points_off_by_one swaps_nibbles" "$awq"
    expect_failed decimals careless_quantized.c "swaps_nibbles ignores_packing" "$nvfp4" "$mxfp4"
}

test_every_4_bit_code_occurs() {
    local code problem
    for problem in "$awq" "$nvfp4"; do
        for code in {0..15}; do
            CODE=$code expect_status 1 passes careless_quantized.c misreads_one_code "${problem/k=7200/k=512}"
            expect_in out "decimals wrong"
        done
    done
}

test_a_weight_may_be_rounded_once_it_is_scaled() {
    expect_passed careless_quantized.c widens_weights "$awq" "${awq/k=7200/k=2}" "$nvfp4" \
        "gemm m=24 n=64 k=128 dtype=f16 b_dtype=f8 b_block=1x128" \
        "gemm m=24 n=64 k=128 dtype=f8 b_dtype=i4 b_block=1x128 b_scale_dtype=f8"
}
