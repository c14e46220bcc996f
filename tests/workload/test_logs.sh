# shellcheck shell=bash
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

test_rocblas_commands() {
    expect_problems "$SAMPLES/rocblas.log" <<'TEXT'
gemm m=96 n=768 k=320 ldb=328 2
gemm m=32 n=64 k=16 layout=crr batch=6 stride_a=600 stride_b=0 alpha=0.5 beta=1 dtype=bf16 out=f32 1
TEXT
    expect_in err "5 records: 3 tunable, 2 not tunable; 1 other line" \
        "not tunable: complex types (1 record, at line 5)" "not tunable: the routine axpy"
    expect_origins "$SAMPLES/rocblas.log" <<'TEXT'
rocblas:transA=T transB=N M=768 N=96 batch_count=1 K=320 alpha=1 beta=0 lda=328 ldb=320 ldc=768 input_type=f32_r output_type=f32_r compute_type=f32_r
rocblas:transA=N transB=T M=64 N=32 batch_count=6 K=16 alpha=0.5 beta=1 lda=64 ldb=32 ldc=64 stride_a=0 stride_b=600 stride_c=2048 input_type=bf16_r output_type=f32_r compute_type=f32_r
TEXT
}

test_hipblaslt_commands() {
    expect_problems "$SAMPLES/hipblaslt.log" <<'TEXT'
gemm m=96 n=768 k=320 epilogue=gelu_tanh(acc+bias) dtype=bf16 bias_dtype=f32 1
gemm m=16 n=256 k=128 epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=scalar d1_dtype=f32 d1_shape=n 1
gemm m=16 n=256 k=128 layout=rrr dtype=f8 out=f16 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0 1
gemm m=16 n=256 k=128 layout=rrr dtype=f16 b_dtype=f8 1
TEXT
    expect_origins "$SAMPLES/hipblaslt.log" <<'TEXT'
hipblaslt:transA=T transB=N batch_count=1 m=768 n=96 k=320 a_type=bf16_r b_type=bf16_r c_type=bf16_r compute_type=f32_r
hipblaslt:transA=T transB=N batch_count=1 m=256 n=16 k=128 a_type=f8_r b_type=f8_r c_type=bf16_r compute_type=f32_r
hipblaslt:transA=N transB=N batch_count=1 m=256 n=16 k=128 a_type=f8_r b_type=f8_r c_type=f16_r compute_type=f32_r
hipblaslt:transA=N transB=N batch_count=1 m=256 n=16 k=128 a_type=f8_r b_type=f16_r c_type=f16_r compute_type=f32_r
TEXT
    expect_line_declined "hipblaslt-bench -m 8 --swizzleA" "shuffled weights"
    expect_line_declined "hipblaslt-bench --scaleF 1" "'scaleF', which changes the arithmetic"
    expect_line_declined "hipblaslt-bench -r f32_r --compute_type xf32_r" "tf32 types"
    expect_line_gives "hipblaslt-bench --transA T --a_type f8_r --compute_type f32_f16_r --novel" \
        "gemm m=128 n=128 k=128 dtype=f16 b_dtype=f8"
    expect_line_declined "hipblaslt-bench --ldc 128 --ldd 256 --beta 1" "C and D with different strides"
    expect_line_declined "hipblaslt-bench --scaleA --beta 1" "scales on A and B together with beta"
    expect_line_declined "hipblaslt-bench -m 0" "a size of 0"
}

test_what_is_left_out_takes_the_tools_default() {
    expect_line_gives "rocblas-bench -f gemm -m 8 -k 256" "gemm m=128 n=8 k=256 layout=rrr ldb=128 ldc=128" --dtype f16
    expect_in err "dtype was given but not used"
    expect_line_gives "hipblaslt-bench -m 8 -k 256" "gemm m=128 n=8 k=256 layout=rrr dtype=f16"
    expect_line_gives "rocblas-bench -f gemm_strided_batched -r d -n 256 --batch_count 2" \
        "gemm m=256 n=128 k=128 layout=rrr batch=2 stride_a=16384 dtype=f64"
    expect_line_gives "MIOpenDriver conv -F 1" "conv n=100 c=3 k=32 size=32x32 filter=3x3 layout=nchw"
    expect_line_gives "MIOpenDriver conv -F 1 -y 4 -p 9 -z same" \
        "conv n=100 c=3 k=32 size=32x32 filter=4x3 pad=1x1 layout=nchw"
}

test_what_the_tool_would_change_is_changed_and_told() {
    local call="hipblaslt-bench -m 8 -n 4 -k 2 --batch_count 3 --stride_a 0"
    expect_line_gives "$call" "gemm m=4 n=8 k=2 layout=rrr batch=3 dtype=f16"
    expect_in err "assumed: a short batch stride is raised"
    expect_line_gives "$call --any_stride" "gemm m=4 n=8 k=2 layout=rrr batch=3 stride_b=0 dtype=f16"
    expect_line_gives "hipblaslt-bench -m 8 -n 4 -k 2 --lda=1 --ldd 16 --novel 1" \
        "gemm m=4 n=8 k=2 layout=rrr ldc=16 dtype=f16"
    expect_in err "assumed: a leading dimension that is too small is raised" "ignored: 'novel'"
    expect_line_gives "rocblas-bench -f gemm_batched -r h --transposeB C --batch_count 2" \
        "gemm m=128 n=128 k=128 layout=crr batch=2 dtype=f16"
    expect_in err "assumed: sums in f32" "assumed: a batch given as pointers"
}

test_profile_lines() {
    expect_problems "$SAMPLES/profile.yaml" <<'TEXT'
gemm m=24 n=40 k=8 layout=crr ldb=48 ldc=48 alpha=-1 beta=1 dtype=f64 7
gemm m=96 n=768 k=320 epilogue=relu(acc+bias) dtype=f16 12
TEXT
    expect_in err "not tunable: the routine rocblas_sgemv"
    printf -- '- function: matmul\n  M: 8\n  N: 4\n  K: 2\n  call_count: 3\n' >block.yaml
    expect_problems block.yaml <<<"gemm m=4 n=8 k=2 layout=rrr dtype=f16 3"
}

test_bench_tests_multiply_out() {
    expect_problems "$SAMPLES/bench_tests.yaml" <<'TEXT'
gemm m=64 n=64 k=64 dtype=bf16 1
gemm m=128 n=128 k=128 dtype=bf16 1
gemm m=8 n=32 k=16 layout=rrr dtype=f16 1
gemm m=8 n=32 k=16 layout=ccr dtype=f16 1
TEXT
    expect_in err "7 records: 4 tunable, 3 not tunable" "*their_own, which an included file defines"
    expect_refusal "stdin:1:8: this expands to more than 1000000 problems" gfxtune problems - \
        <<<"Tests: [{function: gemm, M: 1..1000, N: 1..1000, K: 1..1000}]"
}

test_tunableop() {
    expect_problems "$SAMPLES/tunableop.csv" <<'TEXT'
gemm m=96 n=768 k=320 ldb=328 dtype=f16 1
gemm m=24 n=40 k=8 layout=crr 1
gemm m=96 n=768 k=320 epilogue=acc+bias dtype=bf16 1
gemm m=10 n=64 k=20 layout=rrr ldb=512 batch=8 dtype=f16 1
gemm m=10 n=64 k=30 layout=rrr ldb=512 batch=8 stride_b=64 alpha=0.125 dtype=f16 1
gemm m=16 n=256 k=128 epilogue=acc*d0*d1+bias dtype=f8 bias_dtype=f16 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n 1
gemm m=16 n=256 k=128 epilogue=acc*d0*d1 dtype=bf8 out=f16 d0_dtype=f32 d0_shape=scalar d1_dtype=f32 d1_shape=scalar b_dtype=f8 1
TEXT
    expect_in err "not tunable: complex types" \
        "assumed: batch strides of one whole matrix: TunableOp's keys leave them out (1 record, at line 5)"
    sed -n '2,8s/^\([^,]*,[^,]*\).*/tunableop:\1/p' "$SAMPLES/tunableop.csv" | expect_origins "$SAMPLES/tunableop.csv"
    expect_line_gives "$(sed -n '6{s/[^,]*/"&"/g; s/,/;/gp}' "$SAMPLES/tunableop.csv")" \
        "gemm m=10 n=64 k=30 layout=rrr ldb=512 batch=8 stride_b=64 alpha=0.125 dtype=f16"
    expect_line_gives '"GemmTunableOp_Half_TN";"tn_8_4_2";"Default";"0,01"' "gemm m=4 n=8 k=2 dtype=f16"
}

test_the_key_endings_of_newer_pytorch() {
    local key=GemmTunableOp_float_TN,tn_8_4_2_ld_2_2_8_compute_bf16x9_r
    expect_line_gives "$key" "gemm m=4 n=8 k=2"
    expect_in err "assumed: f32 stands for its emulation"
    expect_origins line.log <<<"tunableop:$key"
    expect_line_gives "${key/float/bf16x9}" "gemm m=4 n=8 k=2"
    expect_line_declined \
        ScaledGemmTunableOp_Float8_e4m3fn_Float8_e4m3fn_Half_TN,tn_32_32_256_ld_256_256_32_rw_0_bias_None_swz_2_2 \
        "swizzled block scales"
}

test_rocblas_logs_int32_as_i_r32() {
    expect_line_gives "rocblas-bench -f gemm_ex --transposeA T --transposeB N -m 8 -n 4 -k 16 --a_type i8_r --lda 16 \
--b_type i8_r --ldb 16 --c_type i_r32 --ldc 8 --d_type i_r32 --ldd 8 --compute_type i_r32" "gemm m=4 n=8 k=16 dtype=i8"
    expect_origins line.log <<<"rocblas:transA=T transB=N M=8 N=4 batch_count=1 K=16 alpha=1 beta=0 lda=16 ldb=16 \
ldc=8 input_type=i8_r output_type=i32_r compute_type=i32_r"
}

test_miopen() {
    expect_problems "$SAMPLES/miopen.log" <<'TEXT'
conv n=2 c=8 k=16 size=14x12 filter=3x1 stride=2x1 pad=1x0 groups=2 layout=nchw dtype=f16 1
conv n=1 c=4 k=4 size=6x7x8 filter=3x3x3 direction=bwd_data dtype=bf16 1
conv n=1 c=4 k=4 size=6x7x8 filter=3x3x3 direction=bwd_weight dtype=bf16 1
conv n=1 c=4 k=8 size=10x9 filter=3x3 stride=2x2 pad=1x1 direction=bwd_data layout=nchw 1
pool n=2 c=8 size=10x12 window=3x2 stride=2x1 pad=1x0 mode=avg count_pad=true dtype=f16 1
pool n=2 c=8 size=10x12 window=2x2 stride=2x2 layout=nchw 1
pool_backward n=2 c=8 size=10x12 window=2x2 stride=2x2 layout=nchw 1
pool_backward n=2 c=8 size=10x12 window=3x3 layout=nchw 1
conv n=1 c=4 k=4 size=8x8 filter=3x3 layout=nchw out_layout=nhwc 1
conv n=1 c=4 k=2 size=10x10 filter=3x3 direction=bwd_data filter_layout=nchw out_layout=nchw 1
TEXT
    expect_in err "9 records: 8 tunable, 1 not tunable"
    expect_line_declined "MIOpenDriver pool --input 1x2x4x4,64x32x8x1" "the layout with gaps"
}

test_miopens_own_log() {
    local options="-n 3 -c 10 -H 4 -W 4 -k 7 -y 2 -x 2 -p 0 -q 0 -u 2 -v 2 -l 1 -j 1 -m trans -g 2 -F 1 -t 1"
    local problem="conv n=3 c=14 k=10 size=8x8 filter=2x2 stride=2x2 groups=2 direction=bwd_data layout=nchw"
    printf "MIOpen(HIP): Command [LogCmd%sConvolution] ./bin/MIOpenDriver conv $options\n" Find "" Find "" >logged.log
    expect_problems logged.log <<<"$problem 2"
    expect_line_gives "$(head -n 1 logged.log)" "$problem"
    expect_line_gives "MIOpenDriver conv ${options/-k 7/-k 14}" "$problem"
}

test_traces() {
    expect_problems "$SAMPLES/traces.log" <<'TEXT'
gemm m=12 n=40 k=56 ldb=64 2
gemm m=12 n=40 k=56 layout=crr batch=3 stride_b=0 alpha=0.5 beta=1 dtype=bf16 out=f32 1
gemm m=12 n=40 k=56 lda=72 epilogue=relu(acc+bias) dtype=f16 bias_dtype=f32 1
gemm m=20 n=32 k=16 layout=rrr batch=5 stride_a=0 beta=1 dtype=bf16 1
gemm m=20 n=32 k=16 epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n 1
gemm m=32 n=20 k=16 layout=rrr 1
TEXT
    expect_in err "10 records: 7 tunable, 3 not tunable; 2 other lines" "the routine rocblas_saxpy" \
        "not tunable: tf32 types" "not tunable: the activation DGELU"
    local trace
    trace=$(sed -n '6{s/R_16F rows=56/R_8I rows=56/g; s/R_16F/Invalid/g; s/_32F scaleType=R_32F/_32I scaleType=Invalid/
        s/_RELU_BIAS.*R_32F/_DEFAULT/; s/alpha=1/alpha=2.8026e-45/; p}' "$SAMPLES/traces.log")
    expect_line_gives "$trace" "gemm m=12 n=40 k=56 lda=72 alpha=2 dtype=i8"
    expect_line_gives "$(sed -n 6s/_RELU_BIAS/_BIAS/p "$SAMPLES/traces.log")" \
        "gemm m=12 n=40 k=56 lda=72 epilogue=acc+bias dtype=f16 bias_dtype=f32"
    expect_line_gives rocblas_gemm_batched_ex,T,N,40,12,56,1,0x1,f16_r,64,0x2,f16_r,56,0,0x3,f32_r,40,0x3,f32_r,40,5,f32_r,0 \
        "gemm m=12 n=40 k=56 ldb=64 batch=5 dtype=f16 out=f32"
    expect_origins <(sed -n 2p "$SAMPLES/traces.log") <<<"rocblas:transA=T transB=N M=40 N=12 batch_count=1 K=56 \
alpha=1 beta=0 lda=64 ldb=56 ldc=40 input_type=f32_r output_type=f32_r compute_type=f32_r"
}

test_aiters_lines_about_missed_shapes() {
    expect_problems <(head -n 6 "$SAMPLES/missed_shapes.log") <<'TEXT'
gemm m=12 n=40 k=56 epilogue=acc+bias dtype=f16 out=f32 2
gemm m=12 n=48 k=64 epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n 1
gemm m=12 n=48 k=64 batch=3 dtype=bf16 1
gemm m=12 n=48 k=64 batch=3 epilogue=acc*d0*d1 dtype=i8 out=bf16 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n 1
TEXT
    expect_in err "5 records: 5 tunable, 0 not tunable; 1 other line"
}

test_migraphx() {
    expect_problems "$SAMPLES/migraphx.log" <<'TEXT'
gemm m=384 n=768 k=320 dtype=f16 1
gemm m=8 n=4 k=16 layout=rrr ldb=6 batch=6 dtype=i8 1
TEXT
    expect_in err "not tunable: the routine gpu::ck_gemm_softmax_gemm" "assumed: an i32 output"
}

test_ck_profiler() {
    expect_problems "$SAMPLES/ck_profiler.log" <<'TEXT'
gemm m=96 n=768 k=320 lda=328 dtype=f16 1
gemm m=64 n=32 k=16 layout=crr ldc=40 dtype=bf16 1
gemm m=8 n=16 k=32 layout=rrr batch=3 stride_b=0 1
conv n=4 c=10 k=12 size=9x7 filter=3x1 stride=2x1 pad=1x0 groups=2 dtype=bf16 1
conv n=4 c=5 k=6 size=9 filter=3 direction=bwd_weight dtype=f16 1
gemm m=40 n=56 k=32 dtype=f8 1
gemm m=8 n=16 k=32 alpha=0.5 beta=2 dtype=f16 1
gemm m=8 n=16 k=32 layout=rrr epilogue=gelu_tanh(acc+d0+d1) dtype=f16 d0_shape=n 1
gemm m=8 n=16 k=32 epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n 1
pool n=2 c=8 size=12x10 window=3x2 stride=2x1 pad=1x0 pad_end=0x0 indices=true dtype=f16 1
pool n=2 c=8 size=6x12x10 window=2x2x2 stride=2x2x2 pad=1x1x1 mode=avg count_pad=true dtype=bf16 1
pool_backward n=2 c=8 size=12x10 window=2x2 stride=2x2 mode=avg count_pad=true 1
contraction m=2x3 n=4x5 k=6x7 a_strides=3x1x42x6 b_strides=5x1x140x20 alpha=1.5 beta=2 dtype=f16 1
contraction m=2x3 n=4x5 k=6x7 a_strides=150x50x7x1 out_strides=1x2x6x24 alpha=0.5 dtype=f64 1
TEXT
    expect_in err "type 6 of gemm_universal" "the routine softmax"
    expect_line_declined "ckProfiler contraction_scale 0 2 2 0 0 0 0 1 1 2 2 2 2 2 2" "compute 2 of contraction_scale"
    expect_refusal "--pad2 needs a value for each axis" gfxtune problems <(sed -n 's/ 0 2>&1//p' "$SAMPLES/ck_profiler.log")
    expect_refusal "was the line cut short?" gfxtune problems <(sed -n '$s/ 24$//p' "$SAMPLES/ck_profiler.log")
    expect_line_declined "ckProfiler grouped_conv_fwd 1 0 0 1 1 0 1 1 2 4 6 5 3 9 1 1 0 0" "groups as the outermost"
    expect_problems <(echo "ckProfiler grouped_conv_fwd 1 2 0 1 1 0 1 1 2 4 6 5 3 9 1 1 0 0") \
        <<<"conv n=4 c=10 k=12 size=9 filter=3 groups=2 layout=nchw filter_layout=nhwc dtype=f16 1"
    # Older versions have no argument for the type of indices.
    expect_refusal malformed gfxtune problems - <<<"ckProfiler grouped_conv_fwd 1 1 1 1 0 1 2 1 4 6 5 3 3 9 9 1 1 1 1 1 1 1 1"
}

test_tensile_sizes_need_a_type_and_transposes() {
    expect_refusal "--set dtype=" gfxtune problems "$SAMPLES/tensile.yaml"
    expect_refusal "--set transA=" gfxtune problems "$SAMPLES/tensile.yaml" --dtype f16
    expect_problems "$SAMPLES/tensile.yaml" --dtype f16 --set transA=N --set transB=N <<'TEXT'
gemm m=256 n=49 k=832 layout=rrr batch=16 dtype=f16 1
gemm m=8 n=64 k=32 layout=rrr ldb=80 ldc=72 dtype=f16 1
TEXT
}

test_one_layer_is_one_problem_from_every_tool() {
    echo "GemmTunableOp_BFloat16_TN,tn_480_96_320_ld_320_320_480" >untuned.csv
    echo "hipblaslt-bench -m 480 -n 96 -k 320 --transA T --stride_a 0 -r bf16_r" >hipblaslt.log
    printf 'M,N,K,bias,dtype,outdtype\n96,480,320,False,torch.bfloat16,torch.bfloat16\n' >aiter.csv
    cat untuned.csv hipblaslt.log untuned.csv >mixed.log
    expect_status 0 gfxtune problems mixed.log aiter.csv "$SAMPLES/config.json" --tokens 96
    expect_equal "$(listed | grep n=480)" "gemm m=96 n=480 k=320 dtype=bf16 7"
}

test_records_are_found_among_other_output() {
    local call="hipblaslt-bench -m 8 -n 4 -k 2"
    {
        echo '{"hidden_size": 8}'
        echo "export PYTORCH_TUNABLEOP_ENABLED=1; see tunableop_results0.csv, or hipblaslt-bench and MIOpenDriver."
        echo "# $call"
        printf '\033[32m[2025-01-01 12:00:00] [rank3] %s\033[0m\n' "$call"
        printf ' 50%%|##\r\0\0\0%s\r100%%\n' "$call"
        printf '%s \\\n  --alpha 1 | tee out.txt\n' "$call"
        printf '%7d %s\n' 100 "$call"
        printf '%s && ./%s\n' "$call" "$call"
        printf '3: %s' "${call// /$'\xc2\xa0'}"
    } >mixed.log
    expect_problems mixed.log <<<"gemm m=4 n=8 k=2 layout=rrr dtype=f16 106"
    expect_in err "7 records: 7 tunable, 0 not tunable;"
}

test_a_malformed_record_gives_its_line_and_the_rest_loads() {
    cat >damaged.log <<'TEXT'
hipblaslt-bench -m eight
hipblaslt-bench -m 8 -n 4 -k 2
rocblas-bench -f gemm -m
GemmTunableOp_Half_TN,tn_768_96
- { function: matmul, M: 768,
MIOpenDriver conv
MIOpenDriver conv -c 3 -g 2
gpu::ck_gemm: [{"type":
ckProfiler gemm 1 1 1 1 0 5 96
hipblaslt-bench -m eight
hipblaslt-bench -m 8 -n 4 -k 2
TEXT
    expect_problems damaged.log <<<"gemm m=4 n=8 k=2 layout=rrr dtype=f16 2"
    expect_equal "$(sed -n 's/^damaged.log:\([0-9]*\): malformed.*/\1/p' err | xargs)" "1 3 4 5 6 7 8 9 10"
    expect_in err "m: 'eight' is not a whole" "m has no value" "N is missing" "2 tunable, 0 not tunable, 9 malformed"
}

test_a_log_longer_than_its_head_streams_to_the_end() {
    {
        head -c 1500000 /dev/zero | tr '\0' x
        printf '\n'
        seq -f 'step %g hipblaslt-bench -m 8 -n 4 -k 2' 3000 | sed 's/$/\r/'
        echo "hipblaslt-bench -m"
    } >long.log
    expect_problems long.log <<<"gemm m=4 n=8 k=2 layout=rrr dtype=f16 3000"
    expect_in err "long.log:1: malformed, skipped: the line is longer than 1 MiB" "long.log:3002: malformed"
}

test_a_file_without_a_problem_is_an_error() {
    : >empty.log
    expect_refusal "empty.log: no problem in this file: it is empty" gfxtune problems "$SAMPLES/rocblas.log" empty.log
    echo "rocblas-bench -f axpy -n 8" >axpy.log
    expect_line_gives "rocblas-bench -f gemm" "gemm m=128 n=128 k=128 layout=rrr" axpy.log
    expect_in err "axpy.log: 1 record: 0 tunable" "the tool's default for m, n, k, transA, transB" "default for a_type"
    expect_refusal "it is not a sweep" gfxtune problems - <<<"Training finished."
    expect_refusal "none of its records can be tuned" gfxtune problems - <<<"rocblas-bench -f axpy -n 8"
    expect_refusal "it is compressed" gfxtune problems <(gzip <"$SAMPLES/rocblas.log")
    expect_refusal "UTF-16 without a byte-order mark" gfxtune problems <(iconv -t UTF-16LE "$SAMPLES/rocblas.log")
    expect_refusal "cannot read .: Is a directory" gfxtune problems .
}

test_run_stores_each_origin_once() {
    printf 'GemmTunableOp_float_TN,tn_8_4_2%s\n' "" "" _ld_2_2_8 >untuned0.csv
    expect_status 0 gfxtune run untuned0.csv --cache hot --instances 'gemm_portable*'
    expect_status 0 gfxtune run untuned0.csv --cache hot --instances 'gemm_portable*'
    expect_sql "SELECT workload, problem, count, origin FROM workloads ORDER BY origin" \
        "untuned0|gemm m=4 n=8 k=2|2|tunableop:GemmTunableOp_float_TN,tn_8_4_2
untuned0|gemm m=4 n=8 k=2|1|tunableop:GemmTunableOp_float_TN,tn_8_4_2_ld_2_2_8"
}
