# shellcheck shell=bash
# A family whose instances do what the environment tells them; see staged.c.

# The checks' threads would only wait for each other on a busy machine.
export OMP_NUM_THREADS=1
STAGED=(--kernels kernels --providers user --cache hot)

# stage ID...: the family, with an instance staged.ID<n> for each.
stage() {
    local IFS=,
    mkdir -p kernels
    printf '#include "%s"\n' "$ROOT/tests/search/staged.c" >kernels/staged.c
    printf 'family: staged\nop: gemm\nsource: staged.c\nparams: {ID: [%s]}\n' "$*" >kernels/staged.yaml
}

# Changes the family's code, and with it its fingerprint and its place in the compile cache.
edit_family() {
    echo "const char *edit_$RANDOM = \"$PWD\";" >>kernels/staged.c
}

# sweep M...: writes sweep.yaml, with a small problem for each m.
sweep() {
    local IFS=,
    echo "{name: staged, problems: [{op: gemm, m: [$*], n: 4, k: 4}]}" >sweep.yaml
}

tune() {
    gfxtune run sweep.yaml "${STAGED[@]}" "$@"
}

# sql QUERY [DATABASE]
sql() {
    sqlite3 -cmd ".timeout 10000" "${2:-gfxtune.db}" "$1"
}

# What the newest run did, as "m:instance's ID:status" words.
expect_last_run() {
    expect_equal "$(sql "SELECT m || ':' || substr(instance, 10) || ':' || status FROM gemm_results
                         WHERE run_id = (SELECT run_id FROM runs ORDER BY started_at DESC)
                         ORDER BY m, instance" | xargs)" "$1"
}

# expect_winners "m:ID..." [DATABASE]
expect_winners() {
    expect_equal "$(sql "SELECT m || ':' || substr(instance, 10) FROM gemm_best ORDER BY m" "${2:-}" |
        xargs)" "$1"
}

# eventually COMMAND...: waits for it to succeed.
eventually() {
    local tries
    for ((tries = 0; tries < 2400; tries++)); do
        ! "$@" || return 0
        sleep 0.05
    done
    fail "never came true: $*"
}

# A zombie is waiting only for a parent that does not reap.
has_ended() {
    [[ $(cut -d ' ' -f 3 "/proc/$1/stat" 2>/dev/null) != [^Z] ]]
}

# Every row of every public view, in an order that does not depend on the file.
content_of() {
    local view
    for view in results best best_by_provider gemm_best tunings workloads runs; do
        sql "SELECT '$view', * FROM $view" "$1" | sort
    done
}
