# shellcheck shell=bash
# Triton families and the servers' expert kernel: compiled for GPUs, and run in Triton's interpreter.
# $GFXTUNE_TEST_SERVERS may name a folder with the real vllm and sglang, in place of the stand-ins.

# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

use_triton() {
    [[ ${GFXTUNE_TEST_PYTHON:-} ]] || skip "GFXTUNE_TEST_PYTHON names no Python with Triton"
    export GFXTUNE_PYTHON=$GFXTUNE_TEST_PYTHON PYTHONDONTWRITEBYTECODE=1
    export PYTHONPATH=${GFXTUNE_TEST_SERVERS:-$ROOT/tests/triton/servers}${PYTHONPATH:+:$PYTHONPATH}
    export KERNELS=$ROOT/tests/triton/family
}

# expect_right ARCH PROVIDER (PROBLEM INSTANCE)...: in all three passes.
expect_right() {
    expect_status 0 "$GFXTUNE_PYTHON" "$ROOT/tests/triton/interpret.py" "$@"
    [[ $(grep -c '^ok ' out) == $((3 * ($# - 2) / 2)) ]] || fail "$(grep -Ev '^(code|ok) ' out err)"
}

instance=matmul.BM32.BN32.BK32.num_warps2.NUM_STAGES2

test_a_family_is_compiled_as_the_jit_does_it_and_is_right() {
    use_triton
    local arch
    for arch in gfx942 sm_90; do
        expect_right $arch user 'gemm m=1 n=48 k=64 dtype=f16 alpha=0.5' "$instance" \
            'gemm m=37 n=20 k=41 dtype=f16 lda=48' "$instance"
        sed -n 's/^code //p' out >>launched
    done
    expect_status 0 "$GFXTUNE_PYTHON" "$ROOT/tests/triton/jit_hashes.py"
    expect_equal "$(uniq launched)" "$(cat out)"
}

test_problems_that_the_jit_treats_alike_share_a_build() {
    use_triton
    sweep_of 'gemm m=64 n=48 k=64 dtype=f16' 'gemm m=1 n=48 k=64 dtype=f16' \
        'gemm m=128 n=16 k=96 dtype=f16' >sweep.yaml
    GFXTUNE_CACHE=$PWD/cache expect_status 0 gfxtune run sweep.yaml --dry-run --arch gfx942 \
        --kernels "$KERNELS" --providers user
    expect_in err '6 instances to run and 4 to compile'
}

test_mistakes_in_a_family_are_named() {
    use_triton
    need_clang
    cp -r "$KERNELS" kernels
    sweep_of 'gemm m=64 n=48 k=64 dtype=f16' >sweep.yaml
    local compile=(gfxtune compile sweep.yaml --arch gfx942 --kernels kernels --providers user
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
    local rows types cases=()
    for rows in '' 'a_rows=pair out_rows=pair weight=last' 'out_rows=pair weight=last' \
        'a_rows=token out_rows=pair gate=gelu(g)*tanh(u) weight=before_gate' \
        'a_rows=token gate=silu(g)*u' 'gate=gelu_tanh(g)*relu(u)'; do
        for types in dtype=bf16 dtype=f16 "$fp8"; do
            cases+=("$layer all_groups=7 m=35 n=128 k=192 $types $rows" default)
            cases+=("grouped_gemm groups=16 top_k=2 m=2 n=128 k=64 $types $rows" default)
        done
    done
    expect_right sm_90 vllm "${cases[@]}"
    expect_right gfx950 sglang "${cases[@]}"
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

test_a_file_that_the_server_ships_gives_its_default() {
    use_triton
    export PYTHONPATH=$ROOT/tests/triton/servers:$PYTHONPATH
    expect_right gfx942 vllm "$layer m=20 n=8 k=96 dtype=f16 a_rows=pair out_rows=pair" default
    expect_in out vllm.BLOCK_SIZE_M64.BLOCK_SIZE_N32.BLOCK_SIZE_K64.GROUP_SIZE_M1.num_warps8
}
