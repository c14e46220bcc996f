# shellcheck shell=bash
# Every GPU family compiles for every arch that it claims, with the right matrix instruction.

# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

declare -A mnemonics=(
    [f16]='f32_[0-9x]+_?f16' [bf16]='f32_[0-9x]+_?bf16' [i8]='i32_[0-9x]+_?iu?8'
    [f32]='f32_[0-9x]+_?f32' [f64]='f64_[0-9x]+_?f64' [f8]='f32_[0-9x]+_(fp8_fp8|f8f6f4)'
)
layouts=(rcr rrr crc ccr rcc crr)

# Each listed instance holds the matrix instruction for its type, and at most one spills.
check_amd_code() {
    local name code problem dtype spilling=()
    while IFS=$'\t' read -r name code _ problem; do
        dtype=${problem##*dtype=}
        "llvm-objdump-$llvm_version" -d "$code" >listing
        grep -Eq "v_(mfma|wmma)_${mnemonics[$dtype]}" listing ||
            fail "$name has no matrix instruction for $problem"
        "llvm-readelf-$llvm_version" --notes "$code" >notes
        [[ $(awk '/private_segment_fixed_size/ {print $NF}' notes | sort -u) == 0 ]] ||
            spilling+=("$name")
    done <"$1"
    ((${#spilling[@]} <= 1)) || fail "these spill: ${spilling[*]}"
}

# check_amd ARCH TURN: each turn starts from another layout, and takes other types for the rest.
check_amd() {
    local arch=$1 turn=$2 types dtype problems=()
    need_clang
    read -ra types <<<"${matrix_types[$arch]}"
    for dtype in "${types[@]}"; do
        problems+=("gemm m=128 n=4096 k=4096 layout=${layouts[turn++ % 6]} dtype=$dtype")
    done
    local conv="conv n=8 c=64 k=64 size=28x28 filter=3x3 pad=1 dtype=${types[turn % ${#types[@]}]}"
    local contraction="contraction m=32x32 n=32x32 k=8x32 dtype=${types[(turn + 1) % ${#types[@]}]}"
    compile_sample "$arch" '*_matrix.*,*_cdna.*' 1 "${problems[@]}" "$conv" "$contraction" >compiled
    check_amd_code compiled

    local depthwise="conv n=8 c=64 k=64 groups=64 size=28x28 filter=3x3 dtype=${types[0]}"
    local pool="pool n=8 c=64 size=7x7 window=7x7 indices=true dtype=${types[turn % 2]}"
    compile_sample "$arch" '*_scalar.*,*_direct.*,pool_*' 1 "${problems[$2 % ${#types[@]}]}" \
        "$depthwise" "$contraction" "$pool" >>compiled
    compile_sample "$arch" 'conv_folded.*,pool_strip.*' 1 "conv n=8 c=3 k=64 size=224x224 filter=7 dtype=f16" \
        "pool n=8 c=64 size=56x56 window=3 stride=2 dtype=f16" >>compiled
    [[ ${matrix_types[$arch]} == *f32* ]] ||
        compile_sample "$arch" '*_fma.*' 1 "gemm m=128 n=4096 k=4096" "${conv% *}" "${contraction% *}" >>compiled
    expect_families compiled "$arch"

    # This builds the reference and checking kernels as well.
    sweep_of "${problems[-1]}" "$conv" "$contraction" "$pool" >sweep.yaml
    expect_status 0 gfxtune compile --arch "$arch" --providers gfxtune \
        --instances "$(tail -n 1 compiled | cut -f1)" sweep.yaml
}

test_gfx908() {
    slow
    check_amd gfx908 0
}

test_gfx90a() {
    slow
    check_amd gfx90a 1
}

test_gfx942() {
    check_amd gfx942 2
}

test_gfx950() {
    check_amd gfx950 3
}

test_gfx1100() {
    slow
    check_amd gfx1100 4
}

test_gfx1201() {
    slow
    check_amd gfx1201 5
}

test_sm_90() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "the CUDA toolkit is not installed"
    compile_sample sm_90 'gemm_matrix.*' 1 "gemm m=128 n=4096 k=4096 dtype=bf16" >compiled
    expect_equal "$(file -b "$(cut -f2 compiled)" | grep -o 'NVIDIA CUDA')" "NVIDIA CUDA"
}

test_an_unknown_arch_gets_the_portable_family() {
    need_clang
    compile_sample gfx1030 '*' 1 "gemm m=128 n=4096 k=4096 dtype=f16" >compiled
    expect_equal "$(cut -d. -f1 compiled)" gemm_scalar
}
