# shellcheck shell=bash
# Mixtures of experts in models, in AITER's tables and lines, and in hipBLASLt's grouped calls.
# shellcheck source=tests/workload/model_listing.sh
source "$ROOT/tests/workload/model_listing.sh"

SIZES='hidden_size: 256, num_key_value_heads: 4, num_local_experts: 8, num_experts_per_tok: 2'
SWIGLU='gate=min(g,7)*sigmoid(1.702*min(g,7))*(min(max(u,-7),7)+1)'

# experts ARGUMENT...: prints "FIELDS COUNT" for the grouped products of config.json.
experts() {
    expect_status 0 gfxtune problems config.json --tokens 5 "$@"
    listed | sed -n 's/^grouped_gemm m=5 //p'
}

# gate_of MODEL_TYPE [JSON_MEMBERS]: prints what follows the routing in its first grouped product.
gate_of() {
    small_config "$1" "$SIZES, ${2:-}"
    experts | sed -n 's/.* a_rows=token \(.*\) dtype=.*/\1/p'
}

test_a_layer_is_two_grouped_products() {
    small_config mixtral "$SIZES, intermediate_size: 96"
    expect_equal "$(experts --tp 2)" "n=96 k=256 groups=8 top_k=2 skew=0.5 a_rows=token gate=silu(g)*u dtype=bf16 4
n=256 k=48 groups=8 top_k=2 skew=0.5 out_rows=pair weight=last dtype=bf16 4"
    expect_in out expert-gate-up expert-down
    expect_in err "assumed: a routing with skew 0.5"
    expect_equal "$(experts --tp 4 --ep 2,8 --skew 0,0.25 | sed -n 's/^n=256 \(.*\) out_rows.*/\1/p')" \
        "k=48 groups=4 top_k=2 all_groups=8
k=48 groups=4 top_k=2 all_groups=8 skew=0.25
k=96 groups=1 top_k=2 all_groups=8
k=96 groups=1 top_k=2 all_groups=8 skew=0.25"
    expect_not_in err "a routing"
    expect_equal "$(experts --experts separate)" ""
    expect_refusal "skew" gfxtune problems config.json --skew -1
    echo 'problems: [{model: config.json, tokens: 5, ep: 2, skew: [1, 1.5]}]' >sweep.yaml
    expect_status 0 gfxtune problems sweep.yaml
    expect_in out "all_groups=8 skew=1 a_rows" "all_groups=8 skew=1.5 a_rows"
}

test_each_architecture_has_its_own_gate() {
    expect_equal "$(gate_of gpt_oss 'hidden_act: "silu"')" "$SWIGLU gate_layout=interleaved epilogue=acc+bias"
    expect_equal "$(gate_of minimax_m3 'swiglu_limit: 7')" "$SWIGLU"
    expect_equal "$(gate_of llama4_text)" "gate=silu(g)*u weight=before_gate"
    expect_not_in out weight=last
    expect_equal "$(gate_of gemma4_text 'enable_moe_block: true')" "gate=gelu_tanh(g)*u"
    expect_equal "$(gate_of deepseek_v4 'swiglu_limit: 2.5')" "gate=silu(min(g,2.5))*min(max(u,-2.5),2.5)"
    expect_equal "$(gate_of step3p5 'first_k_dense_replace: 0, swiglu_limits: [0, 0, 0, 7]')" "gate=silu(g)*u
gate=min(silu(g),7)*min(max(u,-7),7)"
    expect_equal "$(gate_of qwen3_moe 'hidden_act: "novel"')" ""
    expect_in err "left out: the experts' activation"
}

test_experts_are_quantized_as_the_checkpoint_says() {
    local scales="d0_dtype=f32 d0_shape=scalar d1_dtype=f32 d1_shape=group"
    small_config nemotron_h "$SIZES, hybrid_override_pattern: \"E\", moe_intermediate_size: 64,
        quantization_config: {quant_method: \"fp8\"}"
    expect_equal "$(experts --skew 0 | head -n 1)" \
        "n=64 k=256 groups=8 top_k=2 a_rows=token epilogue=relu(acc*d0*d1)*relu(acc*d0*d1) dtype=f8 $scales 1"
    small_config gpt_oss "$SIZES, intermediate_size: 64,
        quantization_config: {quant_method: \"mxfp4\", modules_to_not_convert: [\"model.layers.*.self_attn\"]}"
    expect_equal "$(experts --skew 0 | tail -n 1)" "n=256 k=64 groups=8 top_k=2 out_rows=pair weight=last \
epilogue=acc+bias dtype=bf16 b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0 b_packing=gfxtune 4"
}

# Each token visits two experts, so these have 2 * 3 * 64 of each layer's 4 * 256 + 8 + 384 columns.
test_the_share_of_flops_counts_each_visit_of_an_expert() {
    small_config mixtral "$SIZES, intermediate_size: 64, architectures: [\"MixtralModel\"],
        quantization_config: {quant_method: \"gptq\", bits: 4, dynamic: {\"+:.*experts\": {bits: 3}}}"
    expect_equal "$(experts)" ""
    expect_in err "the problems cover 72.8% of the FLOPs"
}

test_training_groups_all_but_the_gradient_of_the_weights() {
    small_config mixtral "$SIZES, intermediate_size: 96"
    expect_equal "$(layers config.json --tokens 20 --training --skew 0 | grep expert-down)" \
        "expert-down 20 256 96 groups=8 top_k=2 4
expert-down.grad-input 20 96 256 groups=8 top_k=2 layout=rrr 4
expert-down.grad-weight 256 96 5 layout=crr 32"
}

test_aiters_table_gives_two_products_for_each_row() {
    local group="groups=6 top_k=2 skew=0.5" mxfp4="b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0 b_packing=gfxtune"
    local by_token="epilogue=acc*d0*d1 dtype=f8 out=f16 d0_dtype=f32 d0_shape=m d1_dtype=f32"
    local whole="dtype=i8 out=bf16 d0_dtype=f32 d0_shape=scalar d1_dtype=f32 d1_shape=group"
    expect_problems "$SAMPLES/fused_moe.csv" <<TEXT
grouped_gemm m=12 n=80 k=96 $group a_rows=token gate=silu(g)*u dtype=bf16 1
grouped_gemm m=12 n=96 k=40 $group out_rows=pair weight=last dtype=bf16 1
grouped_gemm m=12 n=256 k=256 $group a_rows=token gate=gelu(g)*u weight=before_gate $by_token 1
grouped_gemm m=12 n=256 k=128 $group out_rows=pair $by_token 1
grouped_gemm m=12 n=256 k=256 $group a_rows=token $SWIGLU dtype=bf16 $mxfp4 1
grouped_gemm m=12 n=256 k=128 $group out_rows=pair weight=last dtype=bf16 $mxfp4 1
grouped_gemm m=12 n=128 k=256 $group a_rows=token epilogue=gelu(acc*d0*d1) $whole 1
grouped_gemm m=12 n=256 k=128 $group out_rows=pair weight=last epilogue=acc*d0*d1 $whole 1
TEXT
    head -n 2 "$SAMPLES/fused_moe.csv" >one.csv
    expect_status 0 gfxtune problems one.csv --skew 1 --set all_groups=12
    expect_equal "$(grep -c 'all_groups=12 skew=1 ' out)" 2
    expect_refusal "not tunable: the activation Novel" gfxtune problems <(sed s/Silu/Novel/ one.csv)
    expect_refusal "not tunable: a row with a wildcard" gfxtune problems <(sed s/,6,2,/,6,-1,/ one.csv)
    expect_refusal "doweight_stage1 is missing" gfxtune problems <(sed 's/,0$//' one.csv)
    # Only the second product's k is odd, and the first must not be left alone.
    expect_refusal "k: must be even" gfxtune problems <(sed -n '1p; 4s/,128,/,127,/p' "$SAMPLES/fused_moe.csv")
}

test_aiters_missed_layer_is_the_models_own() {
    local line form
    line=$(tail -n 1 "$SAMPLES/missed_shapes.log")
    small_config qwen3_moe "$SIZES, num_hidden_layers: 1, moe_intermediate_size: 128"
    expect_status 0 gfxtune problems config.json --tokens 16 --quantization fp8-block
    listed | grep ^grouped >expected
    for form in "$line" "${line/\'gfx950\', /}" "${line/<ActivationType.Silu: 0>/\'ActivationType.Silu\'}"; do
        expect_problems <(echo "$form") <expected
    done
    expect_refusal "was the line cut short?" gfxtune problems - <<<"${line%, False)}"
}

test_hipblaslts_grouped_calls() {
    expect_problems "$SAMPLES/grouped.log" <<'TEXT'
grouped_gemm m=24 n=40 k=56 groups=2 skew=0.5 epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=group 1
grouped_gemm m=24 n=40 k=56 groups=3 layout=rrr epilogue=acc+bias dtype=f16 1
TEXT
    local call="hipblaslt-bench --grouped_gemm --transA T" line
    expect_line_gives "$call $(printf -- '-m 8 -n 2 -k 4 --lda 4 %.0s' {1..300})" \
        "grouped_gemm m=600 n=8 k=4 groups=300 dtype=f16"
    expect_line_declined "$call -m 8 -n 2 -m 16 -n 2" "grouped GEMM whose groups differ in more than n"
    expect_line_declined "$call -m 8 --sizem 8 -n 2" "grouped GEMM without the n of each group"
    expect_line_declined "$call -n 2 -n 2 --beta 1" "grouped GEMM with beta"
    line=$(head -n 1 "$SAMPLES/grouped.log")
    expect_refusal "was the line cut short?" gfxtune problems - <<<"${line%% --alpha*}"
}
