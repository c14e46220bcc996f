# shellcheck shell=bash
# What the tests of the workload readers share.

export SAMPLES=$ROOT/tests/workload/samples

# Prints "PROBLEM COUNT" for each row of the table in `out`.
listed() {
    tail -n +2 out | sed -E 's/  +([0-9]+)(  .*)?$/ \1/'
}

# expect_problems ARGUMENT... <<<"PROBLEM COUNT lines": leaves the summary in `err`.
expect_problems() {
    local expected
    expected=$(cat)
    expect_status 0 gfxtune problems "$@" </dev/null
    diff <(echo "$expected") <(listed) || fail "gfxtune problems $* gave other problems"
}

# expect_line_gives LINE PROBLEM [ARGUMENT]...
expect_line_gives() {
    printf '%s\n' "$1" >line.log
    expect_problems line.log "${@:3}" <<<"$2 1"
}

# expect_line_declined LINE REASON
expect_line_declined() {
    expect_refusal "not tunable: $2" gfxtune problems - <<<"$1"
}

# expect_origins FILE <<<"ORIGIN lines"
expect_origins() {
    expect_status 0 gfxtune problems --format yaml "$1" </dev/null
    diff - <(sed -n 's/.*origin: "\(.*\)"}$/\1/p' out) || fail "$1 has other origins"
}
