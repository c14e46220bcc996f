# shellcheck shell=bash
# What the tests of real ROCm share. tests/rocm/run sets $ROCM_ROOT.

libraries=$ROCM_ROOT/usr/lib/x86_64-linux-gnu
unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GFXTUNE_CLANG
export ROCM_PATH=$ROCM_ROOT/usr
export ROCBLAS_TENSILE_LIBPATH=$libraries/rocblas/5/library
export HIPBLASLT_TENSILE_LIBPATH=$libraries/hipblaslt/library
export MIOPEN_SYSTEM_DB_PATH=$ROCM_ROOT/usr/share/miopen/db
export MIOPEN_CUSTOM_CACHE_DIR=$GFXTUNE_CACHE/miopen-kernels MIOPEN_USER_DB_PATH=$PWD/miopen-user
export AMD_COMGR_CACHE=0
# Debian leaves out the sources of the assembly solvers, and the others of this kind compile slowly.
export MIOPEN_DEBUG_GCN_ASM_KERNELS=0 MIOPEN_DEBUG_CONV_IMPLICIT_GEMM=0 MIOPEN_DEBUG_OPENCL_CONVOLUTIONS=0

# The packages have hipBLASLt's kernels only for RDNA.
use_rdna4() {
    export IDLE_DEVICE=gfx1201/32
}

# on_rocm COMMAND...: only programs that are linked for ROCm's loader can see its libraries.
on_rocm() {
    LD_LIBRARY_PATH=$BUILD/runtime:$libraries "$@"
}

gfxtune() {
    on_rocm "$BUILD/bin/gfxtune" "$@"
}

# tune_with PROVIDERS PROBLEM...
tune_with() {
    sweep_of "${@:2}" >sweep.yaml
    expect_status 0 gfxtune run sweep.yaml --backend hip --cache hot --providers "$1"
}
