# shellcheck shell=bash
# shellcheck source=tests/backend/doubles.sh
source "$ROOT/tests/backend/doubles.sh"

test_import_tune_and_export_give_back_the_logged_keys() {
    use_doubles
    export DOUBLE_ROCBLAS="11:100 12:70" DOUBLE_HIPBLASLT="21:100 22:60"
    cat >calls.log <<'TEXT'
rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m 7 -n 5 -k 9 --lda 8 --ldb 6 --ldc 7 --beta 1
rocblas-bench -f gemm_strided_batched -r s -m 4 -n 3 -k 2 --lda 4 --ldb 2 --ldc 4 --stride_a 0 --stride_b 6 --stride_c 16 --batch_count 2
hipblaslt-bench -r f32_r --transA T -m 12 -n 6 -k 10 --lda 16
GemmAndBiasTunableOp_float_TN,tn_16_3_8_ld_8_8_16
GemmStridedBatchedTunableOp_float_TN,tn_6_1_1_B_3_ld_1_1_1
TEXT
    printf 'M,N,K,bias,dtype,outdtype\n2,24,8,True,torch.float32,torch.float32\n' >aiter.csv
    expect_status 0 gfxtune run calls.log aiter.csv --backend hip --cache hot --providers rocblas,hipblaslt

    expect_status 0 gfxtune export --format rocblas
    expect_in out "N,T,7,5,1,9,1,1,8,6,7,f32_r,f32_r,f32_r,12" "N,N,4,3,2,2,1,0,4,2,4,0,6,16,f32_r,f32_r,f32_r,12"
    expect_status 0 gfxtune export --format hipblaslt
    cut -d, -f 1,2,4-7,18-20,22,35 out >keys
    expect_in keys "T,N,1,12,6,10,f32_r,f32_r,f32_r,f32_r,22"
    expect_status 0 gfxtune export --format aiter
    expect_in out "gfx942,304,2,24,8,True,torch.float32,torch.float32,False,False,hipblaslt,22"
    printf 'Validator,%s\n' PT_VERSION,2.9.1 GCN_ARCH_NAME,gfx942 HIPBLASLT_VERSION,800-def456 >base.csv
    expect_status 0 gfxtune export --format tunableop --base base.csv
    expect_in out "GemmAndBiasTunableOp_float_TN,tn_16_3_8_ld_8_8_16,Gemm_Hipblaslt_22" \
        "GemmStridedBatchedTunableOp_float_TN,tn_6_1_1_B_3_ld_1_1_1,Gemm_Hipblaslt_22"
}
