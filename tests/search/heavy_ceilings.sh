# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

test_a_run_measures_the_ceilings_of_its_types_and_no_time_is_below_the_floor() {
    sweep_of "gemm m=32 n=32 k=256" "gemm m=32 n=32 k=256 dtype=f16" >sweep.yaml
    stage 1
    expect_status 0 tune
    expect_sql "SELECT name FROM ceilings WHERE coalesce(gbps, tflops) > 0 ORDER BY 1" $'f16\nf32\nmemory'
    expect_sql "SELECT count(*) FROM best WHERE floor_us > 0 AND floor_us < time_us" 2
}

test_the_kernels_compile_for_amd() {
    need_clang
    expect_status 0 build_ceilings gfx942 bf16
    expect_status 0 build_ceilings gfx1100 i8
    ((llvm_version < 20)) || expect_status 0 build_ceilings gfx950 f8
}

test_the_kernels_compile_for_nvidia() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "there is no CUDA toolkit"
    expect_status 0 build_ceilings sm_90 bf16 f64
}
