# shellcheck shell=bash
# Installations, used from another folder with nothing of the checkout in reach.

# main_job PREFIX
main_job() {
    local prefix
    prefix=$(realpath "$1")
    [[ ! $(find "$prefix" -type l) ]] || fail "the installation has links"
    mkdir job && cd job || return
    PATH=$prefix/bin:/usr/bin:/bin
    sweep_of 'gemm m=64 n=96 k=128 dtype=bf16' >sweep.yaml
    gfxtune run sweep.yaml --instances 'gemm_portable.*NR8*' --cache hot
    gfxtune export -o gfxtune_table.h
    cc -xc - -o ask <<<'#include "gfxtune_table.h"
        int main(void) { return !gfxtune_find_gemm(0, &(gfxtune_gemm){64, 96, 128, GFXTUNE_BF16}).exact; }'
    ./ask
    gfxtune report -o report.html
    gfxtune problems "$prefix/share/gfxtune/configs/llm-layers.yaml" >listed
    sqlite3 gfxtune.db <"$prefix/share/gfxtune/queries/winners.sql" >winners
    expect_in winners gemm_portable
}

test_the_packages_work_wherever_they_are_unpacked() {
    command -v dpkg-deb >/dev/null || skip "needs dpkg-deb"
    cpack --config "$BUILD/CPackConfig.cmake" -B packages
    dpkg-deb --extract packages/gfxtune_*.deb root
    tar -tzf packages/gfxtune-*.tar.gz | cut -d/ -f2- | grep -v '/$' | sort >archived
    (cd root/usr && find . -type f -printf '%P\n' | sort) | diff - archived
    expect_in archived include/gfxtune_provider.h lib/gfxtune/rocblas.hip.so share/man/man1/gfxtune.1 \
        share/bash-completion/completions/gfxtune share/gfxtune/examples/c/gemm.c
    local library
    dpkg-deb --field packages/gfxtune_*.deb Depends >depends
    for library in $(readelf -d root/usr/bin/gfxtune | sed -n 's/.*NEEDED.*\[\(lib.*\)\]/\1/p'); do
        expect_in depends "$(dpkg-query --search "*/$library" | grep -m1 ":$(dpkg --print-architecture):" | sed 's/\(t64\)\?:.*//')"
    done
    mv root/usr 'some where'
    main_job 'some where'
}

test_a_clone_builds_installs_and_outlives_its_checkout() {
    slow
    git -C "$ROOT" rev-parse HEAD >/dev/null || skip "this is not a git checkout"
    git clone --quiet --depth 1 "file://$ROOT" clone
    cmake -S clone -B clone/build -G Ninja -DCMAKE_BUILD_TYPE=None -DGFXTUNE_TESTS=OFF
    cmake --build clone/build
    cmake --install clone/build --prefix "$PWD/prefix"
    rm -rf clone
    main_job prefix
}

test_the_manual_has_every_command_and_field() {
    command -v groff >/dev/null || skip "needs groff"
    "$ROOT/packaging/make-manual" gfxtune >gfxtune.1
    groff -man -ww -Tascii -P-cbou -rLL=200n gfxtune.1 >page 2>warnings
    expect_equal "$(cat warnings)" ''
    expect_in page '--max-kernels N' '--shard I/N' 'gfxtune report' pad_end out_strides 'EXIT STATUS'
}

# offered WORD...: the completions of the last word.
offered() {
    COMP_WORDS=(gfxtune "$@") COMP_CWORD=$#
    _gfxtune gfxtune "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_completion_follows_the_help() {
    # shellcheck source=packaging/completion.sh
    source "$ROOT/packaging/completion.sh"
    expect_equal "$(offered pr)" 'problems profile prune'
    expect_equal "$(offered export --max)" '--max-kernels --max-workspace'
    expect_equal "$(offered export --format h)" 'header hipblaslt'
    expect_equal "$(offered run --cache '')" 'cold hot'
    expect_equal "$(offered lookup con)" 'conv contraction'
    expect_equal "$(offered lookup gemm m = 4 ld)" 'lda= ldb= ldc='
    expect_equal "$(offered run '')$(offered lookup --db '')" ''
}
