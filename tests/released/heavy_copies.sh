# shellcheck shell=bash
# A user's copies of the first release's own families still compile against today's headers.
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

COPIES=(--kernels "$ROOT/tests/released/built_in_copies" --providers user)

# compile_first ARCH GLOB PROBLEM: compiles the first such instance that applies.
compile_first() {
    local instance
    expect_status 0 gfxtune instances "$3" --arch "$1" --instances "$2" "${COPIES[@]}" --format json
    instance=$(jq -er 'map(select(.applies))[0].instance' out)
    sweep_of "$3" >sweep.yaml
    expect_status 0 gfxtune compile sweep.yaml --arch "$1" --instances "$instance" "${COPIES[@]}"
}

test_on_the_cpu_they_are_right() {
    sweep_of "gemm m=33 n=35 k=37 dtype=bf16 epilogue=relu(acc+bias)" >sweep.yaml
    gfxtune run sweep.yaml --cache hot --instances 'gemm_my_portable.*NR8*' "${COPIES[@]}"
    expect_sql "SELECT status FROM results" ok
}

test_for_amd_they_compile() {
    need_clang
    compile_first gfx942 'my_gemm_cdna.*.LOAD2.*' "gemm m=64 n=64 k=512 dtype=f16"
    compile_first gfx1100 'conv_my_matrix.*' "conv n=1 c=16 k=16 size=8x8 filter=3 dtype=f16"
    compile_first gfx942 'my_pool_window.*' "pool n=1 c=16 size=8x8 window=3 dtype=f16"
}

test_for_hopper_they_compile() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "built without nvrtc"
    compile_first sm_90 'my_gemm_hopper.*.BUFFERS0*' "gemm m=16 n=4096 k=4096 dtype=bf16"
    compile_first sm_90 'my_gemm_hopper.BM128.*.BUFFERS2*' "gemm m=4096 n=4096 k=4096 dtype=bf16"
}
