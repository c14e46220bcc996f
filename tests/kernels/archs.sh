# shellcheck shell=bash
# What the compile and simulator tests share.

# The types that each arch's matrix cores take.
# shellcheck disable=SC2034 # the tests read it
declare -A matrix_types=(
    [gfx908]="f16 bf16 i8 f32"
    [gfx90a]="f16 bf16 i8 f32 f64"
    [gfx942]="f16 bf16 i8 f32 f64 f8"
    [gfx950]="f16 bf16 i8 f32 f64 f8"
    [gfx1100]="f16 bf16 i8"
    [gfx1201]="f16 bf16 i8 f8"
    [sm_90]="f16 bf16 i8 f64 f8"
)

# Sets $llvm_version to that of the newest clang, and has gfxtune use it.
need_clang() {
    for llvm_version in 22 21 20 19 18; do
        if command -v "clang-$llvm_version" >/dev/null; then
            export GFXTUNE_CLANG=clang-$llvm_version
            return
        fi
    done
    skip "there is no clang 18 or later"
}

# expect_families FILE ARCH: the file names an instance of every family that claims the arch, but
# those with tests of their own: Hopper's, backward pooling, lowered and depthwise convolution,
# grouped GEMM, and the variants of GEMM's main loops.
expect_families() {
    local family
    expect_status 0 gfxtune instances --arch "$2" --providers gfxtune --format csv
    for family in $(tail -n +2 out | cut -d, -f2 | cut -d. -f1 | sort -u); do
        [[ $family =~ hopper|pool_backward|lowered|depthwise|^grouped_|^gemm_(cdna_|rdna|widened|block_scaled) ]] ||
            expect_in "$1" "$family."
    done
}
