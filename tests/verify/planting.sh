# shellcheck shell=bash
# Families with one fault each, from planted.c.

# plant FAULT...: describes a family of each name in the folder `kernels`.
plant() {
    local fault
    mkdir -p kernels
    for fault; do
        printf '#define FAULT %s\n#include "%s"\n' "${fault^^}" "$ROOT/tests/verify/planted.c" \
            >"kernels/$fault.c"
        printf 'family: %s\nop: gemm\nsource: %s.c\n' "$fault" "$fault" >"kernels/$fault.yaml"
        [[ $fault != *workspace ]] || echo "workspace_bytes: 4 * m * n" >>"kernels/$fault.yaml"
    done
}

# tune PROBLEM...: runs the planted families, or the instances, ours too, that match $INSTANCES.
tune() {
    local choice=(--providers gfxtune)
    [[ ! -d kernels ]] || choice=(--providers "${INSTANCES:+gfxtune,}user" --kernels kernels)
    sweep_of "$@" >sweep.yaml
    gfxtune run sweep.yaml --cache hot --instances "${INSTANCES:-*}" "${choice[@]}"
}

# expect_wrong INSTANCE DETAIL: on every problem it is stored as wrong, with no time, and loses.
expect_wrong() {
    expect_sql "SELECT DISTINCT status, time_us, tflops FROM results WHERE instance = '$1'" "wrong||"
    expect_sql "SELECT detail FROM results WHERE instance = '$1' AND detail NOT GLOB '*$2*'" ""
    expect_sql "SELECT count(*) FROM best_by_provider WHERE instance = '$1'" 0
}

# expect_right GLOB PROBLEMS: the instances all decline or verify, and some verify on each problem.
expect_right() {
    expect_sql "SELECT problem, instance, status, detail FROM results
                WHERE instance GLOB '$1' AND status NOT IN ('ok', 'unsupported')" ""
    expect_sql "SELECT count(DISTINCT problem) FROM results WHERE instance GLOB '$1' AND status = 'ok'" "$2"
}
