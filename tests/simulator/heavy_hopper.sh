# shellcheck shell=bash
# Hopper's families give right answers on the simulator, and spoiled copies of them do not.

# shellcheck source=tests/simulator/spoiling.sh
source "$ROOT/tests/simulator/spoiling.sh"

# So that a persistent workgroup takes several tiles.
export SIMULATE_CUS=4

test_every_type_and_layout() {
    need_clang
    simulate sm_90 'gemm_hopper.*' 2 "gemm m=300 n=136 k=200 dtype=bf16" \
        "gemm m=200 n=264 k=136 dtype=f16 out=f32 layout=crr beta=1" \
        "gemm m=136 n=272 k=400 dtype=i8 layout=rrr beta=1" "gemm m=200 n=136 k=272 dtype=f8" \
        "gemm m=13 n=136 k=1200 dtype=bf16"
}

test_odd_sizes_batches_and_epilogues() {
    need_clang
    simulate sm_90 'gemm_hopper.*' 2 "gemm m=197 n=135 k=201 dtype=bf16 epilogue=silu(acc+bias)*d0" \
        "gemm m=131 n=72 k=136 batch=3 stride_b=0 layout=ccc dtype=f16"
}

test_each_way_to_gather_a_convolution() {
    need_clang
    simulate sm_90 'conv_hopper.*' 2 "conv n=2 c=24 k=72 size=13x11 filter=3 pad=1 dtype=bf16" \
        "conv n=2 c=3 k=64 size=29x27 filter=7 pad=3 stride=2 dtype=f16" \
        "conv n=2 c=96 k=128 groups=2 size=13x11 filter=1 dtype=i8"
}

test_windows_that_the_copy_engine_gathers() {
    need_clang
    simulate sm_90 '*.WINDOWS1' 2 "conv n=3 c=64 k=72 size=13x11 filter=3 pad=1 dtype=bf16" \
        "conv n=5 c=128 k=80 groups=2 size=14x17 filter=3x2 pad=2x0 pad_end=0x1 stride=2x3 dilation=2x1 dtype=f16"
}

# With odd and even numbers of tiles a workgroup, that are longer and shorter than the ring.
test_groups_that_take_turns() {
    slow
    need_clang
    simulate sm_90 '*.PINGPONG1' 2 "gemm m=600 n=264 k=456 dtype=bf16 beta=1" \
        "gemm m=400 n=520 k=48 dtype=i8" "conv n=9 c=24 k=72 size=13x11 filter=3 pad=1 dtype=f16"
}

test_tokens_along_the_columns() {
    need_clang
    simulate sm_90 '*_swapped.BM192.BN72.*.CM4.*' 1 "gemm m=70 n=200 k=72 dtype=bf16 beta=1"
    simulate sm_90 '*_swapped.BM64.BN24.*.SPLIT3.*' 1 \
        "gemm m=21 n=43 k=776 dtype=i8 out=f16 epilogue=acc*d0+bias"
}

# C and the operands meet integer sums and others, in two slabs whose last piece is half as wide.
test_a_transposed_tile_with_c_and_operands() {
    need_clang
    simulate sm_90 '*_swapped.BM256.BN152.*.CM1.CN1' 1 \
        "gemm m=170 n=328 k=72 dtype=f16 alpha=2 beta=-1 epilogue=relu(acc+bias)*d0"
    simulate sm_90 '*_swapped.BM64.BN24.KS2.*.BUFFERS2.*.CM1.CN1' 1 \
        "gemm m=53 n=136 k=144 batch=2 dtype=i8 out=f16 alpha=0.5 beta=2"
}

# A last tile that peers share unevenly, one with no rows at all, and one whose lines run across k.
test_tiles_load_only_the_rows_that_there_are() {
    need_clang
    simulate sm_90 'gemm_hopper.BM64.BN128.KS1.CM1.CN2.SPLIT1.KIB227.BUFFERS2' 1 \
        "gemm m=67 n=264 k=72 dtype=bf16" "gemm m=1 n=8 k=72 dtype=bf16" \
        "gemm m=67 n=136 k=72 dtype=bf16 layout=rrr"
}

# Six SMs: one tile with three helpers, and then a whole wave and four tiles among two helpers.
test_a_last_wave_that_is_split_along_k() {
    need_clang
    SIMULATE_CUS=6 simulate sm_90 '*_swapped.BM64.BN8.KS2.*.STREAMK1' 1 \
        "gemm m=5 n=64 k=2600 dtype=bf16 out=f32" "gemm m=13 n=640 k=1096 dtype=bf16 out=f32"
}

# With ragged last blocks, and tiles that straddle blocks.
test_block_scales() {
    need_clang
    local scales="dtype=f8 out=bf16 a_block=1x128 b_block=128x128"
    simulate sm_90 '*_scaled.BM128.BN96.*.CM1.CN1.BUFFERS2' 1 "gemm m=70 n=136 k=144 $scales"
    simulate sm_90 '*_scaled_swapped.BM64.BN16.*.KIB113.*.SPLIT2.*' 2 \
        "gemm m=11 n=136 k=400 batch=2 a_scale_layout=km $scales"
}

test_weights_of_four_bits() {
    need_clang
    simulate sm_90 '*_widening.BM64.BN8.*.SPLIT2.*' 1 \
        "gemm m=5 n=80 k=640 dtype=bf16 b_dtype=i4 b_block=1x128 b_scale_dtype=bf16 zero_points=true b_packing=gfxtune" \
        "gemm m=5 n=48 k=288 dtype=f16 b_dtype=f4 b_block=1x16 b_scale_dtype=f8 b_packing=gfxtune"
    simulate sm_90 '*_widening.BM256.BN48.*.BUFFERS2.*.CM1' 1 \
        "gemm m=19 n=208 k=96 dtype=bf16 b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0 b_packing=gfxtune"
}

# Edge values have scales that are too large to fold.
test_scales_that_are_folded_and_not() {
    need_clang
    local packed="m=5 n=48 k=288 b_packing=gfxtune"
    SIMULATE_EDGES=1 simulate sm_90 '*_widening.BM64.BN8.*.KIB113.*.SPLIT1.*' 1 \
        "gemm $packed dtype=bf16 b_dtype=i4 b_block=1x32 b_scale_dtype=bf16" \
        "gemm $packed dtype=f16 b_dtype=f4 b_block=1x128 b_scale_dtype=f16"
}

# Scales on the sums, and folded into the weights.
test_weights_that_go_straight_to_registers() {
    need_clang
    local packed="dtype=bf16 b_packing=gfxtune"
    SIMULATE_EDGES=1 simulate sm_90 '*_hopper_direct.BM32.*.WARPS4.*.EARLY1' 1 \
        "gemm m=5 n=64 k=1312 $packed b_dtype=i4 b_block=1x128 b_scale_dtype=bf16 zero_points=true" \
        "gemm m=13 n=32 k=288 batch=2 $packed b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0" \
        "gemm m=5 n=32 k=288 $packed b_dtype=f4 b_block=1x16 b_scale_dtype=f8" \
        "gemm m=5 n=32 k=288 $packed b_dtype=i4 b_block=1x16 b_scale_dtype=bf16"
}

test_a_kernel_with_two_shapes() {
    need_clang
    mkdir family
    sed -n '/^#include/,/^}$/p' "$ROOT/docs/hopper.md" >family/two.hip
    cat >family/two.yaml <<YAML
family: two
extends: $ROOT/kernels/hopper/common/gemm.yaml
source: two.hip
params: {BM: [128], BN: [32], KS: [1], CM: [1], CN: [1], SPLIT: [1], KIB: [227], BUFFERS: [2]}
let: {swapped: 1}
YAML
    SAMPLE_KERNELS=family simulate sm_90 'two.*' 1 "gemm m=30 n=136 k=72 dtype=bf16" \
        "gemm m=30 n=136 k=328 dtype=bf16"
}

# hopper_released/ is a user's copy of the first release's family, and is never edited.
test_a_copy_of_the_released_family() {
    need_clang
    local instances='*.BM64.BN32.KS2.CM1.CN1.SPLIT[12].KIB113.BUFFERS[02]'
    SAMPLE_KERNELS=$ROOT/tests/simulator/hopper_released simulate sm_90 "$instances" 2 \
        "gemm m=70 n=32 k=201 dtype=bf16"
}

problem="gemm m=600 n=136 k=520 dtype=bf16"
staying=gemm_hopper.BM128.BN128.KS1.CM2.CN1.SPLIT1.KIB227.BUFFERS2

test_a_tile_that_is_not_awaited() {
    expect_caught sm_90 "$staying" hopper/pipeline.h "ptx::await(filled(slot), lap);" "" \
        "too many arrivals"
}

test_a_slot_released_while_it_is_multiplied() {
    expect_caught sm_90 "$staying" hopper/steps.h "await_products<1>" "await_products<2>" ": wrong"
}

test_a_slot_never_released() {
    expect_caught sm_90 "$staying" hopper/pipeline.h "if (consumed > 0)" "if (consumed > 1)" "wait for ever"
}

test_a_buffer_reused_before_it_is_stored() {
    expect_caught sm_90 "$staying" hopper/writer.h "<S::buffers - 1>" "<S::buffers>" ": wrong"
}

test_a_run_read_from_the_other_buffer() {
    expect_caught sm_90 '*_swapped.BM64.BN24.KS2.*.BUFFERS2.*.CM1.CN1' hopper/swapped_writer.h \
        "own_run(piece % 2)" "own_run(1 - piece % 2)" ": wrong"
}

test_a_group_that_does_not_wait_its_turn() {
    expect_caught sm_90 "$staying.PINGPONG1" hopper/persistent_workgroup.h \
        "ring.await_turn(warp, round);" "" "wait for ever"
}

test_a_workgroup_that_leaves_before_its_peers() {
    problem="gemm m=13 n=64 k=1200 dtype=bf16"
    expect_caught sm_90 'gemm_hopper.BM16.BN32.KS4.*.SPLIT2.KIB113.*' hopper/split_workgroup.h \
        "ptx::meet_cluster();" ";" "after its end"
}

test_a_workgroup_that_leaves_before_its_slots_are_released() {
    expect_caught sm_90 "$staying" hopper/persistent_workgroup.h \
        "ring.await_last_releases();" "" "after its end"
}
