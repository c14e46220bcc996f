# shellcheck shell=bash
# Faults in widening and scaling, which every candidate's first two passes must find.
# shellcheck source=tests/verify/passes.sh
source "$ROOT/tests/verify/passes.sh"

HANDLES="b_dtype, a_block, b_block, a_scale_dtype, b_scale_dtype, zero_points, b_packing, f4"
fp8="gemm m=4 n=20 k=7200 dtype=f8 a_block=1x128 b_block=8x128"
awq="gemm m=4 n=8 k=2100 dtype=f16 b_dtype=i4 b_block=1x128 b_scale_dtype=f16 zero_points=true b_packing=gfxtune"
mxfp4="gemm m=4 n=16 k=512 dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0 b_packing=aiter"

test_faults_of_block_fp8() {
    expect_failed decimals careless_quantized.c "takes_next_scale_along_k takes_next_scale_along_n \
        sums_across_blocks drops_mantissa ignores_ragged_scale" "$fp8"
}

test_faults_of_int4_weights() {
    expect_failed decimals careless_quantized.c "takes_next_scale_along_k drops_mantissa \
        drops_zero_points zero_points_off_by_one swaps_nibbles ignores_packing" "$awq"
    expect_failed integers careless_quantized.c loses_one_term "$awq"
}

test_faults_of_mxfp4() {
    expect_failed decimals careless_quantized.c "takes_next_scale_along_n swaps_nibbles ignores_packing" "$mxfp4"
}

# The ends of each type's range, and f4's two zeros.
test_a_misread_4_bit_code_is_caught() {
    CODE=7 expect_failed decimals careless_quantized.c misreads_one_code "$mxfp4"
    CODE=0 expect_failed decimals careless_quantized.c misreads_one_code "$mxfp4"
    CODE=8 expect_failed decimals careless_quantized.c misreads_one_code "$awq" "$mxfp4"
}

test_a_weight_may_be_rounded_once_it_is_scaled() {
    expect_passed careless_quantized.c widens_weights "$awq" "${awq/k=2100/k=2}"
}
