# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

export GFXTUNE_DB="the 'table'/gfxtune.db"
current="the 'table'/current"

# shellcheck disable=SC2120 # expect_status passes them
night() {
    "$ROOT/scripts/nightly" "the 'table'" sweep.yaml "${STAGED[@]}" "$@"
}

# A busy machine may make a real regression of any night, so this takes either status.
expect_published() {
    local status=0 before
    before=$(readlink "$current" || true)
    night >out 2>err || status=$?
    [[ $status -le 1 && $(readlink "$current") != "$before" ]] || fail "status $status: $(cat err)"
}

test_each_night_retimes_compares_and_publishes() {
    stage 1 && sweep 1 2
    GFXTUNE_FORMATS=json expect_status 0 night
    expect_in "$current/gfxtune_table.h" staged.ID1
    expect_in "$current/table.json" "gemm m=2 n=4 k=4"
    sweep 1 2 3
    ACT_M=2 ACT_1=20000 expect_status 1 night
    grep -q "^slower .*gemm m=2 " "$current/diff.txt"
    grep -q "^added .*gemm m=3 " out
    expect_in "$current/table.csv" "gemm m=3 n=4 k=4"
    expect_sql "SELECT count(*) FROM tunings GROUP BY tag ORDER BY tag" $'2\n3'
}

test_a_table_that_has_lost_a_problem_is_never_published() {
    stage 1 && sweep 1 2
    expect_status 0 night
    cp -rL "$current" first
    for _ in 1 2; do
        ACT_M=2 ACT_1=wrong expect_status 1 night
        expect_in err "was not published, as it has lost:" "gemm m=2 n=4 k=4 on "
        diff -r first "$current/"
    done
    edit_family
    expect_published
}

test_a_night_that_was_cut_short_is_resumed_and_never_overlapped() {
    stage 1 && sweep 1 2 3
    expect_status 0 night
    local published
    published=$(readlink "$current")
    ACT_M=2 ACT_1=hang night >log 2>&1 &
    eventually test -s hanging
    expect_status 3 night
    expect_in err "another night is still running"
    kill -KILL "$(cut -d ' ' -f 4 "/proc/$(cat hanging)/stat")"
    wait $! && fail "a killed night succeeded"
    expect_equal "$(readlink "$current")" "$published"

    expect_status 4 night --budget 0
    expect_published
    expect_sql "SELECT count(*), count(DISTINCT run_id) FROM tunings GROUP BY tag ORDER BY tag" $'3|1\n3|3'
    expect_not_in "$current/diff.txt" vanished
    expect_refusal "--db cannot be given" night --db other.db
}

test_stopping_a_night_stops_its_run_and_frees_the_lock() {
    stage 1 && sweep 1
    ACT_1=hang "$ROOT/scripts/nightly" "the 'table'" sweep.yaml "${STAGED[@]}" >log 2>&1 &
    local night=$! status=0
    eventually test -s hanging
    kill -TERM $night
    wait $night || status=$?
    expect_equal $status 4
    flock --nonblock "the 'table'/lock" true
    eventually has_ended "$(cat hanging)"
    expect_published
}

test_a_failed_export_stops_nothing_else_and_a_base_can_be_given() {
    # shellcheck source=tests/backend/doubles.sh
    source "$ROOT/tests/backend/doubles.sh"
    use_doubles
    sweep_of "gemm m=5 n=7 k=19" >sweep.yaml
    STAGED=(--backend hip --providers rocblas --cache hot)
    export DOUBLE_ROCBLAS="11:100 12:70" GFXTUNE_FORMATS="tunableop json"
    expect_status 1 night
    expect_in err "table.tunableop could not be written"
    expect_in "$current/table.json" rocblas.12

    printf 'Validator,%s\n' PT_VERSION,2.9.1 GCN_ARCH_NAME,gfx942 ROCBLAS_VERSION,4.2.0.abc123 >base.csv
    GFXTUNE_BASE_TUNABLEOP=base.csv expect_status 0 night
    expect_in "$current/table.tunableop" Gemm_Rocblas_12
    expect_status 1 night
    expect_in err "the last one is kept"
    expect_in "$current/table.tunableop" Gemm_Rocblas_12
    expect_sql "SELECT count(DISTINCT tag) FROM tunings" 3
}

test_the_manuals_systemd_units_are_valid() {
    command -v systemd-analyze >/dev/null || skip "there is no systemd-analyze"
    awk '/^# \/etc\/systemd\/system\// { unit = $2; sub(/.*\//, "", unit) } /^```$/ { unit = "" }
         unit { sub("=/opt/gfxtune", "=" root); print >unit }' root="$ROOT" "$ROOT/docs/nightly.md"
    expect_status 0 systemd-analyze verify --man=no ./gfxtune-nightly.service ./gfxtune-nightly.timer
    expect_not_in err gfxtune-nightly
}
