# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

test_an_exit_and_an_endless_loop_fail_but_a_slow_instance_does_not() {
    stage 1 2 3 && sweep 1
    ACT_1=exit ACT_2=hang ACT_3=dawdle expect_status 0 tune --timeout 5
    expect_sql "SELECT status FROM results ORDER BY instance" $'crashed\ntimeout\nok'
    expect_in err "staged.ID1: crashed: the worker exited with status 0" "staged.ID2: timeout: no answer in"
    expect_winners 1:3
    has_ended "$(cat hanging)" || fail "the endless loop is still running"

    expect_status 0 tune --timeout 5
    expect_last_run ""
    expect_status 0 tune --timeout 30
    expect_last_run "1:2:ok 1:3:ok"
}

test_a_fault_is_confined_to_its_instance_and_problem() {
    stage 1 2 3 && sweep 1 2 3
    ACT_M=2 ACT_1=fault expect_status 0 tune
    expect_sql "SELECT m, instance, detail FROM gemm_results WHERE status <> 'ok'" \
        "2|staged.ID1|the worker was killed by signal 11 (Segmentation fault)"
    expect_winners "1:1 2:2 3:1"
}

test_a_finalist_that_crashes_gives_way_to_the_next() {
    stage 1 2 3 && sweep 1
    ACT_1=exit_later expect_status 0 tune
    expect_last_run "1:1:crashed 1:2:ok 1:3:ok"
    expect_winners 1:2
}

test_a_delayed_death_is_blamed_on_its_cause_and_not_on_the_next() {
    stage 1 2 3 && sweep 1
    ACT_1=leave_bomb ACT_2=dawdle expect_status 0 tune
    expect_last_run "1:1:crashed 1:2:ok 1:3:ok"
    expect_in err "after the instance had returned"
}

test_no_instance_is_blamed_when_the_system_kills_a_worker() {
    stage 1 2 3 && sweep 1
    ACT_2=be_killed_once expect_status 0 tune
    [[ -f killed ]]
    expect_last_run "1:1:ok 1:2:ok 1:3:ok"
}

test_a_compile_error_is_stored_for_each_problem_and_compiled_once() {
    stage 1 2 3 && sweep 1 2
    printf 'family: broken\nop: gemm\nsource: broken.c\n' >kernels/broken.yaml
    echo "#error made to fail" >kernels/broken.c
    cat >compiler <<'END'
#!/bin/sh
cc "$@" || { echo failed >>failures; exit 1; }
END
    chmod +x compiler
    GFXTUNE_CC=$PWD/compiler expect_status 0 tune
    expect_sql "SELECT m, instance FROM gemm_results
                WHERE status = 'compile_error' AND detail LIKE '%made to fail%'" $'1|broken\n2|broken'
    expect_winners "1:1 2:1"
    GFXTUNE_CC=$PWD/compiler expect_status 0 tune
    expect_equal "$(cat failures)" failed
}

# stop_while_hanging SIGNAL STATUS
stop_while_hanging() {
    local status=0 run
    rm -f hanging gfxtune.db*
    ACT_M=3 ACT_2=hang env --default-signal gfxtune run sweep.yaml "${STAGED[@]}" >out 2>err &
    run=$!
    eventually test -s hanging
    expect_winners "1:1 2:1"
    kill "-$1" $run
    wait $run || status=$?
    expect_equal $status "$2"
    eventually has_ended "$(cat hanging)"
    expect_equal "$(sql "PRAGMA integrity_check")" ok
    expect_sql "SELECT count(*), sum(status = 'ok') FROM results" "6|6"
    expect_sql "SELECT finished_at FROM runs" ""
}

test_a_stopped_run_keeps_its_finished_problems_and_leaves_no_worker() {
    stage 1 2 3 && sweep 1 2 3
    stop_while_hanging INT 4
    stop_while_hanging TERM 4
    expect_in err "not reached: gemm m=3 n=4 k=4" "the same command resumes"
    stop_while_hanging KILL 137
    expect_status 0 tune
    expect_last_run "3:1:ok 3:2:ok 3:3:ok"
}

test_an_instance_that_changes_its_process_is_blamed_alone() {
    stage 1 2 3 && sweep 1
    local act detail
    while read -r act detail; do
        rm -f gfxtune.db
        OMP_NUM_THREADS=2 ACT_2=$act expect_status 0 tune --timeout 20
        expect_sql "SELECT instance, instr(detail, '$detail') > 0 FROM results WHERE status <> 'ok'" "staged.ID2|1"
    done <<END
round_down left the rounding mode
round_down_in_threads s threads
leak_file left files open
change_folder changed the working directory
lower_limit changed a resource limit
fork_and_return left a child process
fork_and_fault killed by signal 11
END
}

# failing_compiler TIMES COMMAND: `compiler` runs the command in place of its first few builds of ID 1.
failing_compiler() {
    cat >compiler <<END
#!/bin/bash
for word; do
    if grep -qs "define ID 1" -- "\$word" && ((\$(wc -l <failures) < $1)); then
        echo >>failures
        $2
        exit 1
    fi
done
exec cc "\$@"
END
    chmod +x compiler
    : >failures
    export GFXTUNE_CC=$PWD/compiler
    edit_family
}

test_a_compiler_that_breaks_down_is_tried_again() {
    stage 1 2 && sweep 1
    local no_memory="echo cc1: out of memory allocating 65536 bytes"
    failing_compiler 1 "$no_memory"
    expect_status 0 tune
    expect_last_run "1:1:ok 1:2:ok"

    failing_compiler 2 "$no_memory"
    expect_status 0 tune
    expect_last_run "1:1:no_memory 1:2:ok"
    expect_status 0 tune
    expect_winners 1:1

    failing_compiler 1 "echo cc: internal compiler error: Bus error"
    expect_status 0 tune
    expect_last_run "1:1:compile_error 1:2:ok"
    expect_status 0 tune
    expect_winners 1:1
}

test_an_instance_that_the_system_kept_killing_is_tried_again() {
    stage 1 2 && sweep 1
    ACT_1=be_killed expect_status 0 tune
    expect_last_run "1:1:crashed 1:2:ok"
    expect_status 0 tune
    expect_winners 1:1
}

test_a_library_that_aborts_costs_only_its_own_instances() {
    stage 1 && sweep 1 2
    sed 's/^    host->offer(host, &(gfxtune_solution){.name = "block8".*/if (m == 1) __builtin_abort();/' \
        "$ROOT/tests/vendor/example/loops.c" >loops.c
    cc -shared -fPIC -I "$ROOT/tuner/provider/include" loops.c -o loops.cpu.so
    GFXTUNE_PROVIDER_PATH=. expect_status 0 tune --providers user,loops
    expect_in err "loops could not list its instances"
    expect_sql "SELECT m, instance, status FROM gemm_results ORDER BY 1, 2" \
        $'1|loops|unsupported\n1|staged.ID1|ok\n2|loops.block64|ok\n2|staged.ID1|ok'
}
