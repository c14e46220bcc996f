# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

kib_of() {
    awk '/^VmRSS:/ { print $2 }' "/proc/$1/status"
}

# memory_at M: the KiB that the run and its worker hold when they have come to that problem.
memory_at() {
    local run
    rm -f hanging gfxtune.db*
    ACT_M=$1 ACT_1=hang gfxtune run sweep.yaml "${STAGED[@]}" >out 2>err &
    run=$!
    eventually test -s hanging
    echo "$(kib_of $run) $(kib_of "$(cat hanging)")"
    kill -KILL $run
    wait $run || true
}

# One problem's buffers are over 400 KiB, so keeping them would add 200 MiB.
test_memory_does_not_grow_over_500_problems() {
    slow
    stage 1
    sweep $(seq 500)
    local early late
    read -ra early <<<"$(memory_at 10)"
    read -ra late <<<"$(memory_at 500)"
    expect_sql "SELECT count(*) FROM best" 499
    ((late[0] - early[0] < 3000 && late[1] - early[1] < 3000)) ||
        fail "KiB after 10 problems: ${early[*]}; after 500: ${late[*]}"
}

test_a_change_of_timing_method_makes_results_stale() {
    stage 1 && sweep 1
    expect_status 0 tune
    expect_status 0 tune --cache cold
    expect_last_run 1:1:ok
    expect_status 0 gfxtune diff "run:$(sql "SELECT run_id FROM runs WHERE cache = 'hot'")" gfxtune.db
    expect_in out "one side was timed hot and the other cold"
}

test_runs_share_a_database_and_a_cache() {
    stage 1 && sweep 1 2 3 4 5 6 7 8
    local shard runs=()
    edit_family
    for shard in 0 1 2 3; do
        tune --shard $shard/4 >"log$shard" 2>&1 &
        runs+=($!)
    done
    for shard in 0 1 2 3; do
        wait "${runs[shard]}" || fail "$(cat "log$shard")"
    done
    expect_sql "SELECT count(*), count(DISTINCT problem), count(DISTINCT run_id) FROM results" "8|8|4"
}

test_a_full_disk_is_status_3_and_keeps_every_finished_problem() {
    stage 1 2 3 && sweep 1
    expect_status 0 tune
    sweep $(seq 40)
    (ulimit -f 300 && expect_status 3 tune)
    expect_in err "gfxtune.db"
    local finished
    finished=$(grep -c '^\[' err)
    ((finished > 0 && finished < 39))
    expect_equal "$(sql "PRAGMA integrity_check")" ok
    expect_sql "SELECT count(*), count(DISTINCT problem) FROM results" "$((3 + 3 * finished))|$((1 + finished))"
    expect_status 0 tune
    expect_sql "SELECT count(*), count(DISTINCT problem) FROM results" "120|40"
}

test_readers_see_whole_tables_while_exports_race_and_die() {
    stage 1 && sweep $(seq 30)
    expect_status 0 tune
    gfxtune export -o whole.h
    cp whole.h table.h
    local round writers
    for round in $(seq 10); do
        writers=()
        for _ in 1 2 3 4; do
            gfxtune export -o table.h &
            writers+=($!)
        done
        sleep "0.00$((round - 1))"
        kill -KILL "${writers[0]}" || true
        cmp table.h whole.h
        wait
        cmp table.h whole.h
    done 2>/dev/null
    # This one is certain to fail in the middle of its writing.
    (ulimit -f 1 && expect_status 3 gfxtune export -o table.h)
    cmp table.h whole.h
}
