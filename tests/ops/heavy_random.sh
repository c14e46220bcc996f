# shellcheck shell=bash
# Seeded random problems of every operation through the built-in CPU instances. Each variant costs
# a compile and its sizes do not, so a variant gets one drawn instance and many sizes.
# $GFXTUNE_TEST_SEED picks others, and $GFXTUNE_TEST_THOROUGH asks for every instance.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

state=${GFXTUNE_TEST_SEED:-1}

# roll LEAST MOST: into $rolled.
roll() {
    state=$(((state * 1103515245 + 12345) % 2 ** 31))
    rolled=$(($1 + (state >> 12) % ($2 - $1 + 1)))
}

# add FIELD AXES LEAST MOST: onto $problem.
add() {
    local axis separator="="
    problem+=" $1"
    for ((axis = 0; axis < $2; axis++)); do
        roll "$3" "$4"
        problem+=$separator$rolled separator=x
    done
}

add_sliding() {
    add n 1 1 3
    add size "$1" 7 $((6 + 24 / $1 / $1))
    add stride "$1" 1 3
    add dilation "$1" 1 2
}

draw_conv() {
    local groups
    add_sliding "$1"
    add filter "$1" 1 4
    add pad "$1" 0 4
    add pad_end "$1" 0 4
    roll 1 3 && groups=$rolled
    roll 1 19 && problem+=" groups=$groups c=$((groups * rolled))"
    roll 1 19 && problem+=" k=$((groups * rolled))"
}

draw_pool() {
    add_sliding "$1"
    add window "$1" 3 4
    add pad "$1" 0 2
    add pad_end "$1" 0 2
    add c 1 1 70
    add ceil_mode 1 0 1
}

# The strides of the first axes vary. A may overlap itself, and C may be broadcast.
draw_contraction() {
    add m 2 1 9
    add n 2 1 7
    add k 2 1 19
    add beta 1 0 2
    roll 0 400 && problem+=" a_strides=${rolled}x1x200x9"
    roll 0 600 && problem+=" c_strides=${rolled}x1x70x10"
    roll 9 12 && problem+=" out_strides=${rolled}x1x900x120"
}

draw_gemm() {
    add m 1 1 70
    add n 1 1 110
    add k 1 1 300
    add batch 1 2 3
    add beta 1 0 1
}

# expect_verified 'OP FIELD=VALUE...' [AXES]
expect_verified() {
    local problem problems=() names INSTANCES='*'
    for _ in {1..8}; do
        problem=$1
        "draw_${1%% *}" "${2:-1}"
        problems+=("$problem")
    done
    mapfile -t names < <(gfxtune instances "$problem" --providers gfxtune --format json |
        jq -r '.[] | select(.applies).instance | select(contains(".MR1.") | not)')
    roll 0 $((${#names[@]} - 1))
    [[ ${GFXTUNE_TEST_THOROUGH:-} ]] || INSTANCES=${names[rolled]}
    rm -f gfxtune.db*
    tune "${problems[@]}"
    expect_right "*" 8
}

test_convolution() {
    slow
    expect_verified "conv dtype=i8 out=i8 epilogue=relu(acc/256*d0+bias) d0_dtype=f32 d0_shape=n" 2
    expect_verified "conv dtype=f16 layout=nchw epilogue=silu(acc+bias+d0)*d1 d1_shape=mn" 3
    expect_verified "conv dtype=bf16 direction=bwd_data out_layout=nchw" 2
    expect_verified "conv dtype=f64 direction=bwd_data layout=nchw epilogue=acc*d0 d0_shape=m" 1
    expect_verified "conv dtype=f32 direction=bwd_weight filter_layout=nchw epilogue=acc+d0*bias d0_shape=nm" 3
    expect_verified "conv dtype=f8 direction=bwd_weight layout=nchw" 2
}

test_pooling() {
    expect_verified "pool dtype=f16 indices=true" 2
    expect_verified "pool dtype=f64 indices=true propagate_nan=true layout=nchw" 3
    expect_verified "pool dtype=f8 out=f8 propagate_nan=true" 1
    expect_verified "pool dtype=i8 out=i8 indices=true" 2
    expect_verified "pool dtype=bf16 mode=avg count_pad=true" 3
    expect_verified "pool dtype=i8 mode=avg layout=nchw" 1
}

test_contraction() {
    expect_verified "contraction dtype=f64 alpha=-0.5 epilogue=acc+d0 d0_dtype=f32"
    expect_verified "contraction dtype=f16 epilogue=tanh(acc)*d0+d1 d0_shape=nm d1_shape=m"
}

test_gemm_with_epilogues_folded_or_not() {
    local fused="epilogue=gelu(acc*d0*d1+bias)+d2-d3 d0_shape=m d1_shape=scalar d2_shape=nm"
    expect_verified "gemm dtype=f8 stride_b=0 $fused"
    expect_verified "gemm dtype=i8 layout=ccc epilogue=acc*d0+d1 d0_dtype=f16 d1_shape=mn"
}

test_a_divisor_that_can_be_zero_flags_no_correct_kernel() {
    expect_verified "gemm epilogue=max(acc*(1/acc),-1)+sigmoid(d0/(d1+d2))"
}

# The output is cut into blocks by the number of threads, whatever the machine has.
test_any_number_of_threads_covers_the_output() {
    local threads problem problems=() INSTANCES
    for _ in {1..8}; do
        problem=gemm
        add m 1 1 800
        add n 1 1 800
        add k 1 1 80
        add batch 1 1 3
        problems+=("$problem")
    done
    INSTANCES=$(gfxtune instances "$problem" --instances 'gemm_portable.*' --format json |
        jq -r 'map(select(.applies))[0].instance')
    for threads in 1 7 64; do
        rm -f gfxtune.db*
        OMP_NUM_THREADS=$threads tune "${problems[@]}"
        expect_right "*" 8
    done
}
