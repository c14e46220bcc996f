# shellcheck shell=bash
# What every shell test has. $ROOT is the checkout, $BUILD the build tree, and gfxtune is on PATH.

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "SKIPPED: $*" >&2
    exit 77
}

# Starts a test that CI runs, and that the README's command leaves out to stay under ten minutes.
slow() {
    [[ ${GFXTUNE_TEST_SLOW:-}${GFXTUNE_TEST_THOROUGH:-} ]] || skip "it is slow; GFXTUNE_TEST_SLOW=1 runs it"
}

# expect_status STATUS COMMAND...: leaves the command's output in the files `out` and `err`.
expect_status() {
    local expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    ((status == expected)) || fail "$* gave status $status, not $expected: $(tail -n 30 out err)"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "expected '$2' but got '$1'"
}

# expect_in FILE TEXT...
expect_in() {
    local file=$1 text
    shift
    for text; do
        grep -qF -- "$text" "$file" || fail "'$text' is not in $file: $(head -n 40 "$file")"
    done
}

# expect_not_in FILE TEXT
expect_not_in() {
    [[ -f $1 ]] || fail "there is no $1"
    if grep -F -- "$2" "$1" >&2; then
        fail "'$2' is in $1"
    fi
}

# expect_refusal TEXT COMMAND...: bad usage or input, with a message that holds the text.
expect_refusal() {
    expect_status 2 "${@:2}"
    expect_in err "$1"
}

# expect_sql QUERY EXPECTED, on $GFXTUNE_DB or gfxtune.db.
expect_sql() {
    local rows
    rows=$(sqlite3 -readonly "${GFXTUNE_DB:-gfxtune.db}" "$1")
    [[ $rows == "$2" ]] || fail "$1: expected '$2' but got '$rows'"
}

# sweep_of PROBLEM...: prints a sweep of problems that are given as on the command line.
sweep_of() {
    local problem words word
    echo "problems:"
    for problem; do
        read -ra words <<<"$problem"
        printf -- '- {op: %s' "${words[0]}"
        for word in "${words[@]:1}"; do
            printf ', %s: "%s"' "${word%%=*}" "${word#*=}"
        done
        echo "}"
    done
}
