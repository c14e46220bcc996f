# shellcheck shell=bash
# A short, seeded run of each fuzz target. FUZZ_RUNS and FUZZ_SEED make a longer or another one.

# fuzz READER SAMPLE...
fuzz() {
    local reader=$1 sample
    command -v fuzz_readers >/dev/null || skip "no clang with libFuzzer"
    mkdir corpus
    for sample in "${@:2}"; do
        if [[ $sample == *.graph ]]; then
            make_onnx <"$ROOT/tests/workload/samples/$sample" >"corpus/$sample"
        else
            cp "$ROOT/tests/workload/samples/$sample" corpus
        fi
    done
    FUZZ_READER=$reader expect_status 0 fuzz_readers -seed="${FUZZ_SEED:-1}" -runs="${FUZZ_RUNS:-1000}" \
        -max_len=2048 -timeout=60 -close_fd_mask=2 -verbosity=0 -print_final_stats=1 \
        -artifact_prefix="$BUILD/fuzz-$reader-" corpus
    grep -q '^stat::new_units_added: *[1-9]' err || fail "the fuzzer reached no new code: $(cat err)"
}

# fuzz_beside FILE MAIN READER SAMPLE...: fuzzes a file that the reader opens for the sake of MAIN.
fuzz_beside() {
    mkdir -p own/onnx
    touch "$1"
    FUZZ_FILE=$1 FUZZ_MAIN=$2 FUZZ_RUNS=${FUZZ_RUNS:-300} fuzz "${@:3}"
}

test_choice_of_format() {
    fuzz any shapes.csv config.json tunableop.csv sweep.yaml bench_tests.yaml
}

test_sweep() {
    fuzz sweep sweep.yaml
}

test_config() {
    fuzz config config.json experts.json
}

test_quantization_beside_a_config() {
    mkdir model
    cp "$ROOT/tests/workload/samples/config.json" model
    fuzz_beside model/hf_quant_config.json model/config.json config modelopt.json compressed_tensors.json
}

test_architecture() {
    echo '{"model_type": "novel", "num_hidden_layers": 3, "kinds": ["wide", "narrow", "wide"]}' >config.json
    fuzz_beside own/novel.yaml config.json config architecture.yaml
}

test_onnx_operators() {
    make_onnx <"$ROOT/tests/workload/samples/attention.graph" >model.onnx
    fuzz_beside own/onnx/operators.yaml model.onnx onnx operators.yaml
}

test_onnx() {
    fuzz onnx convnet.graph attention.graph
}

test_csv() {
    fuzz csv shapes.csv blas.csv aiter.csv fused_moe.csv hipblaslt_results.txt
}

test_bench_tests() {
    fuzz bench_tests bench_tests.yaml profile.yaml
}

test_bench_lines() {
    fuzz log rocblas.log hipblaslt.log grouped.log profile.yaml
}

test_traces() {
    fuzz log traces.log
}

test_missed_shapes() {
    fuzz log missed_shapes.log
}

test_tunableop() {
    fuzz log tunableop.csv
}

test_miopen() {
    fuzz log miopen.log
}

test_migraphx() {
    fuzz log migraphx.log
}

test_ck_profiler_and_tensile() {
    fuzz log ck_profiler.log tensile.yaml
}
