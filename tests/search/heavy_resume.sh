# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

test_only_what_is_missing_is_run_and_it_meets_the_winner() {
    stage 1 2 3 && sweep 1
    expect_status 0 tune --instances '*ID2'
    expect_last_run 1:2:ok
    expect_status 0 tune --instances '*ID3'
    expect_last_run "1:2:ok 1:3:ok"
    expect_winners 1:2
    sweep 1 2
    expect_status 0 tune
    expect_last_run "1:1:ok 1:2:ok 2:1:ok 2:2:ok 2:3:ok"
    expect_status 0 tune
    expect_last_run ""
    expect_in err "skipped 2 of 2"
    expect_in out "gemm m=2 n=4 k=4" staged.ID1
    expect_winners "1:1 2:1"
}

test_an_unsolved_problem_is_reported_again_but_not_run_again() {
    stage 1 && sweep 1
    ACT_1=wrong expect_status 1 tune
    expect_status 1 tune
    expect_in err "no verified instance: gemm m=1 n=4 k=4"
    expect_last_run ""
}

test_a_stale_time_is_never_ranked_against_a_fresh_one() {
    stage 1 2 3 && sweep 1
    expect_status 0 tune
    edit_family
    ACT_1=5000 expect_status 0 tune --instances '*ID2'
    expect_last_run "1:1:ok 1:2:ok"
    expect_winners 1:2
    expect_sql "SELECT count(*) FROM results" 5
}

test_another_compiler_makes_every_result_stale() {
    stage 1 && sweep 1
    expect_status 0 tune
    cat >compiler <<'END'
#!/bin/sh
[ "$1" = --version ] && echo "cc 99" || exec cc "$@"
END
    chmod +x compiler
    GFXTUNE_CC=$PWD/compiler expect_status 0 tune
    expect_last_run 1:1:ok
    expect_sql "SELECT compiler FROM best JOIN runs USING (run_id)" "cc 99"
}

test_a_retired_winner_is_replaced() {
    stage 1 2 3 && sweep 1
    ACT_2=100 expect_status 0 tune
    local winner
    winner=$(sql "SELECT substr(instance, 10) FROM best")
    stage $((3 - winner)) 3
    expect_status 0 tune
    expect_winners "1:$((3 - winner))"
}

test_retuning_resumes_within_its_tag() {
    stage 1 2 3 && sweep 1 2
    expect_status 0 tune
    expect_status 4 tune --retune finalists --tag monday --budget 0
    expect_last_run 2:1:ok
    expect_status 0 tune --retune finalists --tag monday
    expect_last_run 1:1:ok
    expect_status 0 tune --retune all --tag tuesday --only '*m=1 *'
    expect_last_run "1:1:ok 1:2:ok 1:3:ok"
    expect_status 0 tune --retune all --tag tuesday
    expect_last_run "2:1:ok 2:2:ok 2:3:ok"
    expect_sql "SELECT count(*) FROM results" 14
}

test_a_winner_that_fails_its_retuning_is_replaced_in_the_same_run() {
    stage 1 2 3 && sweep 1
    expect_status 0 tune
    ACT_1=wrong expect_status 0 tune --retune finalists
    expect_last_run "1:1:wrong 1:2:ok 1:3:ok"
    expect_winners 1:2
}

test_a_full_search_samples_everything_and_a_race_does_not() {
    stage 1 2 3 && sweep 1
    expect_status 0 tune --search full --tag full
    expect_sql "SELECT DISTINCT samples FROM results" 15
    expect_status 0 tune --retune all --tag race
    expect_sql "SELECT instance, samples > 4, place FROM results WHERE tag = 'race' AND instance <> 'staged.ID2'" \
        $'staged.ID1|1|1\nstaged.ID3|0|'
}
