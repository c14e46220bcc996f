# shellcheck shell=bash
# Faults of each operation and type, each beside the same source without the fault.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

# expect_caught 'FAULT...' PROBLEM...: each fault on every problem, all of one operation.
expect_caught() {
    local faults fault op=${2%% *} source=product
    read -ra faults <<<"$1"
    [[ $op != pool ]] || source=pool
    rm -rf kernels gfxtune.db*
    mkdir kernels
    for fault in correct "${faults[@]}"; do
        printf '#define FAULT %s\n#include "%s"\n' "${fault^^}" "$ROOT/tests/ops/planted_$source.c" \
            >"kernels/$fault.c"
        printf 'family: %s\nop: %s\nsource: %s.c\nhandles: [epilogue]\n' "$fault" "$op" "$fault" \
            >"kernels/$fault.yaml"
    done
    expect_status 0 tune "${@:2}"
    expect_right correct $(($# - 1))
    for fault in "${faults[@]}"; do
        expect_wrong "$fault" "elements differ"
    done
}

test_convolution() {
    local conv="conv n=2 c=6 k=9 groups=3 size=9x8 filter=3x2 stride=2x1 dilation=2 pad=0x1 pad_end=2"
    expect_caught "drops_last_term pads_wrong_side ignores_dilation flips_filter mixes_up_groups" \
        "$conv dtype=bf16"
    expect_caught "pads_wrong_side rounds_to_tf32" "$conv direction=bwd_weight layout=nchw"
}

test_one_missing_term_of_a_long_weight_gradient() {
    expect_caught drops_last_term "conv n=32 c=2 k=2 size=1024 filter=3 direction=bwd_weight dtype=bf16"
}

test_channels_divided_by_groups_twice() {
    local problems=("conv n=1 c=256 k=256 size=3x4 filter=3x3 pad=1 direction=bwd_data groups="{2,16,32,256})
    expect_caught divides_by_groups_twice "${problems[@]}"
    rm -r kernels
    INSTANCES='conv_portable.MR4.NR8.*' tune "${problems[@]}"
    expect_right "conv_*" 4
}

test_contraction() {
    local strides="a_strides=70x16x4x1 c_strides=90x16x4x1 out_strides=80x16x4x1"
    expect_caught "transposes_b ignores_a_strides reads_c_with_out_strides ignores_out_strides \
        sums_in_float finishes_in_float" "contraction m=3x4 n=4x4 k=4x4 $strides beta=0.5 dtype=f64"
}

test_epilogues() {
    expect_caught "transposes_operand scales_by_column approximates_gelu rounds_twice" \
        "gemm m=33 n=33 k=40 dtype=bf16 epilogue=gelu(acc*d0+bias)+d1 d0_shape=m d1_shape=nm"
}

test_i8_to_i32() {
    expect_caught "reads_unsigned finishes_in_float" "gemm m=9 n=7 k=40 dtype=i8 beta=1"
    expect_caught "sums_in_float finishes_in_float" "gemm m=9 n=7 k="{2048,57344}" dtype=i8"
    expect_caught sums_in_float "conv n=2 c=256 k=5 size=7x6 filter=3 pad=1 dtype=i8"
    expect_caught sums_in_float "contraction m=3x3 n=2x3 k=32x64 dtype=i8"
}

test_i8_output() {
    expect_caught "truncates wraps" \
        "gemm m=33 n=31 k=40 dtype=i8 out=i8 epilogue=acc*d0 d0_dtype=f32"
}

test_f8() {
    expect_caught "reads_other_f8 drops_last_term overflows_to_nan" \
        "gemm m=33 n=31 k=4097 dtype=f8 out=f8 alpha=16"
}

pool="pool n=2 c=7 layout=nchw"

test_max_pooling() {
    expect_caught "drops_last_tap pads_wrong_side last_tie_wins mistakes_nan_mode starts_from_zero \
        starts_from_lowest_finite starts_with_index_zero indexes_within_window" \
        "$pool size=4x4 window=3 pad=1 pad_end=2 indices=true"
    expect_caught clamps_dilated_start "$pool size=1x9 window=1x2 pad=0x1 dilation=2 indices=true"
    expect_caught mistakes_nan_mode "$pool size=4x4 window=3 pad=1 propagate_nan=true dtype=f16"
}

test_a_tap_dropped_at_an_end_of_a_large_window() {
    expect_caught "drops_first_tap drops_last_tap" \
        "$pool size=113x113 window=113 propagate_nan=true dtype=f16"
}

test_average_pooling() {
    local sliding="size=8x8 window=3 stride=2 pad=1 ceil_mode=true mode=avg"
    expect_caught "divides_by_window mistakes_count_pad drops_last_tap" \
        "$pool $sliding count_pad=true dtype=bf16"
    expect_caught "mistakes_count_pad truncates" "$pool $sliding dtype=i8 out=i8"
}
