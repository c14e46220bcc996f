# shellcheck shell=bash
# The quantized families give right answers on the simulator, on ragged shapes and on edge values.

# shellcheck source=tests/simulator/spoiling.sh
source "$ROOT/tests/simulator/spoiling.sh"

export SIMULATE_EDGES=1

block_fp8="dtype=f8 a_block=1x128 b_block=128x128"
mx="a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0"
int4="b_dtype=i4 b_block=1x64 b_scale_dtype=f16 zero_points=true"
mxfp4_weights="b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0"
nvfp4_weights="b_dtype=f4 b_block=1x16 b_scale_dtype=f8"

test_block_fp8_on_cdna() {
    need_clang
    simulate gfx942 'gemm_cdna_block_scaled.BM48.BN64.*.LOAD1.*' 1 \
        "gemm m=50 n=144 k=416 $block_fp8 a_scale_layout=km b_packing=aiter"
    simulate gfx950 'gemm_cdna_block_scaled.BM32.BN128.KB128.*.STAGES3.LOAD2.*' 1 \
        "gemm m=37 n=140 k=528 batch=2 $block_fp8"
}

test_block_fp8_on_rdna_and_nvidia() {
    need_clang
    simulate gfx1201 'gemm_block_scaled.BM32.*' 1 "gemm m=37 n=140 k=400 layout=rcc $block_fp8"
    simulate sm_90 'gemm_block_scaled.BM64.BN64.*' 1 \
        "gemm m=37 n=140 k=410 lda=416 ldb=416 $block_fp8 a_scale_dtype=e8m0"
}

test_microscaling() {
    need_clang
    simulate gfx950 'gemm_cdna_mx.BM32.BN64.*.LOAD2.*' 1 "gemm m=37 n=70 k=640 dtype=f8 $mx"
    simulate gfx950 'gemm_cdna_mx.BM32.BN64.*.LOAD1.*' 1 \
        "gemm m=37 n=80 k=704 dtype=f4 $mx b_packing=aiter" \
        "gemm m=19 n=70 k=416 dtype=f4 $mx b_packing=gfxtune"
}

test_narrow_weights_on_cdna() {
    need_clang
    simulate gfx950 'gemm_cdna_widened.BM16.*' 1 "gemm m=13 n=70 k=416 dtype=bf16 $int4 b_packing=gfxtune"
    simulate gfx942 'gemm_cdna_widened.BM32.*' 1 "gemm m=19 n=80 k=320 dtype=bf16 $mxfp4_weights b_packing=aiter" \
        "gemm m=19 n=70 k=208 dtype=f16 b_dtype=f8 layout=rcc"
}

test_narrow_weights_on_rdna_and_nvidia() {
    need_clang
    simulate gfx1100 'gemm_widened.BM16.*' 1 "gemm m=13 n=70 k=352 batch=2 dtype=f16 $nvfp4_weights"
    simulate sm_90 'gemm_widened.BM32.*' 1 "gemm m=19 n=70 k=416 dtype=f16 $int4" \
        "gemm m=24 n=70 k=208 dtype=bf16 b_dtype=i8 b_block=1x128 layout=ccr"
}

test_shuffled_weights_without_scales() {
    need_clang
    simulate gfx950 'gemm_cdna_thin.BM16.BN32.*.LOAD2.*' 1 "gemm m=13 n=48 k=416 dtype=i8 b_packing=aiter"
}

# The scaled instruction's scales go by position in k, and not by the lane that holds an element.
test_scales_of_the_wrong_lanes_are_caught() {
    problem="gemm m=16 n=64 k=128 dtype=f8 $mx"
    expect_caught gfx950 'gemm_cdna_mx.BM16.BN64.KB128.*.LOAD1.*.SPLIT1' cdna/operands.h \
        "word + lane / 16" "word + lane / 32 * 2" ": wrong"
}
