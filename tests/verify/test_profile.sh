# shellcheck shell=bash
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

profile() {
    gfxtune profile "$@" --kernels kernels --providers user --cache hot
}

npy_header() {
    head -n 1 "$1" | tail -c +11 | sed 's/ *$//'
}

# Of an f32 file, one a line.
npy_values() {
    od -An -v -w4 -tf4 -j "$(head -n 1 "$1" | wc -c)" "$1" | tr -d ' '
}

test_each_instance_is_shown_with_its_figures_and_nothing_is_stored() {
    plant correct skips_corner correct_backwards
    echo "supports: m > 100" >>kernels/correct_backwards.yaml
    expect_status 0 profile gemm m=33 n=31 k=40
    expect_in out ms tflops gbps verdict "was not written" "needs m > 100"
    expect_status 0 profile gemm m=33 n=31 k=40 --format json
    expect_equal "$(jq -c 'map([.instance, .verdict, .ms != null])' out)" \
        '[["correct","ok",true],["skips_corner","wrong",false],["correct_backwards","unsupported",false]]'
    expect_equal "$(jq -c '.[0] | [.tflops * .ms * 1e9, .gbps * .ms * 1e6] | map(round)' out)" \
        "[$((2 * 33 * 31 * 40)),$((4 * (33 * 40 + 40 * 31 + 33 * 31)))]"
    [[ ! -e gfxtune.db ]] || fail "profile made a database"
}

test_only_verified_times_on_decimals_are_stored() {
    plant correct skips_corner
    expect_status 0 profile gemm m=3 n=3 k=3 --db gfxtune.db
    expect_status 0 profile gemm m=4 n=4 k=4 --db gfxtune.db --no-verify --format json
    expect_equal "$(jq -c 'map(.verdict)' out)" '["unverified","unverified"]'
    expect_in err "nothing will be stored"
    expect_status 0 profile gemm m=5 n=5 k=5 --db gfxtune.db --init ones
    expect_in err "nothing will be stored"
    expect_sql "SELECT DISTINCT problem FROM results" "gemm m=3 n=3 k=3"
    expect_sql "SELECT instance FROM best" correct
}

test_no_verified_instance_is_status_1_and_dumps_nothing() {
    plant skips_corner
    expect_status 1 profile gemm m=3 n=3 k=3 --dump dump
    expect_in out wrong
    expect_in err "no verified instance"
    [[ ! -e dump/out.npy ]] || fail "a wrong output was dumped"
}

test_a_dump_holds_the_matrices_without_their_strides() {
    plant correct
    profile gemm m=3 n=5 k=7 lda=9 ldc=6 batch=2 stride_b=0 alpha=2 beta=-1 --init int --dump new/dump
    cd new/dump || exit
    expect_equal "$(npy_header a.npy)" "{'descr': '<f4', 'fortran_order': False, 'shape': (2,3,7,)}"
    expect_in <(npy_header b.npy) "(2,7,5,)"
    expect_in <(npy_header out.npy) "(2,3,5,)"
    expect_equal "$(npy_values out.npy)" "$(
        jq -n --slurpfile a <(npy_values a.npy) --slurpfile b <(npy_values b.npy) \
            --slurpfile c <(npy_values c.npy) '
            range(2) as $batch | range(3) as $i | range(5) as $j
            | [range(7) as $k | $a[$batch * 21 + $i * 7 + $k] * $b[$batch * 35 + $k * 5 + $j]]
            | 2 * add - $c[$batch * 15 + $i * 5 + $j]'
    )"
}

test_narrow_types_are_dumped_as_numpy_can_read_them() {
    plant correct
    profile gemm m=2 n=3 k=40 dtype=bf16 --init ones --dump bf16
    expect_equal "$(npy_header bf16/out.npy)" "{'descr': '<f4', 'fortran_order': False, 'shape': (2,3,)}"
    expect_equal "$(npy_values bf16/out.npy | xargs)" "40 40 40 40 40 40"
    expect_equal "$(echo bf16/*)" "bf16/a.npy bf16/b.npy bf16/out.npy"
    profile gemm m=1 n=2 k=40 dtype=f16 --init ones --dump f16
    expect_in <(npy_header f16/out.npy) "'<f2'"
    expect_equal "$(tail -c 4 f16/out.npy | od -An -tx2)" " 5100 5100"
}

test_integers_are_signs_whose_products_nearly_cancel() {
    plant correct
    profile gemm m=6 n=6 k=4001 --init int --dump .
    expect_equal "$({ npy_values a.npy && npy_values b.npy; } | sort -un | xargs)" "-1 1"
    expect_equal "$(npy_values out.npy | jq -s 'map(fabs) | max <= 16 and max > 1')" true
}

test_decimals_fill_their_range_and_follow_the_seed() {
    plant correct
    profile gemm m=64 n=1 k=64 --dump first
    expect_equal "$(npy_values first/a.npy | jq -sc '
        [(map(fabs) | min >= 1 / 64, min < 0.03, max <= 1, max > 0.99), (add / length | fabs < 0.05)]')" \
        "[true,true,true,true,true]"
    profile gemm m=64 n=1 k=64 --seed 123 --dump same
    profile gemm m=64 n=1 k=64 --seed 124 --dump other
    cmp first/a.npy same/a.npy
    expect_status 1 cmp first/a.npy other/a.npy
}
