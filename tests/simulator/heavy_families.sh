# shellcheck shell=bash
# Every GPU family gives right answers on the simulator, for every arch, on ragged shapes.

# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

# Leading dimensions of 16 bytes in any type, tails along every axis, and more than one tile.
gemms=(
    "m=133 n=77 k=208 layout=rcr ldc=79 alpha=1.5 beta=1"
    "m=80 n=144 k=147 layout=crr"
    "m=37 n=48 k=176 layout=rrc batch=2"
)
declare -A gemm_of=([f16]=0 [bf16]=1 [i8]=2 [f32]=2 [f64]=1 [f8]=0)

check_arch() {
    local arch=$1 dtype problems=()
    need_clang
    for dtype in ${matrix_types[$arch]}; do
        problems+=("gemm ${gemms[gemm_of[$dtype]]} dtype=$dtype")
    done
    simulate "$arch" '*_matrix.*,*_cdna.*' 1 "${problems[@]}" | tee verdicts
    simulate "$arch" '*_matrix.*,*_cdna.*,*_scalar.*,*_direct.*,pool_*' 1 \
        "gemm m=33 n=35 k=37 dtype=f16" "conv n=2 c=16 k=24 size=7x9 filter=3x2 pad=1 stride=1x2 dtype=bf16" \
        "conv n=2 c=8 k=8 groups=8 size=7x5 filter=3x3 pad=1 dtype=f32 direction=bwd_data" \
        "contraction m=5x7 n=3x8 k=3x16 dtype=f16" \
        "pool n=3 c=24 size=5x7 window=5x7 indices=true dtype=f16" | tee -a verdicts
    simulate "$arch" 'conv_folded.*,pool_strip.*' 1 \
        "conv n=2 c=3 k=24 size=9x11 filter=3x5 pad=1x2 stride=2 dtype=f16" \
        "pool n=2 c=8 size=13x11 window=3 stride=2 pad=1 dtype=f16" | tee -a verdicts
    [[ ${matrix_types[$arch]} == *f32* ]] ||
        simulate "$arch" '*_fma.*' 1 "gemm ${gemms[0]}" "contraction m=5x7 n=3x8 k=3x5" \
            "conv n=2 c=8 k=12 size=7x9 filter=3x2 stride=2 direction=bwd_data" | tee -a verdicts
    expect_families verdicts "$arch"
}

test_gfx908() {
    slow
    check_arch gfx908
}

test_gfx90a() {
    slow
    check_arch gfx90a
}

test_gfx942() {
    check_arch gfx942
}

test_gfx950() {
    check_arch gfx950
}

test_gfx1100() {
    slow
    check_arch gfx1100
}

test_gfx1201() {
    check_arch gfx1201
}

test_sm_90() {
    check_arch sm_90
}

test_narrow_loads_slices_and_epilogues() {
    need_clang
    local arch
    for arch in gfx942 gfx1100 sm_90; do
        simulate "$arch" 'gemm_matrix.*.SPLIT[248]' 1 \
            "gemm m=19 n=67 k=531 dtype=bf16 epilogue=gelu(acc+bias)*d0"
        simulate "$arch" '*_matrix.*' 1 "gemm m=65 n=33 k=70 dtype=f16 align=4 layout=rcc" \
            "conv n=2 c=8 k=16 size=5x7 filter=2x3 dtype=f16 direction=bwd_weight"
    done
}

test_whole_planes_that_start_between_loads() {
    need_clang
    local planes="pool n=3 c=7 size=5x7 window=5x7 layout=nchw"
    simulate gfx942 'pool_global.VEC[48].PARTS[28]' all "$planes dtype=f16 indices=true" \
        "$planes dtype=i8 mode=avg" "$planes propagate_nan=true"
}

test_strips_of_every_kind_of_pool() {
    need_clang
    local nchw="pool n=2 c=3 size=13x16 window=3 layout=nchw"
    simulate gfx942 'pool_strip.*VEC[248]' 1 "$nchw stride=2 pad=1 dtype=f16 indices=true" \
        "$nchw pad=1 mode=avg" "$nchw stride=2 ceil_mode=true mode=avg count_pad=true dtype=bf16" \
        "pool n=2 c=12 size=9x7 window=5 pad=2 dtype=i8 mode=avg" \
        "pool n=2 c=12 size=9x7 window=2 stride=2 ceil_mode=true indices=true propagate_nan=true"
}

test_folding_takes_any_axes_and_strides() {
    need_clang
    simulate sm_90 'conv_folded.*' 1 "conv n=2 c=5 k=70 size=33 filter=4 pad_end=2 stride=3 dtype=i8" \
        "conv n=1 c=1 k=9 size=4x5x6 filter=2x3x3 pad=1 dilation=2x1x1 dtype=bf16 epilogue=relu(acc+bias)"
}

test_the_deep_f64_instruction() {
    need_clang
    simulate sm_90 'gemm_matrix.BM64.BN64.KB256.*' 1 "gemm m=70 n=77 k=104 dtype=f64" \
        "gemm m=70 n=78 k=100 dtype=f64 layout=crr"
}

# Each family has been checked against the CPU's reference, so here it is the reference that is tried.
test_the_checking_kernels_of_a_gpu() {
    need_clang
    export SIMULATE_CHECKS=1
    simulate gfx942 '*_scalar.BM64.BN64.*.SPLIT1,pool_window.*' 1 "gemm m=133 n=37 k=40 ldc=39 beta=1 dtype=f8" \
        "conv n=1 c=3 k=5 size=7x5 filter=3 pad=1 dtype=i8" "pool n=1 c=8 size=5x7 window=3 indices=true"
    simulate sm_90 '*_scalar.BM64.BN64.*.SPLIT1' 1 "gemm m=33 n=137 k=19 layout=crr beta=1 dtype=bf16" \
        "contraction m=5x7 n=3x8 k=3x7 dtype=f64"
}

# Each kind of load with and without ping-pong, on grids that the dies do not share evenly.
test_cdna_techniques() {
    need_clang
    local arch load
    for arch in gfx942 gfx950; do
        for load in 1 2; do
            simulate "$arch" "gemm_cdna.BM128.BN128.*.LOAD$load.*.PINGPONG1.XCDS8.*" 1 \
                "gemm m=264 n=40 k=104 batch=3 dtype=bf16 layout=crr"
            simulate "$arch" "gemm_cdna.*.LOAD$load.*.PINGPONG0.*" 3 \
                "gemm m=37 n=77 k=1040 dtype=f8 epilogue=relu(acc+bias)"
        done
    done
}

# More tiles of k than slots, a ragged last one, and tiles that the threads do not divide evenly.
test_cdna_rings_that_come_round() {
    need_clang
    simulate gfx950 'gemm_cdna_thin.BM48.BN64.KB128.*.STAGES8.*.SPLIT1' 1 "gemm m=41 n=70 k=712 dtype=bf16"
    simulate gfx942 'gemm_cdna_thin.BM16.BN32.KB128.*.STAGES4.*.SPLIT2' 1 "gemm m=5 n=40 k=712 dtype=f16"
}

test_a_tile_in_steps_of_32() {
    need_clang
    simulate gfx942 'gemm_cdna_fitted.BM128.BN96.KB128.*' 1 "gemm m=80 n=104 k=147 layout=crr dtype=f16"
}

test_rdna_buffer_loads() {
    need_clang
    simulate gfx1100 'gemm_rdna.BM32.BN64.*' 1 "gemm m=37 n=80 k=208 layout=rrr dtype=f16"
}

test_instructions_follow_the_lane_tables() {
    local tables=$ROOT/../shared/amd/layouts name table checked=0
    [[ -d $tables ]] || skip "there is no $tables"
    lane_table >lanes
    # Those tables extend a formula that does not hold for the scaled instructions.
    for name in $(cut -d, -f1 lanes | uniq | grep -v f8f6f4); do
        table=$(grep -m1 ",__builtin_amdgcn_$name," "$tables/instructions.csv" | cut -d, -f12)
        diff <(grep "^$name," lanes | cut -d, -f2- | sort) \
            <(tr -d '\r' <"$tables/$table" | grep '^[ABD],' | sort) >&2 ||
            fail "$name is not laid out as $table says"
        checked=$((checked + 1))
    done
    ((checked >= 28)) || fail "only $checked instructions were checked"
}
