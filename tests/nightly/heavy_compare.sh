# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

# Each change but the inconclusive ones, which a busy machine can make of anything.
changes() {
    sed -n '2,$s/^\([a-z_]*\),.*\(gemm m=[0-9]*\).*/\1 \2/p' out | { grep -v inconclusive || true; } | xargs
}

# So that no verdict hangs on how quiet the machine was.
make_quiet() {
    sql "UPDATE measurements SET spread = 0.01, time_us = CASE WHEN time_us > 4900 THEN 5000 ELSE 100 END WHERE status = 0;
         UPDATE trials SET control_us = 1" "${1:-}"
}

test_merging_gives_the_same_in_any_order_and_when_repeated() {
    stage 1 2 && sweep 1 2 3
    expect_status 0 tune --shard 0/2 --db a.db
    expect_status 0 tune --shard 1/2 --db "b 'c'.db"
    sweep 3 4
    ACT_1=fault expect_status 0 tune --db :memory:
    cp a.db a.copy

    expect_status 0 gfxtune merge -o forward.db a.db "b 'c'.db" :memory:
    expect_in err "forward.db has 10 results for 4 problems, from 3 runs"
    expect_winners "1:1 2:1 3:2 4:2" forward.db
    expect_equal "$(sql "SELECT problem FROM workloads" forward.db | sort | xargs)" "gemm m=3 n=4 k=4 gemm m=4 n=4 k=4"
    gfxtune merge -o backward.db :memory: "b 'c'.db"
    gfxtune merge -o backward.db backward.db a.db forward.db a.db
    diff <(content_of forward.db) <(content_of backward.db)
    cmp <(gfxtune export --db forward.db) <(gfxtune export --db backward.db)
    cmp a.db a.copy

    ACT_1=fault expect_status 0 tune --db backward.db
    expect_in err "skipped 2 of 2"
    expect_refusal "there is no database typo.db" gfxtune merge -o new.db a.db typo.db
    expect_refusal "merge needs -o" gfxtune merge a.db
    [[ ! -e new.db ]]
}

test_diff_compares_tags_runs_and_databases() {
    stage 1 && sweep 1 2 3
    expect_status 0 tune --tag monday
    cp gfxtune.db monday.db
    sweep 2 3 4
    ACT_M=2 ACT_1=5000 expect_status 0 tune --tag tuesday --retune all
    make_quiet && make_quiet monday.db

    expect_status 1 gfxtune diff monday tuesday --format csv
    expect_equal "$(changes)" "vanished gemm m=1 slower gemm m=2 added gemm m=4"
    expect_in err "regressed: 1 vanished, 1 slower, 1 added, 1 unchanged"
    mv out by_tag
    expect_status 1 gfxtune diff "$(sql "SELECT run_id FROM runs WHERE tag = 'monday'")" tag:tuesday --format csv
    cmp out by_tag
    expect_status 1 gfxtune diff monday.db gfxtune.db --format csv
    expect_equal "$(changes)" "slower gemm m=2 added gemm m=4"
    expect_status 0 gfxtune diff monday.db gfxtune.db --threshold 10000
    expect_status 0 gfxtune diff tuesday gfxtune.db --workload staged --all --format csv
    expect_equal "$(changes)" "unchanged gemm m=2 unchanged gemm m=3 unchanged gemm m=4"

    expect_refusal "mondy is neither a file, nor a tag or a run" gfxtune diff mondy tuesday
    expect_refusal "diff takes two" gfxtune diff monday
    expect_refusal "has no winner in this selection" gfxtune diff monday tuesday --arch gfx942
}

test_a_failure_is_a_regression_once_and_a_skipped_problem_never() {
    stage 1 2 && sweep 1 2
    expect_status 0 tune --tag first
    expect_status 0 tune --tag idle
    expect_status 0 gfxtune diff first idle
    expect_in err "no regression: 2 unchanged"

    ACT_M=2 ACT_2=wrong expect_status 0 tune --tag broken --retune all
    expect_status 0 tune --tag finals --retune finalists
    ACT_M=2 ACT_1=fault ACT_2=wrong expect_status 1 tune --tag worse --retune all
    make_quiet
    expect_status 1 gfxtune diff idle broken --format csv
    expect_equal "$(changes)" "newly_wrong gemm m=2"
    expect_status 1 gfxtune diff finals worse --format csv
    expect_equal "$(changes)" "newly_crashed gemm m=2 vanished gemm m=2"
}

test_diff_names_both_instances_when_a_vendor_takes_over() {
    # shellcheck source=tests/backend/doubles.sh
    source "$ROOT/tests/backend/doubles.sh"
    use_doubles
    sweep_of "gemm m=5 n=7 k=19" >sweep.yaml
    STAGED=(--backend hip --providers "rocblas,hipblaslt" --cache hot --retune all)
    export DOUBLE_HIPBLASLT="21:61"
    DOUBLE_ROCBLAS="11:200 12:60" expect_status 0 tune --tag monday
    DOUBLE_ROCBLAS="11:200 12:120" expect_status 0 tune --tag tuesday
    expect_status 1 gfxtune diff monday tuesday --all
    grep -qE "^provider_slower .* rocblas.12 +60\b.* 120\b" out
    grep -qE "^provider_steady .* hipblaslt.21 " out
    grep -qE "^unchanged .* hipblaslt.21 .* rocblas.12" out
}

test_pruning_changes_neither_the_exports_nor_what_is_left_to_do() {
    stage 1 2 3 && sweep 1
    expect_status 0 tune
    expect_status 0 tune --retune finalists
    gfxtune export -o before.h
    expect_refusal "prune needs --older-than" gfxtune prune
    expect_status 0 gfxtune prune --older-than 1d
    expect_in err "removed 0 of"
    expect_status 0 gfxtune prune --older-than 0
    expect_sql "SELECT count(*) FROM results" 3
    gfxtune export | cmp - before.h
    expect_status 0 tune
    expect_last_run ""
}
