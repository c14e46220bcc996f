# shellcheck shell=bash
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

test_a_fault_is_told_with_its_place() {
    plant correct drops_last_k writes_padding
    tune "gemm m=3 n=5 k=7 batch=2 ldc=6"
    expect_right correct 1
    expect_wrong drops_last_k "30 of 30 elements differ; out?0, 0, 0? is *, not "
    expect_wrong writes_padding "wrote outside out, first at offset 5"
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
