# shellcheck shell=bash
# Hopper's grouped families give right answers on the simulator, on every routing of verification.

# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

export SIMULATE_CUS=4 SIMULATE_EDGES=1
gated="a_rows=token gate=silu(g)*u"
weighted="out_rows=pair weight=last"
fp8="dtype=f8 a_block=1x128 b_block=128x128"

test_gathered_tokens_at_each_width() {
    need_clang
    simulate sm_90 'grouped_hopper.BM128.BN32.*.PINGPONG0' 1 \
        "grouped_gemm m=40 n=144 k=136 groups=5 top_k=2 all_groups=7 $gated epilogue=acc+bias dtype=bf16"
}

# One workgroup, whose tiles go twice round the queue's buffers. Then one tile that four share.
test_many_tiles_and_few() {
    need_clang
    SIMULATE_CUS=1 simulate sm_90 'grouped_hopper.BM64.BN8.*.KIB113.*' 1 \
        "grouped_gemm m=35 n=72 k=16 groups=100 top_k=3 $weighted dtype=f16"
    simulate sm_90 'grouped_hopper_scaled.BM64.BN8.*.KIB227.*' 1 \
        "grouped_gemm m=1 n=48 k=5200 groups=3 $gated weight=before_gate $fp8 a_scale_layout=km"
}

test_block_scales_with_groups_that_take_turns() {
    slow
    need_clang
    simulate sm_90 'grouped_hopper_scaled.BM128.BN32.*.PINGPONG1' 1 \
        "grouped_gemm m=40 n=272 k=144 groups=3 top_k=2 $weighted $fp8"
}

# So many tokens that a copier has several rows, and stops early in a group's last tile.
test_a_wide_tile_of_gathered_tokens() {
    slow
    need_clang
    unset SIMULATE_EDGES
    simulate sm_90 'grouped_hopper_scaled.BM128.BN96.*.PINGPONG0' 1 \
        "grouped_gemm m=110 n=64 k=144 groups=2 top_k=2 $gated $fp8"
}

test_weights_of_four_bits() {
    need_clang
    simulate sm_90 'grouped_hopper_widening.BM128.BN8.*' 1 \
        "grouped_gemm m=5 n=160 k=288 groups=4 top_k=2 $gated dtype=bf16 b_dtype=i4 b_block=1x32 b_scale_dtype=bf16 zero_points=true b_packing=gfxtune"
}
