# shellcheck shell=bash
# Faulty families lose, though they are the fastest.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

# expect_fastest_loses FAULT DETAIL PROBLEM: it would win unchecked, and a slow rival beats it.
expect_fastest_loses() {
    plant "$1" correct_but_slow
    expect_status 0 gfxtune profile "$3" --kernels kernels --providers user --cache hot \
        --no-verify --format json
    expect_equal "$(jq -r '.[0].instance' out)" "$1"
    expect_status 0 tune "$3"
    expect_in err "$1: wrong: "
    expect_wrong "$1" "$2"
    expect_sql "SELECT instance FROM best" correct_but_slow
}

test_dropping_the_last_k_loses() {
    expect_fastest_loses drops_last_k "on integers, 1023 of 1023 elements differ" "gemm m=33 n=31 k=257"
    expect_sql "SELECT max_error FROM results WHERE status = 'wrong'" 1.0
}

test_ignoring_alpha_when_beta_is_set_loses() {
    expect_fastest_loses ignores_alpha "elements differ" "gemm m=33 n=31 k=40 alpha=2 beta=1"
}

test_ignoring_ldc_loses() {
    expect_fastest_loses ignores_ldc "elements differ" "gemm m=33 n=31 k=40 ldc=32"
}

test_skipping_one_corner_loses() {
    expect_fastest_loses skips_corner "1 of 1023 elements differ; out?32, 30? was not written" \
        "gemm m=33 n=31 k=40"
}

test_writing_one_element_past_the_end_loses() {
    expect_fastest_loses writes_past_end "wrote outside out, first at offset 1023" "gemm m=33 n=31 k=40"
}

test_reading_the_old_output_when_beta_is_0_loses() {
    expect_fastest_loses reads_old_output "nan" "gemm m=33 n=31 k=40"
}

test_summing_in_half_precision_loses() {
    expect_fastest_loses sums_in_half "on decimals" "gemm m=9 n=7 k=1024 dtype=f16"
}
