# shellcheck shell=bash
# The real hip module, and the real providers, over doubles of ROCm's libraries.

# Only kernels that are also plain C can run there, so the built-in families are left out.
use_doubles() {
    [[ -d $BUILD/doubles ]] || skip "this build has no hip module"
    mkdir -p sysroot/dev
    touch sysroot/dev/kfd
    unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES ROCM_PATH
    export LD_LIBRARY_PATH=$BUILD/doubles GFXTUNE_SYSROOT=$PWD/sysroot
    export GFXTUNE_CLANG=$ROOT/tests/backend/doubles/clang
}

# For a test that must not meet the lists of solvers that the MIOpen provider has saved. They are
# kept by the library's file, so this gives it a copy of its own.
use_new_miopen() {
    mkdir -p miopen
    cp "$BUILD/doubles/libMIOpen.so" miopen
    touch -d "@$RANDOM$RANDOM" miopen/libMIOpen.so
    LD_LIBRARY_PATH=$PWD/miopen:$LD_LIBRARY_PATH
}

# Makes the folder `kernels`, with a GPU family `plain` for f32 rcr. It takes 40 us.
add_plain_family() {
    mkdir kernels
    cp "$ROOT/tests/families/example/my_gemm.c" kernels/plain.hip
    cat >kernels/plain.yaml <<EOF
family: plain
op: gemm
source: plain.hip
archs: ["gfx*"]
params: {BM: [32], BN: [32]}
supports: dtype == f32 && layout == rcr
block: 64
grid: 1
EOF
}

profile_plain() {
    gfxtune profile gemm m=5 n=7 k=9 --backend hip --kernels kernels --providers user \
        --format json "$@"
}

# tune_with PROVIDERS PROBLEM...
tune_with() {
    sweep_of "${@:2}" >sweep.yaml
    expect_status 0 gfxtune run sweep.yaml --backend hip --cache hot --providers "$1"
}
