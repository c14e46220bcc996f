# shellcheck shell=bash
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

# Those that need much memory take turns.
needs_gib() {
    local free_kib limit
    exec 9>"$BUILD/memory.lock"
    flock 9
    free_kib=$(awk '/^MemAvailable/ { print $2 }' /proc/meminfo)
    limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
    [[ ! $limit =~ ^[0-9]+$ ]] || free_kib=$((limit >> 10 < free_kib ? limit >> 10 : free_kib))
    ((free_kib >> 20 >= $1)) || skip "it needs $1 GiB of free memory"
}

# The first built-in instance of each family that takes the problem, joined by commas.
one_of_each_family() {
    gfxtune instances "$1" --providers gfxtune --format json |
        jq -r 'map(select(.applies).instance) | unique_by(split(".")[0]) | join(",")'
}

# expect_wrap_caught OFFSET_BITS PROBLEM: our families verify where narrow offsets are wrong.
expect_wrap_caught() {
    rm -rf gfxtune.db*
    plant wraps_offsets
    echo "params: {OFFSET_BITS: $1}" >>kernels/wraps_offsets.yaml
    INSTANCES="wraps*,$(one_of_each_family "$2")" tune "$2"
    expect_wrong "wraps_offsets.OFFSET_BITS$1" "elements differ"
    expect_right "gemm_*" 1
}

test_a_skipped_tail_of_k_is_caught_in_a_wide_bf16_layer() {
    local wide="gemm m=64 n=7168 dtype=bf16"
    plant drops_last_k
    INSTANCES="drops*,$(one_of_each_family "$wide k=257" | cut -d, -f1)" \
        tune "$wide k=384" "$wide k=257" "$wide k=4097"
    expect_wrong drops_last_k "458752 of 458752 elements differ"
    expect_sql "SELECT max_error, count(*) FROM results WHERE status = 'wrong' GROUP BY 1" "1.0|3"
    expect_right "gemm_*" 3
}

test_buffers_are_sized_from_strides() {
    local rows=64 problem
    [[ ! ${GFXTUNE_TEST_THOROUGH:-} ]] || rows=1024
    problem="gemm m=$rows n=512 k=64 batch=256 stride_b=$((2 * 512 * 64)) dtype=bf16"
    needs_gib 3
    INSTANCES=$(one_of_each_family "$problem" | cut -d, -f1) tune "$problem"
    expect_right "gemm_*" 1
}

test_inputs_do_not_repeat_with_a_power_of_two_period() {
    local bits
    plant wraps_offsets
    echo "params: {OFFSET_BITS: [12, 16, 20, 24]}" >>kernels/wraps_offsets.yaml
    expect_status 1 tune "gemm m=4160 n=1 k=4096 dtype=bf16"
    for bits in 12 16 20 24; do
        expect_wrong "wraps_offsets.OFFSET_BITS$bits" "elements differ"
    done
}

# The offsets of 175000x256x12288, without its arithmetic.
test_rows_past_2_to_the_31_elements() {
    slow
    needs_gib 6
    expect_wrap_caught 31 "gemm m=175000 n=8 k=16 lda=12288 dtype=bf16"
}

test_a_batch_past_2_to_the_32_elements() {
    slow
    local stride strides=(stride_b)
    needs_gib 11
    [[ ! ${GFXTUNE_TEST_THOROUGH:-} ]] || strides+=(stride_a stride_c)
    for stride in "${strides[@]}"; do
        expect_wrap_caught 32 "gemm m=64 n=64 k=64 batch=5 $stride=$((2 ** 30 + 64)) dtype=bf16"
    done
}

test_a_dense_matrix_past_2_to_the_31_elements() {
    local problem="gemm m=175000 n=256 k=12288 dtype=bf16"
    [[ ${GFXTUNE_TEST_THOROUGH:-} ]] || skip "it takes minutes; set GFXTUNE_TEST_THOROUGH=1"
    needs_gib 7
    INSTANCES=$(one_of_each_family "$problem" | cut -d, -f1) tune "$problem"
    expect_right "gemm_*" 1
}
