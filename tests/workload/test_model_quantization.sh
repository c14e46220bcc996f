# shellcheck shell=bash
# shellcheck source=tests/workload/model_listing.sh
source "$ROOT/tests/workload/model_listing.sh"

SIZES='hidden_size: 256, intermediate_size: 512, num_key_value_heads: 2'
FP8='epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=scalar d1_dtype=f32 d1_shape=scalar'
CHANNEL='epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n'
BLOCK='dtype=f8 a_block=1x128 b_block=128x128'
MXFP4='dtype=bf16 b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0 b_packing=gfxtune'
NVFP4='epilogue=acc*d0 dtype=bf16 d0_dtype=f32 d0_shape=scalar b_dtype=f4 b_block=1x16 b_scale_dtype=f8 b_packing=gfxtune'

# stored LAYER [ARGUMENT]...: prints "FIELDS COUNT" for each problem of that layer of config.json.
stored() {
    expect_status 0 gfxtune problems config.json --tokens 3 "${@:2}"
    sed -nE "s/^gemm m=\w+ n=\w+ k=\w+ (.*[^ ]) +([0-9]+)  $1\$/\1 \2/p" out
}

# expect_scheme QUANTIZATION_CONFIG FIELDS: of a Llama's down projections, whose vocabulary stays plain.
expect_scheme() {
    small_config llama "$SIZES, quantization_config: $1"
    expect_equal "$(stored down)" "$2 4"
    expect_equal "$(stored vocabulary)" "dtype=bf16 1"
    expect_in err "the problems cover 100% of the FLOPs"
}

compressed() {
    echo "{quant_method: \"compressed-tensors\", config_groups: {a: {targets: [\"Linear\"], weights: {$1},
           input_activations: ${2:-null}}}}"
}

test_each_tools_config_gives_its_scheme() {
    local int4='dtype=bf16 b_dtype=i4 b_block=1x64 b_scale_dtype=bf16' float='type: "float", num_bits: 8'
    expect_scheme '{quant_method: "fp8", weight_block_size: [128, 128]}' "$BLOCK"
    expect_scheme '{quant_method: "fp8", weight_block_size: ["128", "128"]}' "$BLOCK"
    expect_scheme '{quant_method: "fp8", activation_scheme: "static"}' "$FP8"
    expect_scheme '{quant_method: "mxfp4"}' "$MXFP4"
    expect_scheme '{quant_method: "modelopt", quant_algo: "NVFP4"}' "$NVFP4"
    expect_scheme '{quant_method: "awq", bits: 4, group_size: 64}' "$int4 zero_points=true b_packing=gfxtune"
    expect_scheme '{quant_method: "gptq", bits: 4, group_size: 64, sym: true}' "$int4 b_packing=gfxtune"
    expect_scheme '{quant_method: "gptq", bits: 8, group_size: -1}' "dtype=bf16 b_dtype=i8 b_block=1x512 b_scale_dtype=bf16"
    expect_scheme "$(compressed 'type: "int", num_bits: 4, strategy: "group", group_size: 64')" "$int4 b_packing=gfxtune"
    expect_scheme "$(compressed "$float, strategy: \"channel\"" "{$float, strategy: \"token\"}")" "$CHANNEL"
    expect_scheme "$(compressed "$float, strategy: \"block\", block_structure: [128, 128]" \
        "{$float, strategy: \"group\", group_size: 128}")" "$BLOCK"
    local mx='{dtype: "fp4", qscheme: "per_group", group_size: 32}'
    expect_scheme "{quant_method: \"quark\", global_quant_config: {weight: $mx, input_tensors: $mx}}" \
        "dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0 b_packing=gfxtune"
}

test_layers_that_are_left_out_stay_plain() {
    local left
    for left in 'modules_to_not_convert: ["model.layers.1.mlp.down_proj", "gate", "layers.10"]' \
        'ignored_layers: ["language_model.model.layers.0*"]' 'ignore: ["re:.*\\.[2]\\.mlp\\.(?:up|down)_proj$"]' \
        'dynamic: {"-:model\\.layers\\.3\\d*\\..*": {}}'; do
        small_config llama "$SIZES, quantization_config: {quant_method: \"mxfp4\", $left}"
        expect_equal "$(stored down | sort | xargs)" "dtype=bf16 1 $MXFP4 3"
    done
    small_config llama "$SIZES, quantization_config: {quant_method: \"mxfp4\", ignore: [\"gate\"]}"
    expect_equal "$(stored gate-up)" "$MXFP4 4"
}

test_the_file_beside_the_config_counts_and_may_list_layers_one_by_one() {
    small_config llama "$SIZES"
    echo '{"quantization": {"quant_algo": "FP8", "exclude_modules": ["model.layers.*.self_attn*"]}}' >hf_quant_config.json
    expect_equal "$(stored down; stored qkv)" "$FP8 4
dtype=bf16 4"
    echo '{"quantization": {"quant_algo": "MIXED_PRECISION", "quantized_layers": {
        "lm_head": {"quant_algo": "W4A16_NVFP4", "group_size": 16},
        "model.layers.0.mlp.down_proj": {"quant_algo": "FP8"}}}}' >hf_quant_config.json
    expect_equal "$(stored down; stored vocabulary)" "$FP8 1
dtype=bf16 3
$NVFP4 1"
    echo '{"quantization": {"quant_algo": null, "kv_cache_quant_algo": "FP8"}}' >hf_quant_config.json
    expect_equal "$(stored down)" "dtype=bf16 4"
    expect_in err "which names none of the layers"
    echo '[]' >hf_quant_config.json
    expect_refusal "hf_quant_config.json must hold a mapping" gfxtune problems config.json
    echo '{"quantization": ' >hf_quant_config.json
    expect_refusal "hf_quant_config.json:2:" gfxtune problems config.json
}

test_a_scheme_that_we_cannot_state_is_not_tunable() {
    local config reason
    while IFS='|' read -r config reason; do
        small_config llama "$SIZES, vocab_size: 256, quantization_config: $config"
        expect_equal "$(stored down)" ""
        # The vocabulary has 1 of 37 parts: each of four layers has 2 + 1 + 4 + 2.
        expect_in err "not tunable: $reason" "the problems cover 2.7% of the FLOPs"
    done <<'TEXT'
{quant_method: "bitsandbytes"}|weights quantized with 'bitsandbytes'
{quant_method: "fp8", weight_block_size: [128]}|blocks of scales whose size
{quant_method: "gptq", bits: 3}|quantized types other than
{quant_method: "gptq", desc_act: true}|groups of scales in the order of the activations
TEXT
    small_config llama "$SIZES, quantization_config: {quant_method: \"fp8\", ignored_layers: [\"k_proj\"]}"
    expect_equal "$(stored qkv)" ""
    expect_in err "not tunable: projections that we fuse, but that are quantized differently"
    small_config llama "$SIZES, quantization_config: {quant_method: \"fp8\", ignore: [\"re:(?!.*mlp)\"]}"
    expect_equal "$(stored qkv; stored down)" "dtype=bf16 4
$FP8 4"
    for config in '(unclosed' '(.*.*)*(.*)*[0-9]{9}'; do
        small_config llama "$SIZES, quantization_config: {quant_method: \"fp8\", ignore: [\"re:$config\"]}"
        expect_refusal "not tunable: modules chosen by a regular expression" gfxtune problems config.json
    done
}

test_options_override_the_checkpoint() {
    small_config llama "$SIZES, quantization_config: {quant_method: \"awq\"}"
    expect_equal "$(stored down --dtype f16)" "dtype=f16 4"
    expect_in err "ignored: the checkpoint's quantization (awq)"
    expect_equal "$(stored down --quantization none,fp8,fp8-channel,fp8-block,int8,mxfp4,nvfp4)" "dtype=bf16 4
$FP8 4
$CHANNEL 4
$BLOCK 4
${CHANNEL/f8/i8 out=bf16} 4
$MXFP4 4
$NVFP4 4"
    expect_equal "$(stored down --quantization int4 --dtype f16)" \
        "dtype=f16 b_dtype=i4 b_block=1x128 b_scale_dtype=f16 b_packing=gfxtune 4"
    expect_equal "$(stored down.grad-weight --quantization fp8 --training)" "layout=crr dtype=bf16 4"
    expect_refusal "'fp7' is none of: none fp8" gfxtune problems config.json --quantization fp7
    echo 'problems: [{model: config.json, tokens: 1, tp: 4, quantization: fp8-block}]' >sweep.yaml
    expect_status 0 gfxtune problems sweep.yaml
    expect_in out "gemm m=1 n=256 k=128 $BLOCK"
    expect_in err "a ragged last block of scales in attention-output"
}
