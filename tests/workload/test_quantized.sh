# shellcheck shell=bash
# Block scales, 4-bit types and shuffled weights in logs and tables.
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

block_fp8="dtype=f8 a_block=1x128 b_block=128x128"
mxfp4="dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0"
by_token="epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n"

# expect_table FILE FIELDS <<<TABLE: a table of 4x256x512.
expect_table() {
    cat >"$1"
    expect_problems "$1" <<<"gemm m=4 n=256 k=512 $2"
}

test_aiters_untuned_tables_are_known_by_their_names() {
    local sizes=$'M,N,K\n4,256,512' typed=$'M,N,K,q_dtype_w\n4,256,512,torch.float8_e4m3fn'
    expect_table a8w8_blockscale_untuned_gemm.csv "$block_fp8 1" <<<"$sizes"
    expect_table a8w8_blockscale_bpreshuffle_untuned_gemm.csv "$block_fp8 a_scale_layout=km b_packing=aiter 1" <<<"$sizes"
    expect_table a4w4_blockscale_untuned_gemm.csv "$mxfp4 b_packing=aiter 1" <<<"$sizes"
    expect_table a8w8_bpreshuffle_untuned_gemm.csv "$by_token b_packing=aiter 1" <<<"$typed"
    expect_table renamed.csv "$by_token 1" <<<"$typed"
    expect_in err "assumed: plain weights; for a bpreshuffle table, --set b_packing=aiter"
    expect_problems renamed.csv --set b_packing=aiter <<<"gemm m=4 n=256 k=512 $by_token b_packing=aiter 1"
    printf 'M,N,K\n4,24,512\n' >a8w8_bpreshuffle.csv
    expect_refusal "not tunable: b_packing: aiter's shuffle needs n to be" gfxtune problems a8w8_bpreshuffle.csv
}

# Some kernels serve plain and shuffled weights under one name, so the whole table decides.
test_aiters_tuned_tables_are_known_by_their_kernels() {
    local header=cu_num,M,N,K,kernelId,us,kernelName
    expect_table renamed.csv "$block_fp8 a_scale_layout=km b_packing=aiter 2" <<TEXT
$header
304,4,256,512,1,2.5,a8w8_blockscale_cktile_16x16
256,4,256,512,1,2.5,_ZN5aiter42fp8gemm_bf16_blockscale_BpreShuffle_32x128E
TEXT
    printf '%s\n' "$header" 304,4,256,512,1,2.5,a8w8_blockscale_cktile_16x16 \
        "$header,q_dtype_w" 304,4,256,512,1,2.5,flydsl_bpreshuflle_16x16,torch.float8_e4m3fn \
        "$header" 256,4,256,512,1,2.5,_ZN5aiter41f4gemm_bf16_per1x32Fp4_32x128E >joined
    expect_status 0 gfxtune problems - <joined
    expect_equal "$(listed)" "gemm m=4 n=256 k=512 $block_fp8 1
gemm m=4 n=256 k=512 $by_token b_packing=aiter 1
gemm m=4 n=256 k=512 $mxfp4 b_packing=aiter 1"
}

test_lines_about_missed_shapes() {
    expect_problems <(sed -n 7,10p "$SAMPLES/missed_shapes.log") --tokens 3,5 <<TEXT
gemm m=12 n=256 k=384 $block_fp8 1
gemm m=12 n=256 k=512 $mxfp4 b_packing=aiter 1
gemm m=3 n=256 k=640 $block_fp8 1
gemm m=5 n=256 k=640 $block_fp8 1
TEXT
    expect_in err "4 records: 3 tunable, 1 not tunable" "experts without their hidden size"
}

test_scale_modes() {
    local command="hipblaslt-bench -m 256 -n 32 -k 512 -r bf16_r --a_type f4_r --b_type f4_r" trace
    expect_line_gives "$command --transA T --scaleA 3 --scaleB 3" "gemm m=32 n=256 k=512 $mxfp4"
    expect_line_declined "$command --transA T --scaleA 1001 --scaleB 1001" "the scale mode 1001"
    expect_line_declined "$command --scaleA 3 --scaleB 3" "layout: 4-bit elements lie along k"
    trace=$(sed -n 9p "$SAMPLES/traces.log")
    trace=${trace/aScaleMode=OUTER_VEC_32F/aScaleMode=BLK128x128_32F}
    expect_line_gives "${trace/OUTER_VEC_32F/VEC128_32F}" "gemm m=20 n=32 k=16 $block_fp8 a_scale_layout=km"
    expect_line_gives "ckProfiler gemm_ab_scale 7 1 1 0 1 0 1 4 256 512 -1 -1 -1" "gemm m=4 n=256 k=512 $block_fp8"
    expect_line_gives "ckProfiler gemm_universal 5 1 0 1 0 1 4 256 512 -1 -1 -1 1" "gemm m=4 n=256 k=512 dtype=f16 b_dtype=f8"
}

test_tunableops_scaled_keys() {
    local f4=Float4_e2m1fn_x2 f8=Float8_e4m3fn sizes=tn_256_32_512_ld_512_512_256
    expect_line_gives "ScaledGemmTunableOp_${f4}_${f4}_BFloat16_TN,${sizes}_rw_0_bias_None" "gemm m=32 n=256 k=512 $mxfp4"
    expect_line_gives "ScaledGemmTunableOp_${f8}_${f8}_BFloat16_TN,${sizes}_a_${f8}_b_${f8}_c_BFloat16_as_Float_bs_Float_\
ast_5_bst_4_dscale_0_fast_0_bias_None" "gemm m=32 n=256 k=512 $block_fp8 a_scale_layout=km"
}
