# shellcheck shell=bash
# How long a verdict holds, and what --try, --load and --tolerance make due.
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

test_a_wrong_holds_until_the_code_changes() {
    stage 1 2 && sweep 1 2
    ACT_M=2 ACT_1=wrong expect_status 0 tune
    expect_status 0 tune --retune all
    expect_last_run "1:1:ok 1:2:ok 2:1:wrong 2:2:ok"
    expect_winners "1:1 2:2"
    edit_family
    expect_status 0 tune
    expect_winners "1:1 2:1"
}

test_an_instance_that_is_only_sometimes_wrong_wins_nowhere() {
    stage 1 2 && sweep 1 2 3
    ACT_M=2 ACT_1=wrong_once expect_status 0 tune
    expect_in err "staged.ID1 has been both right and wrong on gemm m=2"
    expect_not_in out staged.ID1
    expect_winners "1:2 2:2 3:2"
    sweep 1 2 3 4
    expect_status 0 tune --retune all
    expect_winners "1:2 2:2 3:2 4:2"
    expect_status 0 tune
    expect_last_run ""
    expect_status 1 gfxtune profile gemm m=9 n=4 k=4 "${STAGED[@]}" --instances '*ID1' --db gfxtune.db
    expect_in err "staged.ID1 has been both right and wrong"
}

test_a_winner_that_is_wrong_on_a_later_night_loses_its_other_problems() {
    stage 1 2 && sweep 1 2
    expect_status 0 tune
    ACT_M=2 ACT_1=wrong expect_status 0 tune --retune finalists --tag later
    expect_winners "1:2 2:2"
}

test_no_instance_wins_without_meeting_the_edge_values() {
    # Those whose ID is a multiple of 5 are the fastest, and then 1, 6 and 11.
    stage {1..11}
    echo "{problems: [{op: gemm, m: 8, n: 8, k: 64}]}" >sweep.yaml
    ACT_5=misread_zero ACT_10=misread_zero ACT_4=misread_zero expect_status 0 tune
    expect_sql "SELECT substr(instance, 10) FROM results WHERE status = 'wrong' ORDER BY 1" $'10\n4\n5'
    expect_sql "SELECT count(*) FROM best" 1
}

test_a_verdict_counts_only_for_the_tolerances_that_it_decides() {
    stage 1 2 && sweep 1
    export ACT_1=imprecise
    expect_status 0 tune
    expect_last_run "1:1:wrong 1:2:ok"
    expect_status 0 tune --tolerance 1000
    expect_winners 1:1
    expect_sql "SELECT tolerance FROM best JOIN runs USING (run_id)" 1000.0
    expect_status 0 tune --tolerance 2000
    expect_last_run ""
    expect_status 0 tune
    expect_winners 1:2
    expect_not_in err "both right and wrong"
}

test_another_load_repeats_only_the_final() {
    stage 1 3 && sweep 1
    expect_status 0 tune --tag sustained
    expect_status 0 tune --tag burst --load burst
    expect_last_run 1:1:ok
    expect_sql "SELECT load FROM best" burst
    expect_status 0 tune --load burst
    expect_last_run ""
    expect_status 0 gfxtune diff sustained burst
    expect_in out "one side had a sustained load and the other bursts"
}

test_try_all_runs_the_unlikely_and_likely_does_not_undo_it() {
    stage 1 2 && sweep 1
    echo "worth_trying: [ID > 1]" >>kernels/staged.yaml
    expect_status 0 tune --try likely
    expect_last_run "1:1:unsupported 1:2:ok"
    expect_status 0 tune --try likely
    expect_last_run ""
    expect_status 0 tune --try all
    expect_winners 1:1
    expect_sql "SELECT try FROM best JOIN runs USING (run_id)" all
    expect_status 0 tune --try likely --retune all
    expect_winners 1:1
}
