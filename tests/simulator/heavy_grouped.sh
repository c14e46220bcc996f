# shellcheck shell=bash
# The grouped families give right answers on the simulator. The pass on edge values brings the hard
# routings: empty groups, counts just past a tile, and every row in the fewest groups.

# shellcheck source=tests/simulator/spoiling.sh
source "$ROOT/tests/simulator/spoiling.sh"
# shellcheck source=tests/kernels/main_loop.sh
source "$ROOT/tests/kernels/main_loop.sh"

export SIMULATE_EDGES=1

layer="grouped_gemm m=37 top_k=2 groups=5 all_groups=6"
up="a_rows=token gate=silu(g)*u"
down="a_rows=pair out_rows=pair weight=last"
block_fp8="dtype=f8 a_block=1x128 b_block=128x128"

test_gates_biases_and_slices_on_cdna() {
    need_clang
    simulate gfx942 'grouped_cdna.*' 1 \
        "*.BM16.BN64.KB128.*.LOAD2.*.SPLIT2@$layer n=70 k=144 dtype=bf16 $up epilogue=acc+bias weight=before_gate" \
        "*.BM32.BN64.KB128.*.LOAD1.*.SPLIT1@$layer n=80 k=72 dtype=f16 layout=rrr gate=silu(g)*u out_rows=pair"
}

# The halves end inside a block of scales.
test_scaled_factors_on_cdna() {
    need_clang
    simulate gfx950 '*.BM32.BN128.KB128.*.SPLIT1' 1 "*_block_scaled.*.LOAD2.*@$layer n=272 k=144 $block_fp8 $up" \
        "*_mx.*.LOAD1.*@$layer n=96 k=320 dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 \
            b_scale_dtype=e8m0 b_packing=aiter $up"
}

test_rdna_and_nvidia() {
    need_clang
    simulate gfx1201 'grouped_widened.BM16.BN64.KB128.*.SPLIT1.*' 1 \
        "$layer n=70 k=96 dtype=f16 b_dtype=i4 b_block=1x32 b_scale_dtype=f16 zero_points=true $up"
    simulate sm_90 'grouped_block_scaled.BM32.BN64.KB128.*.SPLIT1' 1 "$layer n=70 k=144 $block_fp8 $down"
}

# More groups than a wave looks at in one round, and a grid too small for the routing that brings
# every row to this rank.
test_many_groups_on_a_persistent_grid() {
    need_clang
    simulate gfx1100 'grouped_matrix.BM16.BN64.KB128.*.PERSISTENT1' 1 \
        "grouped_gemm m=48 top_k=8 groups=260 all_groups=16384 n=8 k=16 dtype=bf16 $down"
}

test_a_thin_ring_is_never_drained() {
    disassemble gfx942 'grouped_cdna.BM16.BN64.KB128.*.STAGES4.*.SPLIT1' "$layer n=4096 k=4096 dtype=bf16 $up"
    (($(count_in_loop vmcnt) > 0)) || fail "the loop waits for no load"
    expect_equal "$(count_in_loop 'vmcnt\(0\)|scratch_|global_load')" 0
}

test_a_grid_that_does_not_come_round_is_caught() {
    slow
    problem="grouped_gemm m=96 top_k=2 groups=2 all_groups=64 n=8 k=16 dtype=bf16"
    expect_caught gfx942 'grouped_cdna.BM16.BN64.KB128.*.STAGES2.*.PERSISTENT1' gpu/grouped.h \
        "while (PERSISTENT" "while (false" ": wrong"
}

test_every_family_on_every_arch() {
    [[ ${GFXTUNE_TEST_THOROUGH:-} ]] || skip "GFXTUNE_TEST_THOROUGH is not set"
    need_clang
    local arch
    for arch in gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201 sm_90; do
        simulate $arch 'grouped_*' 2 "$layer n=144 k=528 dtype=bf16 $up gate_layout=interleaved" \
            "$layer n=160 k=528 dtype=i8 out=f16 layout=rrr $up" "$layer n=144 k=528 $block_fp8 $up" \
            "$layer n=70 k=544 dtype=bf16 b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0 $down"
    done
}
