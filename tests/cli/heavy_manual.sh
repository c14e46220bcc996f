# shellcheck shell=bash
# The manual's first steps work as they are written, and its links lead somewhere.
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

# listing PAGE LANGUAGE [NUMBER]: the page's first block of code in that language, or a later one.
listing() {
    awk -v start="\`\`\`$2" -v left="${3:-1}" '$0 == start && !--left { on = 1; next } on && /^```/ { exit } on' "$ROOT/docs/$1"
}

test_a_kernel_that_you_already_have() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "built without nvrtc"
    mkdir theirs
    listing first-kernel.md cuda >theirs/sgemm.cu
    listing first-kernel.md yaml 2 >theirs/sgemm.yaml
    sweep_of "gemm m=64 n=96 k=128 layout=rrr" >sweep.yaml
    local compile=(gfxtune compile --arch sm_90 --kernels theirs --providers user --instances sgemm.BM8.BN32 sweep.yaml)
    expect_status 0 "${compile[@]}"
    [[ ! -f $BUILD/lib/gfxtune/hip.so ]] || (need_clang && expect_status 0 "${compile[@]/sm_90/gfx942}")
    sed -i 's/i32 k/i64 k/' theirs/sgemm.yaml
    expect_status 1 "${compile[@]}"
    expect_in err "$(grep '^argument 3' "$ROOT/docs/first-kernel.md")"
}

test_the_first_kernel() {
    mkdir mine
    listing first-kernel.md c >mine/blocked.c
    listing first-kernel.md yaml >mine/blocked.yaml
    local profile=(gfxtune profile gemm m=64 n=96 k=128 layout=rrr --kernels mine --providers user --cache hot --format json)
    expect_status 0 "${profile[@]}"
    expect_equal "$(jq -c 'map(.verdict) | sort' out)" '["ok","ok","unsupported","unsupported"]'
    sed -i 's/k < p.k;/k < p.k - 1;/' mine/blocked.c
    expect_status 1 "${profile[@]}"
    expect_equal "$(jq -c 'map(.verdict) | unique' out)" '["unsupported","wrong"]'

    need_clang
    listing first-kernel.md hip >mine/blocked.hip
    sed -i 's|^source: .*|source: blocked.hip\nblock: [BN, BM]\ngrid: [n / BN, m / BM]|' mine/blocked.yaml
    sweep_of "gemm m=64 n=96 k=128 layout=rrr" >sweep.yaml
    expect_status 0 gfxtune compile --arch gfx942 --kernels mine --providers user --instances '*BM4*' sweep.yaml
}

test_the_tutorial() {
    listing tutorial.md yaml >layers.yaml
    listing tutorial.md c >linear.c
    gfxtune run layers.yaml --instances '*portable*NR8*' --cache hot
    gfxtune export --format bundle -o bundle
    cc -Wall -Werror -Ibundle linear.c bundle/gfxtune_bundle.c -o linear
    expect_status 0 ./linear
    expect_in out "y[0] = 768"
}

test_links_between_pages_lead_somewhere() {
    local page link file
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        grep -oE '\]\([^):]+\)' "$page" | tr -d '])(' >links || continue
        while read -r link; do
            file=${link%%#*}
            if [[ $file ]]; then file=$(dirname "$page")/$file; else file=$page; fi
            [[ -e $file ]] || fail "$page links to $link, which is missing"
            [[ $link != *#* ]] || sed -nE 's/^#+ //p' "$file" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -xF -- "${link#*#}" >/dev/null ||
                fail "$page links to $link, which has no such heading"
        done <links
    done
}
