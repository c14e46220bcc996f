# shellcheck shell=bash
# The providers of servers, from a run to their files. Python and Triton are pretended here;
# tests/python/heavy_triton.sh has the real ones.

# shellcheck source=tests/backend/doubles.sh
source "$ROOT/tests/backend/doubles.sh"

first='grouped_gemm n=6 k=8 groups=4 top_k=2 a_rows=token out_rows=pair'
second='grouped_gemm n=8 k=3 groups=4 top_k=2 a_rows=pair out_rows=pair'

pretend() {
    command -v python3 >/dev/null || skip "there is no python3"
    use_doubles
    cc -shared -fPIC -O1 "$ROOT/tests/triton/pretend.c" -o pretend.so
    export GFXTUNE_PYTHON=$ROOT/tests/triton/pretend.py PRETEND=$PWD/pretend.so
    export DOUBLE_DEVICES='gfx942/304/AMD Instinct MI300X VF'
}

test_a_file_names_what_is_best_over_both_products() {
    pretend
    tune_with vllm "$first m=5" "$second m=5" "$first m=12" "$second m=12" "$first m=7"
    expect_in err 'BLOCK_SIZE_M512.num_warps4: compile_error: ' 'LLVM ERROR: no such layout'
    expect_sql "SELECT DISTINCT instance, round(time_us), round(default_time_us) FROM best ORDER BY 1" \
        "vllm.BLOCK_SIZE_M16.num_warps4|360.0|1160.0
vllm.BLOCK_SIZE_M32.num_warps4|360.0|1160.0"
    expect_sql "SELECT value FROM instance_params WHERE instance LIKE '%M64%' ORDER BY name" "64
4"

    expect_status 0 gfxtune export --format vllm -o tuned
    expect_in err 'leaving out grouped_gemm m=7' 'second product was not tuned' VLLM_TUNED_CONFIG_FOLDER
    expect_equal "$(ls tuned)" 'E=4,N=3,device_name=AMD_Instinct_MI300X.json'
    local entry='{"BLOCK_SIZE_M":64,"num_warps":4}'
    expect_equal "$(cat tuned/* | tr -d ' \n')" "{\"5\":$entry,\"12\":$entry}"

    expect_status 0 gfxtune run sweep.yaml --backend hip --cache hot --providers vllm
    expect_in err 'skipped 5 of 5 problems'
    expect_not_in err 'both of its products'
    expect_refusal 'name a folder with -o' gfxtune export --format vllm
    expect_status 1 gfxtune export --format sglang -o none
    [[ ! -e none ]] || fail "an export that failed left a folder"
}

test_products_that_were_tuned_apart_keep_the_default() {
    pretend
    tune_with sglang "$first m=5"
    tune_with sglang "$second m=5"
    expect_status 0 gfxtune export --format sglang -o tuned
    expect_in err 'there may be a better entry for 5 tokens'
    local file='tuned/configs/triton_3_6_0/E=4,N=3,device_name=AMD_Instinct_MI300X_VF.json'
    expect_in "$file" '"BLOCK_SIZE_M": 256'

    tune_with sglang "$first m=5" "$second m=5"
    expect_status 0 gfxtune export --format sglang -o tuned
    expect_not_in err warning
    expect_in "$file" '"BLOCK_SIZE_M": 64'
}

test_a_run_with_a_server_has_the_delays_of_its_streams() {
    pretend
    export DOUBLE_STREAM_DELAY=10
    tune_with vllm "$first m=5"
    expect_sql "SELECT round(time_us) FROM best" 450.0

    # So has a problem that the server has no kernel for, whatever came before it.
    add_plain_family
    local providers profile=(gfxtune profile gemm m=5 n=7 k=9 --backend hip --cache hot --kernels kernels)
    for providers in user=40 user,vllm=50; do
        expect_status 0 "${profile[@]}" --providers "${providers%=*}" --format json
        expect_equal "$(jq '.[0].ms * 1000 | round' out)" "${providers#*=}"
    done
}

test_python_is_optional() {
    use_doubles
    export GFXTUNE_PYTHON=$PWD/absent
    add_plain_family
    expect_status 0 gfxtune instances gemm m=5 n=7 k=9 --backend hip --kernels kernels
    expect_not_in err Python
    expect_refusal 'Triton needs Python' gfxtune instances --arch gfx942 --providers vllm
    expect_status 3 gfxtune instances --arch gfx942 --kernels "$ROOT/tests/triton/family"
    expect_in err matmul.yaml 'absent cannot be run' GFXTUNE_PYTHON
    # A CPU has no use for the family.
    expect_status 0 gfxtune instances --backend cpu --kernels "$ROOT/tests/triton/family"
}
