# shellcheck shell=bash
# On a GPU, instances are checked in groups. Blame must fall just where it would one by one.
# shellcheck source=tests/backend/doubles.sh
source "$ROOT/tests/backend/doubles.sh"
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

# stage_on_gpu ID...
stage_on_gpu() {
    use_doubles
    stage "$@" && sweep 1 2
    mv kernels/staged.{c,hip}
    sed -i 's/staged\.c$/staged.hip\nblock: 64\ngrid: 1/' kernels/staged.yaml
    STAGED+=(--backend hip)
}

expect_failures() {
    expect_sql "SELECT m, instance, status, detail FROM gemm_results WHERE status <> 'ok'
                ORDER BY m, instance" "$1"
}

test_a_wrong_answer_is_blamed_on_its_instance_alone() {
    stage_on_gpu 1 2 3
    ACT_M=1 ACT_2=wrong expect_status 0 tune
    expect_last_run "1:1:ok 1:2:wrong 1:3:ok 2:1:ok 2:2:ok 2:3:ok"
    expect_in err "out[0, 0] is 1000, not"
}

test_a_spoiled_input_is_not_blamed_on_those_who_read_it() {
    stage_on_gpu 1 2 3
    ACT_M=2 ACT_1=scribble expect_status 0 tune
    expect_failures "2|staged.ID1|wrong|wrote to its input b"
}

test_a_spoiled_input_is_seen_though_no_one_reads_it() {
    stage_on_gpu 1
    ACT_M=2 ACT_1=scribble expect_status 1 tune
    expect_failures "2|staged.ID1|wrong|wrote to its input b"
}

test_a_wrong_answer_that_does_not_come_again_still_counts() {
    stage_on_gpu 1 2 3
    ACT_2=wrong_once expect_status 0 tune
    expect_failures "1|staged.ID2|wrong|on integers, 1 of 4 elements differ; out[0, 0], but not on a second try"
}

test_a_spoiled_input_that_cannot_be_traced_is_reported() {
    stage_on_gpu 1 2 3
    ACT_2=scribble_once expect_status 0 tune
    expect_failures ""
    expect_in err "one of the instances from staged.ID1 to staged.ID3 wrote to its input b"
}

test_a_crash_and_a_hang_take_no_one_else_with_them() {
    stage_on_gpu 1 2 3 4
    ACT_M=1 ACT_2=hang ACT_3=fault expect_status 0 tune --timeout 3
    expect_last_run "1:1:ok 1:2:timeout 1:3:crashed 1:4:ok 2:1:ok 2:2:ok 2:3:ok 2:4:ok"
}

test_every_instance_of_several_groups_is_judged() {
    stage_on_gpu {1..35}
    sweep 1
    ACT_35=wrong expect_status 0 tune
    expect_sql "SELECT status, count(*), count(time_us), max(instance) FROM results GROUP BY 1" \
        $'ok|34|34|staged.ID9\nwrong|1|0|staged.ID35'
}
