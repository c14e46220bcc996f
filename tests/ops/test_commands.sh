# shellcheck shell=bash
# Every operation through the commands, the views and the standard sweeps.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

# listed FILE FILTER: jq's filter on the file's problems.
listed() {
    gfxtune problems "$1" --format json | jq -cr "$2"
}

test_the_canonical_text_never_changes() {
    local lines given canonical
    lines=$(grep '^[a-z]' "$ROOT/tests/ops/canonical.txt")
    mapfile -t given < <(sed -n '1~2p' <<<"$lines")
    mapfile -t canonical < <(sed -n '2~2p' <<<"$lines")
    sweep_of "${given[@]}" "${canonical[@]}" >sweep.yaml
    expect_equal "$(listed sweep.yaml '.[] | "\(.count) \(.problem)"')" \
        "$(printf '2 %s\n' "${canonical[@]}")"
}

test_the_standard_sweeps_hold_their_problems() {
    local file
    for file in "$ROOT"/configs/*.yaml; do
        expect_equal "$(listed "$file" 'length > 0')" true
    done
    cd "$ROOT/configs" || return
    expect_equal "$(listed inference-server.yaml 'group_by(.dtype, .out) | map([.[0].dtype, .[0].out, length])')" \
        '[["f16","f16",26],["f16","f32",26],["f32","f32",26],["i8","i32",26]]'
    expect_equal "$(listed llm-layers.yaml length)" 32
    expect_equal "$(listed batched-attention.yaml '[length, all(.batch > 1)]')" "[14,true]"
    expect_equal "$(listed contraction.yaml 'group_by(.m) | map(length)')" "[8,32]"
    expect_equal "$(listed contraction.yaml 'map([.alpha, .beta]) | unique')" \
        "[[-0.5,0.5],[0.5,0],[1,0],[1,1]]"
    local layers='group_by(.op) | map([.[0].op, (map(.count) | add)])'
    expect_equal "$(listed resnet50.yaml "$layers")" '[["conv",53],["pool",2]]'
    expect_equal "$(listed mobilenet-v2.yaml "$layers")" '[["conv",52],["pool",1]]'
}

test_each_operation_has_its_view_and_a_problem_too_large_stops_nothing() {
    local huge="pool n=1000 c=1000000 size=1000x1000 window=2x2"
    INSTANCES='*_portable.MR4.NR8.*,pool_cpu.CHANNELS1' expect_status 1 tune "$huge" \
        "gemm m=3 n=5 k=7 batch=2" "conv n=2 c=4 k=6 size=5x7 filter=3 pad=0x1 direction=bwd_data" \
        "pool n=2 c=3 size=5x7 window=2 stride=2x1" "contraction m=2x3 n=4x5 k=6x7 beta=0.5"
    expect_sql "SELECT problem, status FROM results WHERE status != 'ok'" "$huge|no_memory"
    expect_sql "SELECT m, n, k, lda, epilogue FROM gemm_best" "3|5|7|7|acc"
    expect_sql "SELECT size, filter, pad_end, direction FROM conv_best" "5x7|3x3|0x1|bwd_data"
    expect_sql "SELECT size, window, stride, mode, indices FROM pool_best" "5x7|2x2|2x1|max|0"
    expect_sql "SELECT m, a_strides, beta FROM contraction_best" "2x3|126x42x7x1|0.5"
    expect_sql "SELECT op, round(tflops * time_us * 1e6), round(gbps * time_us * 1e3) FROM best ORDER BY 1" \
        $'contraction|10080.0|5328.0\nconv|18144.0|2992.0\ngemm|420.0|568.0\npool|288.0|1128.0'
}

# offered PROBLEM: whether each family in `kernels` applies.
offered() {
    gfxtune instances "$1" --kernels kernels --providers user --format json |
        jq -r 'map(select(.applies).instance) | sort | if . == [] then "none" else join(" ") end'
}

# describe FAMILY LINE
describe() {
    mkdir -p kernels
    printf 'family: %s\nop: gemm\nsource: f.c\n%s\n' "$1" "$2" >"kernels/$1.yaml"
    touch kernels/f.c
}

test_an_epilogue_is_offered_only_to_a_family_that_handles_it() {
    describe fused "handles: [epilogue]"
    describe plain ""
    expect_equal "$(offered "gemm m=1 n=1 k=1 epilogue=relu (acc + bias)")" fused
    expect_equal "$(offered "gemm m=1 n=1 k=1 epilogue=(acc)")" "fused plain"
}

test_a_batch_folds_only_when_it_shares_b_and_is_packed() {
    local batch="gemm m=3 n=5 k=7 batch=4" change
    describe folded "supports: products == 1 && product_m == 12"
    expect_equal "$(offered "$batch stride_b=0")" folded
    expect_equal "$(offered "$batch stride_b=0 layout=rrr lda=8 ldc=6")" folded
    for change in "" "stride_b=0 "{stride_a=22,stride_a=0,stride_c=16,layout=ccr,layout=rcc}; do
        expect_equal "$(offered "$batch $change")" none
    done
}

test_a_bad_epilogue_reaches_no_compiler() {
    export GFXTUNE_CACHE=$PWD/cache
    expect_refusal "epilogue: at position 4: expected an operator" \
        gfxtune profile gemm m=1 n=1 k=1 'epilogue=acc; abort()'
    [[ ! -e cache ]] || fail "something was compiled"
}
