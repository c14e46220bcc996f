# shellcheck shell=bash
# The real clang, as the compiler for AMD archs.

# compile_pooling ARCH
compile_pooling() {
    sweep_of "pool n=3 c=24 size=7x7 window=7x7 mode=avg" >sweep.yaml
    local instance
    instance=$(gfxtune instances pool n=3 c=24 size=7x7 window=7x7 mode=avg --arch "$1" --format json |
        jq -r 'map(select(.applies))[0].instance')
    gfxtune compile --arch "$1" sweep.yaml --instances "$instance"
}

test_the_oldest_clang_that_we_allow_compiles() {
    command -v clang-15 >/dev/null || skip "clang-15 is not installed"
    GFXTUNE_CLANG=clang-15 expect_status 0 compile_pooling gfx90a
}

test_an_older_clang_is_refused_by_its_version() {
    printf '#!/bin/sh\necho "Debian clang version 14.0.6"\n' >clang
    chmod +x clang
    GFXTUNE_CLANG=$PWD/clang expect_status 3 compile_pooling gfx90a
    expect_in err "clang version 14.0.6 is too old" "clang 15 or later"
}
