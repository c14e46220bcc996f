# shellcheck shell=bash
# NVIDIA's own compiler takes Hopper's families, whose instructions the simulator replaces.

# expect_compiled COUNT GLOB PROBLEM
expect_compiled() {
    sweep_of "$3" >sweep.yaml
    expect_status 0 gfxtune compile --arch sm_90 sweep.yaml --instances "$2" --try all --format json
    expect_equal "$(jq '.[0].compiled' out)" "$1"
}

test_both_main_loops_compile_for_gemm_and_convolution() {
    slow
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "there is no CUDA toolkit"
    export GFXTUNE_CACHE=$PWD/cache
    local both='*_hopper.*BM128.BN128.KS1.CM2.*.BUFFERS[12],*_hopper.*BM64.BN64.KS2.CM1.CN1.SPLIT2.KIB227.*'
    expect_compiled 2 "$both" "gemm m=300 n=513 k=999 dtype=i8 layout=crr epilogue=relu(acc+bias)"
    expect_compiled 2 "$both" "conv n=8 c=72 k=136 size=19x17 filter=3 pad=1 dtype=bf16"
    expect_compiled 1 '*.BN176.KS1.CM2.*.BUFFERS2.PINGPONG1' "gemm m=2048 n=4096 k=512 dtype=bf16"
    expect_compiled 1 '*_hopper.*BM128.BN64.KS1.*.BUFFERS2' "conv n=8 c=3 k=64 size=19x17 filter=7 stride=2 dtype=f16"
}

test_swapped_and_quantized_families_compile() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "there is no CUDA toolkit"
    expect_status 0 "$BUILD/tests/compile_sample" sm_90 '*_hopper_*.BM64.BN8.*.KIB113.*.SPLIT2.*,*_hopper_direct.*' 1 \
        "gemm m=4 n=4096 k=4096 dtype=f8 a_block=1x128 b_block=128x128" \
        "gemm m=4 n=4096 k=4096 dtype=bf16 b_dtype=f4 b_block=1x16 b_scale_dtype=f8 b_packing=gfxtune"
    expect_equal "$(wc -l <out)" 3
    expect_status 0 "$BUILD/tests/compile_sample" sm_90 '*_hopper_swapped.BM64.BN24.*.STREAMK1' 1 \
        "gemm m=20 n=64 k=4096 dtype=i8"
}

test_grouped_families_compile() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "there is no CUDA toolkit"
    local layer="grouped_gemm m=4 n=512 k=1024 groups=8 top_k=2"
    expect_status 0 "$BUILD/tests/compile_sample" sm_90 'grouped_hopper*.BM128.BN8.*' 1 \
        "$layer a_rows=token gate=silu(g)*u dtype=f8 a_block=1x128 b_block=128x128" \
        "$layer out_rows=pair weight=last epilogue=acc+bias dtype=f16 b_dtype=i4 b_block=1x32 b_scale_dtype=f16 b_packing=gfxtune"
    expect_equal "$(wc -l <out)" 2
}
