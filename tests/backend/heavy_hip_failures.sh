# shellcheck shell=bash
# shellcheck source=tests/backend/doubles.sh
source "$ROOT/tests/backend/doubles.sh"

test_a_failure_of_any_call_is_reported_and_gives_no_time() {
    use_doubles
    add_plain_family
    expect_status 0 profile_plain
    local harmless='Free|Destroy|Unload|PCIBusId|RuntimeGetVersion|GetErrorString|GetLastError'
    local call calls status
    mapfile -t calls < <(nm -Du "$BUILD/lib/gfxtune/hip.so" | grep -oE '\<hip[A-Za-z0-9]+')
    ((${#calls[@]} > 30)) || fail "only ${#calls[@]} calls were found"
    for call in "${calls[@]}"; do
        status=0
        DOUBLE_FAILS=$call profile_plain --cache cold >out 2>err || status=$?
        if [[ $call =~ $harmless ]]; then
            expect_equal "$call $status" "$call 0"
            continue
        fi
        ((status == 1 || status == 3)) || fail "$call gave status $status: $(cat out err)"
        expect_not_in out '"ok"'
        grep -qE 'the double failed|status 999|GiB is free' out err || fail "$call: $(cat out err)"
    done
}
