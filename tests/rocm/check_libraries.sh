# shellcheck shell=bash
# The real libraries' headers, logs, compiler and failures.
# shellcheck source=tests/rocm/real.sh
source "$ROOT/tests/rocm/real.sh"

test_our_declarations_are_those_of_the_headers() {
    local library
    for library in rocblas hipblaslt miopen hiprand; do
        "$ROOT/tests/support/run-test" "$BUILD" "$ROOT/tests/vendor/heavy_declarations.sh" "test_$library"
    done
}

# expect_import LOG PROBLEM...: the log holds these problems and no others.
expect_import() {
    sweep_of "${@:2}" >expected.yaml
    expect_status 0 gfxtune problems "$1" --format json
    expect_equal "$(jq -r '.[].problem' out | sort)" \
        "$(gfxtune problems expected.yaml --format json | jq -r '.[].problem' | sort)"
}

test_rocblas_logs_import_as_the_calls_that_were_made() {
    local layer call size="gemm m=96 n=160 k=64"
    for call in "gemm f32 f32 TN" "gemm f64 f64 NN" "gemm_ex i8 i32 TN" "gemm_strided_batched_ex f16 f32 NT"; do
        # shellcheck disable=SC2086 # several words
        ROCBLAS_LAYER=7 ROCBLAS_LOG_TRACE_PATH=trace ROCBLAS_LOG_BENCH_PATH=bench \
            ROCBLAS_LOG_PROFILE_PATH=profile on_rocm rocblas_client $call 160 96 64 3
        for layer in trace bench profile; do
            cat "$layer" >>"$layer.log"
        done
    done
    for layer in trace bench profile; do
        expect_import "$layer.log" "$size" "$size layout=rrr dtype=f64" "$size dtype=i8" \
            "$size layout=crr batch=3 dtype=f16 out=f32"
    done
}

test_hipblaslt_logs_import_as_the_calls_that_were_made() {
    use_rdna4
    local mask call size="gemm m=96 n=160 k=64"
    # A trace, bench commands and a profile.
    for mask in 2 32 64; do
        for call in "bf16 bf16 TN 160 96 64 1 bias" "f16 f32 NT 160 96 64 3" "f8 bf16 TN 160 96 64 1" \
            "i8 i32 TN 160 96 64 1"; do
            # shellcheck disable=SC2086 # several words
            HIPBLASLT_LOG_MASK=$mask HIPBLASLT_LOG_FILE=part on_rocm hipblaslt_client $call >/dev/null
            cat part >>"$mask.log"
        done
        expect_import "$mask.log" "$size dtype=bf16 epilogue=acc+bias" "$size dtype=f8" "$size dtype=i8" \
            "$size layout=crr batch=3 dtype=f16 out=f32"
    done
}

test_miopen_logs_import_as_the_calls_that_were_made() {
    local size="conv n=2 c=8 k=16 size=9x7 filter=3 pad=1 dtype=f16"
    local problems=("$size stride=2 groups=2 direction=bwd_data" "$size direction=bwd_weight layout=nchw")
    MIOPEN_ENABLE_LOGGING_CMD=1 tune_with miopen "${problems[@]}"
    grep 'MIOpenDriver convfp16' err >miopen.log
    expect_import miopen.log "${problems[@]}"
}

# compile_first ARCH FAMILIES PROBLEM: compiles the first instance of each family that matches.
compile_first() {
    local instances
    sweep_of "$3" >sweep.yaml
    # shellcheck disable=SC2086 # several words
    instances=$(gfxtune instances $3 --arch "$1" --instances "$2" --format json |
        jq -r 'map(select(.applies).instance) | unique_by(split(".")[0]) | join(",")')
    expect_status 0 gfxtune compile --arch "$1" sweep.yaml --instances "$instances"
}

test_hiprtc_compiles_an_instance_of_each_gemm_family() {
    export GFXTUNE_CACHE=$PWD/cache # the shared one holds code from other compilers
    local problem="gemm m=200 n=136 k=1048 dtype=bf16"
    compile_first gfx942 '*' "$problem"
    compile_first gfx950 'gemm_cdna.*' "$problem"
    compile_first gfx1201 'gemm_matrix.*' "$problem"
    # The ELF header's ABI version 3 is that of a code object of version 5.
    local code
    for code in "$GFXTUNE_CACHE"/gfx950/*.bin; do
        expect_equal "$(od -An -tu1 -j8 -N1 "$code" | xargs)" 3
    done
}

test_a_refused_launch_does_not_fail_the_next_call_of_hiprand() {
    sweep_of "pool n=3 c="{8,16}" size=7x7 window=7x7 mode=avg" >sweep.yaml
    local instance
    instance=$(gfxtune instances pool n=3 c=8 size=7x7 window=7x7 mode=avg --arch gfx942 --format json |
        jq -r 'map(select(.applies))[0].instance')
    sweep_of "gemm m=96 n=160 k=64" | tail -n +2 >>sweep.yaml
    IDLE_REFUSES=kernel expect_status 1 gfxtune run sweep.yaml --cache hot --instances "$instance,rocblas.default"
    expect_sql "SELECT status, count(*) FROM results WHERE instance IN ('$instance', 'rocblas.default')
        GROUP BY 1" $'ok|1\nunsupported|2'
}

test_a_library_with_no_kernels_for_the_card_costs_only_its_own_results() {
    sweep_of "gemm m=96 n=160 k=64 dtype=f16" >sweep.yaml
    local run=(gfxtune run sweep.yaml --cache hot --instances 'rocblas.default,hipblaslt*')
    expect_status 0 "${run[@]}"
    expect_sql "SELECT DISTINCT provider FROM results WHERE status = 'ok'" rocblas

    use_rdna4
    mkdir empty
    ROCBLAS_TENSILE_LIBPATH=$PWD/empty GFXTUNE_DB=rdna.db expect_status 0 "${run[@]}"
    expect_in err "rocBLAS error: Cannot read" "going on without rocblas"
    GFXTUNE_DB=rdna.db expect_sql "SELECT DISTINCT provider FROM results WHERE status = 'ok'" hipblaslt
}
