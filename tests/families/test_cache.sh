# shellcheck shell=bash
# The compile cache, watched through a compiler that logs its work.

# The private cache starts with the checking kernels only, which are slow to build.
watch_compiler() {
    cat >compiler <<-EOF
		#!/bin/sh
		case "\$*" in *-shared*) echo >>"$PWD/compilations" ;; esac
		exec cc "\$@"
	EOF
    chmod +x compiler
    export GFXTUNE_CC=$PWD/compiler GFXTUNE_CACHE=$PWD/cache
    cp -r "$ROOT/tests/families/split" kernels
    echo "// empty" >kernels/settings.h
    echo '#include "settings.h"' >>kernels/split.c
    sweep_of "gemm m=5 n=7 k=9" "gemm m=50 n=3 k=2 lda=4 alpha=2" >sweep.yaml
}

# expect_compilations COUNT COMMAND...
expect_compilations() {
    : >compilations
    expect_status 0 gfxtune "${@:2}" --kernels kernels --providers user
    expect_equal "$(wc -l <compilations)" "$1"
}

test_code_is_built_once_and_again_only_when_it_changes_or_is_damaged() {
    local entry run=(run sweep.yaml --cache hot)
    watch_compiler
    # The family, the reference and the checks: one binary each, whatever the sizes.
    expect_compilations 4 compile --arch "$(uname -m)" sweep.yaml
    expect_compilations 0 "${run[@]}"
    expect_sql "SELECT status, count(*) FROM results GROUP BY 1" "ok|2"

    mv kernels elsewhere
    cp -r elsewhere kernels
    expect_compilations 0 "${run[@]}"
    expect_in err "skipped 2 of 2"

    printf '%s\n' cache/*/* >before
    echo "int changed;" >kernels/settings.h
    expect_compilations 1 "${run[@]}"
    expect_sql "SELECT status, count(*) FROM results GROUP BY 1" "ok|4"

    entry=$(printf '%s\n' cache/*/* | comm -13 before -)
    printf damage | dd of="$entry" bs=1 seek=4200 conv=notrunc status=none
    expect_compilations 1 "${run[@]}" --db flipped.db
    truncate -s 0 "$entry"
    expect_compilations 1 "${run[@]}" --db emptied.db
}

test_a_missing_compiler_or_cache_is_the_machines_failure() {
    GFXTUNE_CC=no-such-cc expect_status 3 gfxtune profile gemm m=1 n=1 k=1
    expect_in err no-such-cc
    touch file
    GFXTUNE_CACHE=file/cache expect_status 3 gfxtune profile gemm m=1 n=1 k=1
    expect_in err file/cache
}

test_compile_needs_a_known_arch() {
    sweep_of "gemm m=5 n=7 k=9" >sweep.yaml
    expect_refusal --arch gfxtune compile sweep.yaml
    expect_refusal "did you mean 'gfx942'?" gfxtune compile --arch gfx_942 sweep.yaml
}
