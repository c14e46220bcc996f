# shellcheck shell=bash
# Gives every pass of verification to a kernel of this folder, whose fault is named when it runs.

# passes SOURCE FAULT PROBLEM: prints the verdict of each pass.
passes() {
    mkdir -p kernels
    printf 'family: planted\nop: %s\nsource: %s\nhandles: [%s]\n' "${3%% *}" \
        "$ROOT/tests/verify/$1" "${HANDLES:-epilogue}" >kernels/planted.yaml
    FAULT=$2 KERNELS=kernels "$BUILD/tests/every_pass" cpu user '*' 1 "$3"
}

# expect_passed SOURCE FAULT PROBLEM...
expect_passed() {
    local problem
    for problem in "${@:3}"; do
        expect_status 0 passes "$1" "$2" "$problem"
        expect_in out "integers ok" "decimals ok" "edges ok"
    done
}

# expect_failed PASS SOURCE 'FAULT...' PROBLEM...: that pass finds each fault on each problem, and
# none fails the same source without a fault.
expect_failed() {
    local problem fault
    expect_passed "$2" none "${@:4}"
    for problem in "${@:4}"; do
        for fault in $3; do
            echo "$fault" >&2
            expect_status 1 passes "$2" "$fault" "$problem"
            expect_in out "$1 wrong"
        done
    done
}
