# shellcheck shell=bash

command_names() {
    basename -s .c "$ROOT"/tuner/cli/commands/*.c
}

test_every_command_has_help_and_is_in_the_manual() {
    local name
    gfxtune help >overview
    for name in $(command_names); do
        expect_in overview "  $name "
        expect_in "$ROOT/docs/commands.md" "\`$name"
        expect_status 0 gfxtune help "$name"
        expect_in out "usage: gfxtune $name"
        gfxtune "$name" --help | cmp - out
    done
}

test_help_lists_options_and_fields_with_their_defaults() {
    expect_status 0 gfxtune run -h
    expect_in out "--cache cold|hot" "(default: cold)" --backend --kernels --instances --db
    expect_status 0 gfxtune help gemm
    expect_in out stride_a "(default: rcr)"
    expect_status 0 gfxtune help pool
    expect_in out "(default: false)"
    expect_status 0 gfxtune --version
    expect_in out "gfxtune $(sed -n 's/^project(gfxtune VERSION \([0-9.]*\).*/\1/p' "$ROOT/CMakeLists.txt")"
}

test_an_unknown_word_names_the_nearest() {
    expect_refusal "unknown command 'rnu'; did you mean 'run'?" gfxtune rnu
    expect_refusal "did you mean 'gemm'?" gfxtune help gem
    expect_refusal "did you mean '--cache'?" gfxtune run --cahce=hot sweep.yaml
    expect_refusal "--cache: unknown value 'hto'; did you mean 'hot'?" gfxtune run --cache hto sweep.yaml
    expect_refusal "did you mean 'layout'?" gfxtune profile gemm m=1 n=1 k=1 layuot=rrr
    expect_refusal "did you mean 'user'?" gfxtune instances --providers users
}

test_bad_usage_is_status_2_and_writes_nothing() {
    expect_refusal usage: gfxtune
    expect_refusal "usage: gfxtune run" gfxtune run
    expect_refusal "takes only options, not 'all'" gfxtune devices all
    expect_refusal "--db needs a value" gfxtune run sweep.yaml --db
    expect_refusal "--db needs a value" gfxtune run sweep.yaml --db ""
    expect_refusal "--tag needs a value" gfxtune run sweep.yaml --tag --cache=hot
    expect_refusal "--no-verify takes no value" gfxtune profile gemm m=1 n=1 k=1 --no-verify=false
    expect_refusal "--timeout: must be above 0" gfxtune run sweep.yaml --timeout 0
    expect_refusal "sweep.yaml: No such file" gfxtune run sweep.yaml
    expect_refusal "lda" gfxtune profile gemm m=4 n=4 k=4 lda=3
    expect_refusal gfxtune.db gfxtune export
    expect_refusal gfxtune.db gfxtune lookup gemm m=1 n=1 k=1
    expect_equal "$(echo *)" "err out"
    expect_equal "$(cat out)" ""
}

test_options_go_anywhere_until_two_dashes() {
    sweep_of "gemm m=1 n=2 k=3" >./-odd.yaml
    expect_status 0 gfxtune problems --format=csv -- -odd.yaml
    gfxtune problems ./-odd.yaml --format csv | cmp - out
    expect_in out "gemm m=1 n=2 k=3"
}

test_output_that_cannot_be_written_is_status_3() {
    expect_status 3 bash -c 'gfxtune help >/dev/full'
    expect_in err "cannot write to standard output: No space left"
    expect_status 3 bash -c 'set -o pipefail; (ulimit -f 0; gfxtune help >limited) 2>&1 | cat'
    expect_in out "File too large"
}
