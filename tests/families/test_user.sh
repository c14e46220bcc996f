# shellcheck shell=bash
# A user's families on the CPU, from descriptor to database.

# adopt FAMILY: copies it to the folder `kernels`, to be edited there.
adopt() {
    cp -r "$ROOT/tests/families/$1" kernels
}

tune() {
    sweep_of "$@" >sweep.yaml
    gfxtune run sweep.yaml --kernels kernels --providers user --cache hot
}

test_the_documented_example_is_tuned_like_our_own() {
    adopt example
    tune "gemm m=70 n=33 k=16 batch=2 ldc=40 alpha=1.5 beta=2"
    expect_sql "SELECT provider, instance, status FROM results ORDER BY 2" "user|my_gemm.BM32.BN32|ok
user|my_gemm.BM32.BN64|ok
user|my_gemm.BM64.BN32|ok"
    expect_sql "SELECT provider, instance GLOB 'my_gemm.*' FROM best" "user|1"
}

test_launches_share_a_cleared_workspace() {
    adopt split
    tune "gemm m=5 n=7 k=9 alpha=2" "gemm m=3 n=2 k=1"
    expect_sql "SELECT k, status, workspace_bytes FROM gemm_results ORDER BY k" $'1|ok|88\n9|ok|204'
}

test_only_clear_bytes_are_cleared() {
    adopt split
    sed -i 's/^clear_bytes: .*/& - 4/' kernels/split.yaml
    expect_status 1 tune "gemm m=5 n=7 k=9"
    expect_in err "split: wrong: on integers, 1 of 35 elements differ; out[4, 6]"
}

test_a_workspace_past_all_memory_costs_only_its_instance() {
    adopt split
    sed 's/^family: .*/family: greedy/; s/+ 64/+ 1000000000000000/' kernels/split.yaml >kernels/greedy.yaml
    tune "gemm m=5 n=7 k=9"
    expect_sql "SELECT instance, status FROM results ORDER BY 1" $'greedy|no_memory\nsplit|ok'
}

test_compile_errors_name_the_users_line_and_spare_the_rest() {
    adopt split
    printf '#include <gfxtune/kernel.h>\n\nint broken = undeclared;\n' >kernels/part.h
    echo '#include "part.h"' >kernels/typo.c
    printf 'family: typo\nop: gemm\nsource: typo.c\n' >kernels/typo.yaml
    printf 'family: no_entry\nop: gemm\nsource: split.c\n' >kernels/no_entry.yaml
    expect_status 0 tune "gemm m=5 n=7 k=9"
    expect_sql "SELECT instance, status, time_us IS NULL FROM results ORDER BY 1" \
        $'no_entry|compile_error|1\nsplit|ok|0\ntypo|compile_error|1'
    sqlite3 gfxtune.db "SELECT detail FROM results" >details
    expect_in details part.h:3: undeclared "there is no GFXTUNE_KERNEL named kernel"

    expect_status 1 gfxtune compile --arch "$(uname -m)" sweep.yaml --kernels kernels --providers user \
        --format json
    expect_in err "typo does not compile" part.h:3:
    expect_equal "$(jq '.[0].failed' out)" 2
}

test_a_header_is_read_where_the_preprocessor_would_read_it() {
    adopt split
    cat - "$ROOT/tests/families/split/split.c" >kernels/split.c <<'EOF'
#if 0
#include <gfxtune/kernel.h>
#elif 0
#include <gfxtune/kernel.h>
#endif
EOF
    tune "gemm m=5 n=7 k=9"
    expect_sql "SELECT instance, status FROM results" "split|ok"
}

test_a_folder_may_have_any_name() {
    local folder="it's \"my\" \$(kernels), v2"
    cp -r "$ROOT/tests/families/split" "$folder"
    expect_status 0 gfxtune profile gemm m=5 n=7 k=9 --kernels "$folder" --providers user --cache hot
}

test_compile_names_a_missing_entry_or_a_wrong_signature() {
    mkdir kernels
    printf '#include <gfxtune/kernel.h>\nGFXTUNE_KERNEL void kernel(gfxtune_gemm_args p) {}\n' >kernels/f.c
    echo 'GFXTUNE_KERNEL void by_pointer(gfxtune_gemm_args *p) {}' >>kernels/f.c
    sweep_of "gemm m=8 n=8 k=8" >sweep.yaml
    local launch
    local -A said=(["entry: absent"]=absent ["launches: [{entry: later, when: m > 1}]"]="no GFXTUNE_KERNEL named later"
        ["entry: by_pointer"]="by_pointer must take one gfxtune_gemm_args")
    for launch in "${!said[@]}"; do
        printf 'family: f\nop: gemm\nsource: f.c\n%s\n' "$launch" >kernels/f.yaml
        # The second time, its code may be in the cache.
        for _ in first second; do
            expect_status 1 gfxtune compile sweep.yaml --arch "$(uname -m)" --kernels kernels --providers user
            cat out err >both
            expect_in both "${said[$launch]}"
        done
    done
}
