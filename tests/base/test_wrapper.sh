# shellcheck shell=bash
# The tests' own wrapper.

test_a_crash_fails_a_test_that_would_not_notice_it() {
    cat >careless.sh <<'END'
crash() { sh -c 'ulimit -c 0; kill -SEGV $$'; }
check_crash() { expect_equal "$(crash | cat)" ""; }
check_silence() { expect_equal "$(true | cat)" ""; }
END
    expect_status 0 "$ROOT/tests/support/run-test" "$BUILD" careless.sh check_silence
    expect_status 1 "$ROOT/tests/support/run-test" "$BUILD" careless.sh check_crash
    expect_in out "a program crashed"
}
