# shellcheck shell=bash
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

test_a_finalist_is_checked_again_after_its_last_launch() {
    plant goes_wrong_later correct_but_slow
    tune "gemm m=33 n=31 k=40"
    expect_wrong goes_wrong_later "was not written"
    expect_sql "SELECT instance FROM best" correct_but_slow
}

# The correct family runs first, and leaves the right answer in both places.
test_output_and_workspace_are_poisoned_before_each_instance() {
    plant correct_in_workspace trusts_workspace writes_nothing
    tune "gemm m=129 n=257 k=64 dtype=f16"
    expect_right correct_in_workspace 1
    expect_wrong trusts_workspace "33153 of 33153 elements differ"
    expect_wrong writes_nothing "33153 of 33153 elements differ; out?0, 0? was not written"
}

test_an_instance_found_wrong_later_leaves_the_winners() {
    plant correct correct_but_slow
    tune "gemm m=33 n=31 k=40"
    expect_sql "SELECT instance FROM best" correct
    sed -i 's/FAULT CORRECT/FAULT SKIPS_CORNER/' kernels/correct.c
    tune "gemm m=33 n=31 k=40"
    expect_sql "SELECT instance FROM best" correct_but_slow
    expect_status 0 gfxtune lookup gemm m=33 n=31 k=40 --format json
    expect_equal "$(jq -r '.[0].instance' out)" correct_but_slow
}

test_another_family_wins_when_one_declines() {
    plant correct correct_backwards
    echo "supports: k % 8 == 0" >>kernels/correct.yaml
    tune "gemm m=33 n=31 k=41"
    expect_sql "SELECT status, detail, time_us FROM results WHERE instance = 'correct'" \
        "unsupported|needs k % 8 == 0|"
    expect_sql "SELECT instance FROM best" correct_backwards
}

test_a_problem_with_no_verified_instance_is_listed_and_the_rest_are_kept() {
    plant correct skips_corner
    echo "supports: k % 8 == 0" >>kernels/correct.yaml
    for _ in first again; do
        expect_status 1 tune "gemm m=33 n=31 k=41" "gemm m=33 n=31 k=40"
        expect_in err "no verified instance: gemm m=33 n=31 k=41"
        expect_not_in err "no verified instance: gemm m=33 n=31 k=40"
        expect_sql "SELECT problem FROM best" "gemm m=33 n=31 k=40"
    done
}
