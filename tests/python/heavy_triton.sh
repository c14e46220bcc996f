# shellcheck shell=bash
# Triton families and the servers' expert kernel: compiled for GPUs, and run in Triton's interpreter.
# $GFXTUNE_TEST_SERVERS may name a folder with the real vllm and sglang, in place of the stand-ins.

use_triton() {
    [[ ${GFXTUNE_TEST_PYTHON:-} ]] || skip "GFXTUNE_TEST_PYTHON names no Python with Triton"
    export GFXTUNE_PYTHON=$GFXTUNE_TEST_PYTHON PYTHONDONTWRITEBYTECODE=1
    export PYTHONPATH=${GFXTUNE_TEST_SERVERS:-$ROOT/tests/triton/servers}${PYTHONPATH:+:$PYTHONPATH}
    export KERNELS=$ROOT/tests/triton/family
}

# expect_right ARCH PROVIDER (PROBLEM INSTANCE)...: in all three passes.
expect_right() {
    expect_status 0 "$GFXTUNE_PYTHON" "$ROOT/tests/triton/interpret.py" "$@"
    [[ $(grep -c '^ok ' out) == $((3 * ($# - 2) / 2)) ]] || fail "$(cat out err)"
}

instance=matmul.BM32.BN32.BK32.num_warps2.NUM_STAGES2

test_a_familys_launches_fit_its_code_and_are_right() {
    use_triton
    expect_right sm_90 user 'gemm m=1 n=48 k=64 dtype=f16 alpha=0.5' "$instance"
    expect_right gfx942 user 'gemm m=37 n=20 k=41 dtype=f16 lda=48' "$instance"
}

test_a_family_is_specialised_as_the_jit_does_it() {
    use_triton
    export GFXTUNE_CACHE=$PWD/cache
    # The third shares the first's code.
    sweep_of 'gemm m=64 n=48 k=64 dtype=f16' 'gemm m=1 n=48 k=41 dtype=f16' \
        'gemm m=128 n=16 k=96 dtype=f16' >sweep.yaml
    local arch chosen=(--kernels "$KERNELS" --providers user --instances "$instance")
    for arch in gfx942 sm_90; do
        expect_status 0 gfxtune run sweep.yaml --dry-run --arch $arch "${chosen[@]}"
        expect_in err '3 instances to run and 2 to compile'
    done
    expect_status 0 gfxtune compile sweep.yaml --arch gfx942,sm_90 "${chosen[@]}"
    expect_status 0 "$GFXTUNE_PYTHON" "$ROOT/tests/triton/jit_hashes.py"
    expect_equal "$(sort out)" "$(sha256sum cache/*/triton/*.bin | cut -d ' ' -f 1 | sort)"
    expect_status 0 gfxtune run sweep.yaml --dry-run --arch sm_90 "${chosen[@]}"
    expect_in err 'and 0 to compile'
}

test_mistakes_in_a_family_are_named() {
    use_triton
    cp -r "$KERNELS" kernels
    sweep_of 'gemm m=64 n=48 k=64 dtype=f16' >sweep.yaml
    local compile=(gfxtune compile sweep.yaml --arch sm_90 --kernels kernels --providers user
        --instances "$instance")
    sed 's/entry: matmul/entry: matmull/' "$KERNELS/matmul.yaml" >kernels/matmul.yaml
    expect_refusal 'has no @triton.jit function named matmull' "${compile[@]}"
    sed 's/, f32 alpha//' "$KERNELS/matmul.yaml" >kernels/matmul.yaml
    expect_status 1 "${compile[@]}"
    expect_in err 'argument 12 of matmul, alpha, has no value'
    sed 's/^tile:/block:/' "$KERNELS/matmul.yaml" >kernels/matmul.yaml
    expect_refusal 'Triton sets this itself' "${compile[@]}"
}

layer='grouped_gemm groups=6 top_k=2 skew=1'
fp8='dtype=f8 out=bf16 a_block=1x64 b_block=64x64'

test_a_block_fp8_layer_is_right_on_hopper() {
    use_triton
    # The second has so few pairs that vLLM does not sort them.
    expect_right sm_90 vllm "$layer m=20 n=128 k=128 $fp8 a_rows=token gate=silu(g)*u" default \
        "grouped_gemm groups=9 top_k=2 m=1 n=64 k=128 $fp8 out_rows=pair weight=last" default
}

test_one_ranks_bf16_experts_are_right_on_amd() {
    use_triton
    local gate='gate=min(g,7)*sigmoid(1.702*min(g,7))*(u+1) gate_layout=interleaved'
    expect_right gfx942 sglang \
        "$layer all_groups=8 m=21 n=40 k=72 dtype=bf16 epilogue=acc+bias $gate" default
}

test_every_order_of_rows_on_both_servers() {
    use_triton
    [[ ${GFXTUNE_TEST_THOROUGH:-} ]] || skip "it takes minutes; GFXTUNE_TEST_THOROUGH=1 runs it"
    local rows types server arch cases=()
    for rows in '' 'a_rows=pair out_rows=pair weight=last' 'out_rows=pair weight=last' \
        'a_rows=token out_rows=pair gate=gelu(g)*tanh(u) weight=before_gate' \
        'a_rows=token gate=silu(g)*u' 'gate=gelu_tanh(g)*relu(u)'; do
        for types in dtype=bf16 "$fp8"; do
            cases+=("$layer all_groups=7 m=35 n=128 k=192 $types $rows" default)
            cases+=("grouped_gemm groups=16 top_k=2 m=2 n=128 k=64 $types $rows" default)
        done
    done
    for server in vllm sglang; do
        for arch in sm_90 gfx950; do
            expect_right $arch $server "${cases[@]}"
        done
    done
}

test_a_server_offers_its_configurations_or_says_why_not() {
    use_triton
    local list=(gfxtune instances --arch sm_90 --providers vllm --format csv)
    expect_status 0 "${list[@]}" grouped_gemm m=16 n=2048 k=768 groups=128 top_k=8 out_rows=pair \
        dtype=f8 a_block=1x128 b_block=128x128
    (($(grep -c ',true,' out) >= 1000)) || fail "too few configurations: $(head out)"
    expect_status 0 "${list[@]}" grouped_gemm m=16 n=64 k=64 groups=8 dtype=i8 out=bf16
    expect_in out 'needs bf16 or f16 throughout, or block fp8'

    mkdir -p newer/vllm
    touch newer/vllm/__init__.py
    echo '__version__ = "9.1.0+rocm"' >newer/vllm/_version.py
    PYTHONPATH=$PWD/newer:$PYTHONPATH expect_refusal 'does not know the expert kernel of vllm 9.1.0' \
        "${list[@]}"
}
