# shellcheck shell=bash
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

# expect_mistake "LINE:COLUMN: MESSAGE" LINE...
expect_mistake() {
    printf '%s\n' "${@:2}" >bad.yaml
    expect_refusal "bad.yaml:$1" gfxtune problems bad.yaml
    [[ ! -s out ]] || fail "a sweep with a mistake printed problems"
}

test_lists_ranges_and_shapes_multiply_out() {
    cat >sweep.yaml <<'YAML'
defaults: {op: gemm, k: 8, n: 1}
problems:
  - {m: [1, {from: 4, to: 20, times: 2}], n: 2}
  - {m: {from: 3, to: 9, step: 5}, n: {from: 5, to: 6}}
  - layout: [rrr, rcr]
    n: 7
    shapes: [{m: 10}, {m: 11, n: 12, layout: ccr}]
YAML
    expect_problems sweep.yaml <<'TEXT'
gemm m=1 n=2 k=8 1
gemm m=4 n=2 k=8 1
gemm m=8 n=2 k=8 1
gemm m=16 n=2 k=8 1
gemm m=3 n=5 k=8 1
gemm m=3 n=6 k=8 1
gemm m=8 n=5 k=8 1
gemm m=8 n=6 k=8 1
gemm m=10 n=7 k=8 layout=rrr 1
gemm m=10 n=7 k=8 1
gemm m=11 n=12 k=8 layout=ccr 1
TEXT
    [[ ! -s err ]] || fail "a plain sweep needs no summary: $(cat err)"
}

test_anchors_merge_and_duplicates_add_up() {
    cat >sweep.yaml <<'YAML'
anchors:
  - &small [{m: 1}, {m: 2}]
  - &large [{m: 64}]
  - &layer {op: gemm, n: 8, k: 16, count: 3}
problems:
  - {<<: *layer, shapes: [*small, *large]}
  - {<<: *layer, m: 2, lda: 16, batch: 1, alpha: 1.0, dtype: f32, name: spelled-out, count: 10}
YAML
    expect_problems sweep.yaml ./sweep.yaml <<'TEXT'
gemm m=1 n=8 k=16 3
gemm m=2 n=8 k=16 13
gemm m=64 n=8 k=16 3
TEXT
}

test_set_supplies_only_what_is_left_out() {
    sweep_of "gemm m=1 n=2" "gemm m=1 n=2 k=5 dtype=f16" "conv n=1 c=1 size=4 filter=1" >sweep.yaml
    expect_problems sweep.yaml --set k=3 --set dtype=torch.bfloat16 --set layout=nchw --set window=2 <<'TEXT'
gemm m=1 n=2 k=3 dtype=bf16 1
gemm m=1 n=2 k=5 dtype=f16 1
conv n=1 c=1 k=3 size=4 filter=1 layout=nchw dtype=bf16 1
TEXT
    expect_in err "window was given but not used"
    expect_refusal "--set: unknown field 'dtpye'; did you mean 'dtype'?" gfxtune problems sweep.yaml --set dtpye=f16
    expect_refusal "did you mean 'bf16'?" gfxtune problems sweep.yaml --set dtype=bf61
    expect_refusal "--set takes field=value" gfxtune problems sweep.yaml --set k
}

test_other_spellings_mean_the_same() {
    echo 'Problems: [{Op: GEMM, M: 4096.00, N: "8", K: 8.0, Layout: RRR, dtype: [fp16, half, Float16, f16_r]}]' >sweep.yaml
    expect_problems sweep.yaml <<<"gemm m=4096 n=8 k=8 layout=rrr dtype=f16 4"
    echo '{"problems": [{"op": "gemm", "m": 1, "n": 2, "k": 3, "dtype": "int8"}]}' >sweep.json
    expect_problems sweep.json <<<"gemm m=1 n=2 k=3 dtype=i8 1"
}

test_a_wrong_word_gives_its_place_and_the_nearest() {
    expect_mistake "1:1: unknown key 'problem'; did you mean 'problems'?" "problem:" "  - {op: gemm}"
    expect_mistake "2:10: unknown operation 'gem'; did you mean 'gemm'?" "problems:" "  - {op: gem}"
    expect_mistake "2:16: unknown key 'layuot'; did you mean 'layout'?" "problems:" "  - {op: gemm, layuot: rrr}"
    expect_mistake "1:12: unknown key 'dtyp'; did you mean 'dtype'?" "defaults: {dtyp: f16}" "problems: [{op: gemm}]"
    expect_mistake "3:14: unknown key 'lad'; did you mean 'lda'?" "problems:" "  - op: gemm" "    shapes: {lad: 1}"
    expect_mistake "2:47: dtype: unknown value 'bf61'; did you mean 'bf16'?" "problems:" \
        "  - {op: gemm, m: 1, n: 1, k: 1, dtype: [f16, bf61]}"
    expect_mistake "2:36: unknown key 'stpe'; did you mean 'step'?" "problems:" \
        "  - {op: gemm, m: {from: 1, to: 9, stpe: 2}}"
    expect_mistake "2:11: unknown anchor 'shpes'; did you mean 'shapes'?" "anchors: &shapes [1]" "problems: *shpes"
    expect_mistake "2:21: unknown key 'token'; did you mean 'tokens'?" "problems:" "  - {model: x.json, token: 1}"
}

test_a_wrong_value_gives_its_place_and_cause() {
    expect_mistake "2:5: k: missing" "problems:" "  - {op: gemm, m: 1, n: 1}"
    expect_mistake "2:5: 'op' is missing" "problems:" "  - {m: 1, n: 1, k: 1}"
    expect_mistake "2:19: m: 0 is too small" "problems:" "  - {op: gemm, m: 0, n: 1, k: 1}"
    expect_mistake "2:19: m: in '4.096', '.' may mark thousands" "problems:" "  - {op: gemm, m: 4.096, n: 1, k: 1}"
    expect_mistake "2:39: lda: 4 is less than k = 8" "problems:" "  - {op: gemm, m: 1, n: 1, k: 8, lda: 4}"
    expect_mistake "2:19: the list is empty" "problems:" "  - {op: gemm, m: [], n: 1, k: 1}"
    expect_mistake "2:33: to: 1 is too small" "problems:" "  - {op: gemm, m: {from: 9, to: 1}}"
    expect_mistake "2:22: 'm' is given twice" "problems:" "  - {op: gemm, m: 1, M: 2}"
    expect_mistake "2:23: count: 0 is too small" "problems:" "  - {op: gemm, count: 0}"
    expect_mistake "3:1: did not find expected ',' or '}'" "problems:" "  - {op: gemm, m: 1"
    expect_mistake "2:29: tp: 'two' is not a whole" "problems:" "  - {model: x.json, tp: [1, two]}"
}

test_slips_that_would_be_other_problems_are_refused() {
    local conv="op: conv, n: 1, c: 1, k: 1" gemm="op: gemm, n: 1, k: 1"
    expect_mistake "1:47: a list gives several problems; for the axes of one, write size: 28x28" \
        "problems: [{$conv, size: [28, 28], filter: [5, 5]}]"
    expect_mistake "1:" "problems: [{$conv, size: [[9, 9], [7, 7]], filter: 3}]"
    expect_mistake "1:" "problems: [{$conv, size: 9x9, filter: 3, stride: [2, 2]}]"
    expect_mistake "1:39: in a list, '4,096' is two values; write 4096" "problems: [{$gemm, m: [4,096]}]"
    expect_mistake "1:42: in a list, '8,192' is two values; write 8192" "problems: [{$gemm, m: [1, 8,192, 16,384]}]"
    expect_mistake "1:" "problems: [{model: absent.json, tokens: [1,024]}]"
    expect_in err "write 1024"
    echo "problems: [{$gemm, m: [64,128,256]}, {$conv, size: [9, 7], filter: 3}]" >sweep.yaml
    expect_status 0 gfxtune problems sweep.yaml
    expect_equal "$(listed | wc -l)" 5
    expect_in err "each size is a problem with one axis; one with 2 is written 9x7"
}

test_a_mistake_in_the_last_file_stops_all_work() {
    sweep_of "gemm m=8 n=8 k=8" >good.yaml
    sweep_of "gemm m=8 n=8 k=8 dtype=f61" >bad.yaml
    expect_refusal "bad.yaml:2:" gfxtune run good.yaml bad.yaml
    [[ ! -e gfxtune.db ]] || fail "work began"
}

test_the_yaml_and_csv_output_read_back() {
    printf 'problems: [{op: gemm, m: 1, n: 1, k: 1, name: "a: \\"b\\", #c\\n"}]' >odd.yaml
    local files=(odd.yaml "$SAMPLES"/{sweep.yaml,*.log,tunableop.csv,aiter.csv,experts.json}) format
    gfxtune problems "${files[@]}" >expected
    for format in csv yaml; do
        gfxtune problems "${files[@]}" --format "$format" >"written.$format"
        gfxtune problems - <"written.$format" | diff expected -
    done
    gfxtune problems written.yaml --format yaml | tail -n +2 | diff written.yaml -
    expect_in written.yaml 'pad: "0x3"' 'origin: "tunableop:GemmTunableOp_float_NT,nt_40_24_8"'
}

test_files_are_named_from_the_sweeps_folder() {
    mkdir -p suite/parts
    cp "$SAMPLES/config.json" suite/parts
    printf '8 16 32\n' >suite/parts/sizes.txt
    echo 'problems: [{import: sizes.txt, columns: [k, m, n], name: table, count: 2}]' >suite/parts/inner.yaml
    cat >suite/sweep.yaml <<'YAML'
name: nightly
defaults: {dtype: f16}
problems:
  - {import: parts/inner.yaml, name: old, count: 5, layout: [rrr, rcr]}
  - {model: parts/config.json, name: tiny, tokens: [1, 2], tp: 2}
YAML
    expect_status 0 gfxtune problems suite/sweep.yaml --format yaml
    expect_in out 'name: "nightly"' \
        'name: "old/table", m: 16, n: 32, k: 8, layout: rrr, dtype: f16, count: 10' \
        'name: "old/table", m: 16, n: 32, k: 8, dtype: f16, count: 10' \
        'name: "tiny/qkv", m: 2, n: 240, k: 320, dtype: f16, count: 3'
    expect_status 0 gfxtune problems suite/sweep.yaml --tokens 7 --format yaml
    expect_equal "$(grep -o 'tiny/qkv", m: [0-9]*' out)" 'tiny/qkv", m: 7'
}

test_a_mistake_in_naming_a_file_gives_its_place() {
    cp "$SAMPLES"/{config.json,rocblas.log} .
    expect_mistake "1:21: cannot read absent.log" "problems: [{import: absent.log}]"
    expect_mistake "1:20: rocblas.log is neither a config.json nor an ONNX model" "problems: [{model: rocblas.log}]"
    expect_mistake "1:40: 'batch' does not apply to this model" "problems: [{model: config.json, batch: 8}]"
    expect_mistake "1:20: an entry takes 'model' or 'op', not both" "problems: [{model: config.json, op: gemm}]"
    expect_mistake "2:13: unknown key 'n_iner'; did you mean 'n_inner'?" "problems:" \
        "  - model: {n_iner: 4, model_type: gpt2, n_layer: 1, n_embd: 8, n_head: 1, vocab_size: 9}"
}

test_limits_refuse_before_expanding() {
    expect_mistake "2:5: this expands to more than 1000000 problems" "problems:" \
        "  - {op: gemm, m: &r {from: 1, to: 1000}, n: *r, k: *r}"
    expect_mistake "1:26: more than 1000000 values" "problems: [{op: gemm, m: {from: 1, to: 9000000000000}}]"
    local lines=("anchors:" "  - &a0 [1, 1, 1, 1]") i
    for i in {1..30}; do
        lines+=("  - &a$i [*a$((i - 1)), *a$((i - 1)), *a$((i - 1))]")
    done
    expect_mistake "" "${lines[@]}" "problems: [{op: gemm, m: *a30, n: 1, k: 1}]"
    expect_in err "more than 1000000 values"
    expect_mistake "32:5: this expands to more than" "${lines[@]}" "problems: *a30"
    expect_mistake "1:" "problems: $(printf '[%.0s' {1..5000})"
    expect_in err "nested more than 64 deep"
    expect_mistake "2:5: the counts of gemm m=1 n=1 k=1 add up to more than 2^53" "problems:" \
        "  - {op: gemm, m: [1, 1], n: 1, k: 1, count: 9007199254740992}"
    cp "$SAMPLES/config.json" .
    expect_mistake "1:20: config.json: this expands to more than" \
        "problems: [{model: config.json, tokens: {from: 1, to: 1000}, context: {from: 1, to: 1000}}]"
}

test_import_cycles_and_chains_are_refused() {
    echo 'problems: [{import: b.yaml}]' >a.yaml
    echo 'problems: [{import: ./a.yaml}]' >b.yaml
    expect_refusal "a.yaml:1:21: b.yaml:1:21: an import cycle: a.yaml" gfxtune problems a.yaml
    local i
    for i in {0..17}; do
        echo "problems: [{import: $((i + 1)).yaml}]" >"$i.yaml"
    done
    expect_refusal "imports are nested more than 16 deep" gfxtune problems 0.yaml
}

test_the_schema_follows_the_field_tables() {
    print_schema | diff "$ROOT/schema/sweep.schema.json" - ||
        fail "run: build/tests/print_schema >schema/sweep.schema.json"
    expect_equal "$(jq -r '.definitions.conv.properties.pad_end | type' "$ROOT/schema/sweep.schema.json")" object
}
