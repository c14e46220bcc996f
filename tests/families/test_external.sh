# shellcheck shell=bash
# C that was not written for gfxtune, tuned as it is.

adopt_library() {
    cp -r "$ROOT/tests/families/library" kernels
}

# with KEY VALUE: replaces or adds a line of the descriptor.
with() {
    sed -i "/^$1:/d" kernels/library.yaml
    echo "$1: $2" >>kernels/library.yaml
}

tune() {
    sweep_of "$@" >sweep.yaml
    gfxtune run sweep.yaml --kernels kernels --providers user --cache hot
}

compile() {
    sweep_of "$1" >sweep.yaml
    gfxtune compile sweep.yaml --arch "$(uname -m)" --kernels kernels --providers user
}

# reason FIELD=VALUE...: why the family is not offered the problem, or nothing.
reason() {
    gfxtune instances "$@" --arch "$(uname -m)" --kernels kernels --providers user --format json |
        jq -r '.[0] | if .applies then "" else .reason end'
}

test_a_library_adds_to_its_output_in_place() {
    adopt_library
    # Only the parameter's value gets past this.
    echo '_Static_assert(DEPTH == 8, "");' >>kernels/src/multiply.c
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' kernels/src/*.c # as Windows saves them
    tune "gemm m=5 n=7 k=19" "gemm m=5 n=7 k=19 alpha=0.5 beta=2" "gemm m=5 n=7 k=19 ldc=9 beta=-1" "gemm m=5 n=7 k=19 ldc=9"
    expect_sql "SELECT instance, status, count(*) FROM results GROUP BY 1, 2" "library.DEPTH8|ok|4"

    with clear_output 0
    expect_status 1 tune "gemm m=5 n=7 k=19"
    expect_in err "library.DEPTH8: wrong"
}

test_it_is_offered_only_the_fields_that_it_passes_or_tests() {
    adopt_library
    local field
    for field in lda=9 batch=2 layout=rrr dtype=f16 align=4; do
        reason gemm m=8 n=8 k=8 "$field" >why
        expect_in why "needs ${field%=*} =="
    done
    expect_equal "$(reason gemm m=8 n=8 k=8 epilogue='relu(acc)')" "needs epilogue in the family's handles"
    expect_equal "$(reason gemm m=4294967296 n=1 k=1)" "the argument 'i32 m' cannot hold 4294967296"
    with let "{wide: lda > k}"
    with supports "[wide, align >= 4, a_row_major]"
    expect_equal "$(reason gemm m=8 n=8 k=8 lda=9 align=4 layout=rrr)" ""

    with op conv
    with let "{}"
    with supports 1
    with arguments "[i32 c, i32 out_size_0, i32 pad_end, 'i32 pad[0]', a, b, out]"
    expect_equal "$(reason conv n=1 c=4 k=4 size=8x8 filter=3 pad=1)" ""
    reason conv n=1 c=4 k=4 size=8x8 filter=3 dilation=1x2 >why
    expect_in why "dilation[1] == 1"
}

test_a_mismatch_names_the_argument() {
    adopt_library
    local edit
    local -A said=(
        ["s/i32 k/i64 k/"]="argument 3, 'i64 k', is i64, but multiply takes i32 there"
        ["s/f32 alpha, a/a, f32 alpha/"]="argument 4, 'a', is a pointer to f32, but multiply takes f32 there"
        ["s/f32 beta/i32 0/"]="argument 7, 'i32 0', is i32, but multiply takes f32 there"
        ["s/a, b, f32 beta, out/out, b, f32 beta, a/"]="argument 5, 'out', is the output, but multiply takes a pointer to const f32"
        ["s/, u64 ldc//"]="argument 9 is missing: multiply takes 9, and that one is i64"
        ["s/u64 ldc/&, null/"]="argument 10, 'null', is one too many"
        ["s/^entry.*/entry: multipy/"]="multipy")
    for edit in "${!said[@]}"; do
        sed "$edit" "$ROOT/tests/families/library/library.yaml" >kernels/library.yaml
        expect_status 1 compile "gemm m=8 n=8 k=8"
        expect_in err "${said[$edit]}"
    done
    cp "$ROOT/tests/families/library/library.yaml" kernels
    with supports "dtype == f64"
    expect_status 1 tune "gemm m=8 n=8 k=8 dtype=f64"
    expect_sql "SELECT status, detail FROM results" \
        "compile_error|argument 5, 'a', is a pointer to f64, but multiply takes a pointer to const f32 there"
}

test_a_parameter_that_the_source_fixes_is_refused() {
    adopt_library
    echo 'static const int WIDTH = 4;' >>kernels/include/blocks.h
    with params "{WIDTH: [4, 8]}"
    expect_refusal "the parameter WIDTH would change nothing" compile "gemm m=8 n=8 k=8"
    sed -i 's/^static const int WIDTH.*/#ifndef WIDTH\n&\n#endif/' kernels/include/blocks.h
    expect_equal "$(reason gemm m=8 n=8 k=8)" ""
}

test_errors_name_the_users_own_file() {
    adopt_library
    echo 'int broken = undeclared;' >>kernels/include/blocks.h
    expect_status 1 compile "gemm m=8 n=8 k=8"
    expect_in err "$(pwd -P)/kernels/include/blocks.h:10:"
}

# expect_results COUNT: how many a run now leaves, which is one more if the last went stale.
expect_results() {
    tune "gemm m=2 n=2 k=2" >/dev/null
    expect_sql "SELECT count(*) FROM measurements" "$1"
}

test_results_go_stale_with_any_file_flag_or_argument() {
    adopt_library
    expect_results 1
    mkdir moved
    mv kernels/include moved
    with include_dirs ../moved/include
    echo '// a comment' >>moved/include/blocks.h
    expect_results 1
    echo 'typedef int unused;' >>moved/include/blocks.h
    expect_results 2
    echo 'int unused_too;' >>kernels/src/scale.c
    expect_results 3
    with flags "-O1 -DUNUSED"
    expect_results 4
    sed -i 's/u64 ldc/u64 n/' kernels/library.yaml
    expect_results 5
}

# Linked with -ffast-math, a library would make the reference flush subnormals too.
test_fast_math_stays_inside_the_kernel() {
    adopt_library
    with flags "[-ffast-math]"
    GFXTUNE_CACHE=$PWD/cache expect_status 0 compile "gemm m=8 n=8 k=8"
    local code
    code=$(grep -l multiply_gfxtune0 cache/*/*.bin)
    expect_not_in "$code" set_fast_math
}

test_a_template_a_computed_include_and_a_shared_workspace() {
    mkdir kernels
    echo 'enum { FIRST = 0 };' >kernels/first.inc
    cat >kernels/steps.cpp <<'END'
#define PART "first.inc"
#include PART
template <int STEP, class T> void widen(const T *from, double *to, long count) {
    for (long first = FIRST; first < STEP; first++)
        for (long i = first; i < count; i += STEP)
            to[i] = from[i];
}
void outer(const double *a, const double *b, float *c, short m, short n, void *unused) {
    for (int i = 0; i < m * n && !unused; i++)
        c[i] = a[i / n] * b[i % n];
}
END
    cat >kernels/steps.yaml <<'END'
family: steps
op: gemm
source: steps.cpp
params: {STEP: [3]}
supports: k == 1
workspace_bytes: 8 * (m + n)
launches:
  - {entry: absent, when: STEP > 3 && m > 1, arguments: out}
  - {entry: "widen<STEP, float>", arguments: [a, workspace, i64 m]}
  - {entry: "widen<STEP, float>", arguments: [b, workspace + 8 * m, i64 n]}
  - {entry: outer, arguments: [workspace, workspace + 8 * m, out, i16 m, i16 n, "null"]}
END
    tune "gemm m=5 n=7 k=1"
    expect_sql "SELECT instance, status FROM results" "steps.STEP3|ok"
}

test_every_operation_is_offered_its_plain_problem() {
    adopt_library
    with arguments "[a, out]"
    with clear_output 1
    local problem
    for problem in "gemm m=2 n=2 k=2" "grouped_gemm m=2 n=2 k=2 groups=2" "conv n=1 c=2 k=2 size=4x4 filter=3" \
        "pool n=1 c=2 size=4x4 window=2" "pool_backward n=1 c=2 size=4x4 window=2" "contraction m=2x3 n=4 k=5x6"; do
        with op "${problem%% *}"
        expect_equal "$(reason "$problem")" ""
    done
    reason contraction m=2x3 n=4 k=5 a_strides=1x2x6 >why
    expect_in why "a_strides[0] =="
}

test_a_grouped_kernel_is_passed_the_routing() {
    mkdir kernels
    cat >kernels/experts.c <<'END'
void experts(const float *x, const float *w, float *y, const int *ends, int groups, int n, int k) {
    for (int group = 0, row = 0; group < groups; group++)
        for (; row < ends[group]; row++)
            for (int i = 0; i < n * k; i++)
                y[row * n + i / k] += x[row * k + i % k] * w[group * n * k + i];
}
END
    cat >kernels/experts.yaml <<'END'
family: experts
op: grouped_gemm
source: experts.c
entry: experts
arguments: [a, b, out, ends, i32 groups, i32 n, i32 k]
supports: top_k <= 8
clear_output: 1
END
    tune "grouped_gemm m=5 n=3 k=4 groups=4 top_k=2"
    expect_sql "SELECT instance, status FROM results" "experts|ok"
}
