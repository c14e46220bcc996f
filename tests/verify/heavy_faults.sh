# shellcheck shell=bash
# Subtler faults, and correct kernels that look like them.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

# expect_caught FAULT DETAIL PROBLEM: beside the same source without the fault.
expect_caught() {
    rm -rf kernels gfxtune.db*
    plant "$1" correct
    expect_status 0 tune "$3"
    expect_wrong "$1" "$2"
    expect_sql "SELECT instance FROM best" correct
}

test_half_precision_is_caught_at_the_longest_k_of_the_standard_sweeps() {
    expect_caught sums_in_half "on decimals" "gemm m=9 n=7 k=57344 dtype=f16"
}

test_alpha_lost_after_the_first_tile_is_caught() {
    expect_caught loses_alpha_after_first_tile "out?0, 128?" "gemm m=256 n=512 k=128 alpha=1.2 beta=1"
}

test_one_missing_term_of_57344_is_caught_in_bf16() {
    expect_caught drops_one_term_of_one_element "1 of 72 elements differ; out?5, 7?" \
        "gemm m=8 n=9 k=57344 dtype=bf16"
    expect_caught drops_last_k "72 of 72 elements differ" "gemm m=8 n=9 k=57344 dtype=bf16"
}

test_lost_precision_is_caught_and_its_error_stored_unrounded() {
    expect_caught rounds_to_tf32 "on decimals" "gemm m=33 n=31 k=512"
    expect_sql "SELECT instance, max_error > 1e-4, max_error > 0 AND max_error != round(max_error, 9)
                FROM results ORDER BY 1" $'correct|0|1\nrounds_to_tf32|1|1'
    expect_caught truncates_output "on decimals" "gemm m=33 n=31 k=40 dtype=bf16"
}

test_ignored_input_strides_are_caught() {
    expect_caught ignores_lda "elements differ" "gemm m=33 n=31 k=40 lda=41"
    expect_caught ignores_stride_b "elements differ; out?1, 0, 0?" "gemm m=3 n=5 k=7 batch=4 stride_b=70"
}

test_writes_to_others_memory_are_caught() {
    expect_caught writes_before_start "wrote outside out, first at offset -1" "gemm m=33 n=31 k=40"
    expect_caught writes_padding "wrote outside out, first at offset 39" "gemm m=33 n=31 k=40 ldc=40"
    expect_caught writes_input "wrote to its input b" "gemm m=33 n=31 k=40"
    expect_caught overruns_workspace "wrote outside its workspace" "gemm m=33 n=31 k=40"
}

test_a_callers_liberties_are_taken() {
    expect_caught clears_output_before_reading_c "elements differ" "gemm m=33 n=31 k=40 beta=1"
    expect_caught assumes_alignment "elements differ" "gemm m=33 n=31 k=40"
    rm gfxtune.db*
    tune "gemm m=33 n=31 k=40 align=32"
    expect_right assumes_alignment 1
}

test_faults_that_a_problem_does_not_reach_are_not_flagged() {
    plant ignores_alpha ignores_lda ignores_ldc ignores_stride_b clears_output_before_reading_c
    tune "gemm m=33 n=31 k=40 alpha=2 batch=2"
    expect_sql "SELECT status, count(*) FROM results GROUP BY 1" "ok|5"
}

test_correct_sums_in_any_order_are_never_flagged() {
    local problems=() dtype k scales
    plant correct correct_backwards
    for dtype in f32 f16 bf16; do
        for k in 1 17 57344; do
            for scales in "" "alpha=-1.2 beta=0.3"; do
                problems+=("gemm m=5 n=7 k=$k dtype=$dtype $scales")
            done
        done
    done
    tune "${problems[@]}" "gemm m=5 n=7 k=64 dtype=f16 alpha=1e-6" "gemm m=5 n=7 k=64 alpha=0 beta=2" \
        "gemm m=5 n=7 k=64 alpha=1e30 beta=1e-30"
    expect_sql "SELECT status, count(*) FROM results GROUP BY 1" "ok|42"
}
