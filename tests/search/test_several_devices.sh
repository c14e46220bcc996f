# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

test_devices_share_one_queue_and_queued_requests_keep_the_blame_straight() {
    stage 1 2 3
    ACT_M=5 ACT_1=wrong ACT_2=fault expect_status 0 several_devices kernels 40
    expect_equal "$(sort -u out | wc -l) $(wc -l <out)" "40 40"
    expect_sql "SELECT count(*), count(DISTINCT problem), count(DISTINCT card) > 1 FROM tunings" "40|40|1"
    expect_sql "SELECT m, instance, status FROM gemm_results WHERE status <> 'ok' ORDER BY instance" \
        $'5|staged.ID1|wrong\n5|staged.ID2|crashed'
    expect_sql "SELECT count(*) FROM results" 120
}

has_stored() {
    [[ $(sql "SELECT count(*) FROM best" 2>/dev/null) == "$1" ]]
}

test_one_stuck_device_does_not_hold_up_the_others() {
    stage 1
    ACT_M=1 ACT_1=hang several_devices kernels 40 >out &
    local run=$!
    eventually test -s hanging
    eventually has_stored 39
    kill -KILL $run
    eventually has_ended "$(cat hanging)"
}

test_a_device_that_fails_hands_its_problem_to_another() {
    stage 1
    expect_status 0 several_devices kernels 20 2
    expect_in err "going on without device 2"
    expect_sql "SELECT count(*), sum(card = 2) FROM tunings WHERE instance NOT NULL" "20|0"
}

test_cards_are_grouped_by_kind_and_each_kind_tunes_every_problem() {
    # shellcheck source=tests/backend/doubles.sh
    source "$ROOT/tests/backend/doubles.sh"
    use_doubles
    add_plain_family
    sweep 1 2 3 4 5 6
    export DOUBLE_DEVICES="gfx942/304/MI300X;gfx90a/110/MI250X;gfx942/304/MI300X"
    expect_status 0 tune --devices 2,1,0
    expect_in err "using 2 x MI300X" "using MI250X"
    expect_sql "SELECT device_name, count(*), sum(card = 1) FROM tunings GROUP BY 1" $'MI250X|6|6\nMI300X|6|0'
    expect_sql "SELECT count(*), count(DISTINCT run_id) FROM runs" "2|1"
}
