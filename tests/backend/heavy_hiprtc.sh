# shellcheck shell=bash
# The real hiprtc, through our own module.

# compile_sample ARCH: an instance of each family that the arch has, and the checking kernels.
compile_sample() {
    local problem name names=()
    local problems=("gemm m=200 n=136 k=1048 dtype=bf16"
        "conv n=3 c=24 k=24 size=9x7 filter=3x3 groups=24 dtype=f16"
        "pool n=3 c=24 size=7x7 window=7x7 mode=avg")
    local -A seen=()
    export GFXTUNE_CACHE=$PWD/cache
    for problem in "${problems[@]}"; do
        names=()
        # shellcheck disable=SC2086 # a problem is several words
        for name in $(gfxtune instances $problem --arch "$1" --format json |
            jq -r '.[] | select(.applies).instance'); do
            [[ -v seen[${name%%.*}] ]] || names+=(--instances "$name")
            seen[${name%%.*}]=$name
        done
        sweep_of "$problem" >sweep.yaml
        expect_status 0 gfxtune compile --arch "$1" sweep.yaml "${names[@]}"
        cat out err >>log
    done
    [[ -v seen[gemm_matrix] && -v seen[gemm_scalar] && -v seen[conv_direct] && -v seen[pool_window] ]] ||
        fail "only ${!seen[*]} were sampled"
    # One for each family, one for each problem's reference, the checks, and the peak rate of each type.
    expect_equal "$(grep -lF "amdgcn-amd-amdhsa--$1" cache/"$1"/*.bin | wc -l)" $((${#seen[@]} + 7))
}

# Nothing but hiprtc may answer.
hide_clang() {
    mkdir no-clang
    local name
    for name in clang clang-{14..30}; do
        ln -s /bin/false "no-clang/$name"
    done
    PATH=$PWD/no-clang:$PATH
}

test_the_installed_hiprtc_compiles_for_gfx90a() {
    slow
    [[ -f $BUILD/lib/gfxtune/hiprtc.so ]] || skip "this build has no hiprtc module"
    hide_clang
    compile_sample gfx90a
}

test_rocm_6_under_rocm_path_compiles_for_gfx942_whatever_we_were_built_against() {
    slow
    [[ -f $BUILD/lib/gfxtune/hiprtc.so ]] || skip "this build has no hiprtc module"
    export ROCM_PATH=$BUILD/rocm6
    if [[ ! -f $ROCM_PATH/lib/libhiprtc.so.6 ]]; then
        command -v micromamba >/dev/null || skip "micromamba is not installed"
        micromamba create -qy -p "$ROCM_PATH" -c conda-forge hip-runtime-amd=6.3.3 ||
            skip "conda-forge's hip-runtime-amd could not be installed"
    fi
    hide_clang
    compile_sample gfx942
    local arch
    for arch in gfx950 gfx970; do
        expect_status 3 gfxtune compile --arch "$arch" sweep.yaml
        expect_in err "hiprtc 6.3.42134 does not know $arch"
    done
}
