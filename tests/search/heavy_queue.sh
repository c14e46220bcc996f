# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

named_sweep() {
    cat >sweep.yaml <<'END'
defaults: {op: gemm, n: 4, k: 4}
problems:
- {name: large-but-rare, m: 8}
- {name: small, m: 1}
- {name: small-but-common, m: 2, count: 100}
END
}

# The m of each problem that a dry run lists.
planned() {
    tune --dry-run "$@" 2>/dev/null | sed -n 's/^gemm m=\([0-9]*\) .*/\1/p' | sort -n | xargs
}

test_a_budget_goes_to_what_matters_most_and_says_what_is_left() {
    stage 1 && named_sweep
    expect_status 4 tune --budget 0.001s
    expect_winners 2:1
    expect_in err "left: gemm m=8 n=4 k=4" "left: gemm m=1 n=4 k=4" "2 of 3 problems are left"
    expect_status 4 tune --budget 0
    expect_winners "2:1 8:1"
    expect_status 0 tune --budget 0
    expect_status 0 tune --budget 1h30m
    expect_sql "SELECT count(*), count(finished_at) FROM runs" "4|2"
}

test_only_selects_by_name_or_text_and_the_workload_stays_whole() {
    stage 1 && named_sweep
    expect_status 0 tune --only small --only '*m=8 *'
    expect_winners "1:1 8:1"
    expect_sql "SELECT count(*) FROM workloads" 3
    expect_refusal "--only matches no problem" tune --only medium
}

test_a_dry_run_says_what_is_to_do_and_changes_nothing() {
    stage 1 2 3 && sweep 1 2
    edit_family
    expect_status 0 tune --dry-run --format csv
    expect_in out "gemm m=1 n=4 k=4,1,3,3,3," "gemm m=2 n=4 k=4,1,3,3,0,"
    expect_in err "2 of 2 problems to tune, 6 instances to run and 3 to compile; a rough estimate is"
    [[ ! -e gfxtune.db ]]

    stage 1 2 3
    expect_status 0 tune --only '*m=1 *'
    cp gfxtune.db before.db
    expect_status 0 tune --dry-run --format csv
    expect_in out "gemm m=1 n=4 k=4,1,3,0,0,0," "gemm m=2 n=4 k=4,1,3,3,0,"
    cmp gfxtune.db before.db
}

test_shards_split_by_cost_whatever_the_order_of_the_file() {
    stage 1
    sweep 100000 1 2 3 4 5 6 7 50000 50001
    expect_equal "$(planned --shard 0/2)" "1 3 5 7 100000"
    sweep 50001 7 6 5 50000 4 3 2 1 100000
    expect_equal "$(planned --shard 1/2)" "2 4 6 50000 50001"
    expect_status 0 tune --shard 10/11
    expect_sql "SELECT (SELECT count(*) FROM results), count(*) FROM workloads" "0|10"
}

test_bad_values_are_refused_before_anything_is_written() {
    stage 1 && sweep 1
    expect_refusal "--shard takes I/N" tune --shard 2
    expect_refusal "with I from 0" tune --shard 2/2
    expect_refusal "--shard 0/0" tune --shard 0/0
    expect_refusal "--budget: '6 hours' is not a time" tune --budget "6 hours"
    expect_refusal "is not a time" tune --budget=-1h
    expect_refusal "is not a time" tune --budget 30m1h
    expect_refusal "--devices takes numbers joined by commas, or all" tune --devices first
    expect_refusal "0.5 is less than 1" tune --tolerance 0.5
    expect_refusal "--tolerance: " tune --tolerance inf
    expect_refusal "--devices names 0 twice" tune --devices 0,0
    expect_refusal "there is no cpu device 1" tune --devices 0,1
    [[ ! -e gfxtune.db ]]
    expect_status 0 tune --devices all
}

test_an_empty_selection_names_its_cause() {
    stage 1 && sweep 1
    expect_status 1 gfxtune profile gemm m=1 n=1 k=1 "${STAGED[@]}" --instances nothing
    expect_in err "--instances matches none of the 1 instances"
    echo "archs: [x86-64]" >>kernels/staged.yaml
    expect_status 1 tune
    expect_in err "the provider user has no instance for" "no chosen provider offers an instance"
}

test_a_night_can_be_sized_for_an_arch_with_no_card_and_no_compiler() {
    stage 1 2 3 && sweep 1 2
    mv kernels/staged.{c,hip}
    sed -i 's/staged\.c$/staged.hip\nblock: 64\ngrid: 1/' kernels/staged.yaml
    GFXTUNE_CLANG=absent expect_status 0 tune --dry-run --arch gfx942 --format csv
    expect_in out "gemm m=1 n=4 k=4,1,3,3,3," "gemm m=2 n=4 k=4,1,3,3,0," gfx942
    expect_in err "2 of 2 problems to tune, 6 instances to run and 3 to compile"
    expect_refusal "--arch needs --dry-run" tune --arch gfx942
    expect_refusal "gfx942" tune --dry-run --arch gfx42
    [[ ! -e gfxtune.db ]]
}
