# shellcheck shell=bash
# shellcheck source=tests/workload/model_listing.sh
source "$ROOT/tests/workload/model_listing.sh"

test_every_architecture_loads_with_its_defaults() {
    local file name blocks
    blocks=$(jq -nc '[range(32) | {ffn: {ffn_mult: 1}}]')
    for file in "$ROOT"/architectures/*.yaml; do
        name=${file##*/}
        echo "{\"model_type\": \"${name%.yaml}\", \"block_configs\": $blocks}" >"${name%.yaml}.json"
    done
    expect_status 0 gfxtune problems ./*.json --tokens 4 --attention
    expect_equal "$(grep -c 'tunable, 0 not tunable' err)" "$(find . -name '*.json' | wc -l)"
}

test_an_eagle_draft_is_not_the_llama_that_it_claims_to_be() {
    local draft='num_hidden_layers: 1, num_key_value_heads: 2, intermediate_size: 160' form
    for form in 'architectures: ["LlamaForCausalLMEagle3"]' 'architectures: ["LlamaForCausalLM"]'; do
        small_config llama "$draft, draft_vocab_size: 200, $form"
        expect_layers config.json --tokens 8 <<'TEXT'
qkv 8 128 128
attention-output 8 64 64
gate-up 8 320 64
down 8 64 160
fc 8 64 192
vocabulary 8 200 64
TEXT
    done
    jq '{architectures: ["Eagle3Speculator"], draft_vocab_size, target_hidden_size: 80,
         transformer_layer_config: del(.draft_vocab_size)}' config.json >nested.json
    expect_equal "$(layers nested.json --tokens 8 | tail -n 2 | xargs)" "fc 8 64 240 vocabulary 8 200 64"
    small_config llama "$draft, architectures: [\"EagleLlamaForCausalLM\"]"
    expect_equal "$(layers config.json --tokens 8 | grep -E '^(qkv|fc)' | xargs)" "qkv 8 128 64 fc 8 64 128"
    small_config deepseek_v3 'architectures: ["Eagle3DeepseekV2ForCausalLM"]'
    expect_refusal "unknown architecture 'deepseek_v3_eagle3'" gfxtune problems config.json
}

test_minimax_has_the_layers_of_a_mixtral() {
    local sizes='head_dim: 32, intermediate_size: 48, num_key_value_heads: 2, num_local_experts: 8, num_experts_per_tok: 2'
    small_config mixtral "$sizes"
    layers config.json --tokens 8 >mixtral
    expect_in mixtral "qkv 8 256 64 4" "router 8 8 64 4"
    small_config minimax_m2 "$sizes, architectures: [\"MiniMaxM2ForCausalLM\"]"
    expect_layers config.json --tokens 8 <mixtral
}

test_linear_attention_takes_the_place_of_qkv_in_most_layers() {
    small_config qwen3_5_text 'head_dim: 8, num_key_value_heads: 2, intermediate_size: 96, linear_num_key_heads: 2,
        linear_num_value_heads: 6, linear_key_head_dim: 10, linear_value_head_dim: 12'
    expect_layers config.json --tokens 3 --tp 2 <<'TEXT'
qkv 3 48 64
attention-output 3 64 16
linear-qkvz 3 92 64 3
linear-ba 3 6 64 3
linear-output 3 64 36 3
gate-up 3 96 64 4
down 3 64 48 4
vocabulary 3 256 64
TEXT
}

test_layers_may_be_given_by_a_pattern_a_list_or_one_by_one() {
    local sizes='head_dim: 8, num_key_value_heads: 2, intermediate_size: 96, mamba_num_heads: 4, mamba_head_dim: 6,
        n_groups: 1, ssm_state_size: 5' form
    for form in 'hybrid_override_pattern: "M-M*M"' 'layers_block_type: ["mamba", "mlp", "mamba", "attention", "mamba"]'; do
        small_config nemotron_h "$sizes, $form"
        expect_equal "$(layers config.json --tokens 1 --tp 2 | grep -E '^(qkv|up|mamba)' | xargs)" \
            "qkv 1 32 64 up 1 48 64 mamba-input 1 36 64 3 mamba-output 1 64 12 3"
    done
    for form in 'global_head_dim: 16' 'per_layer_config: {"03": {head_dim: 16}}'; do
        small_config gemma4_text "head_dim: 8, num_key_value_heads: 2, $form"
        expect_equal "$(layers config.json --tokens 1 | grep ^qkv | xargs)" "qkv 1 64 64 3 qkv 1 128 64"
    done
    small_config nemotron-nas 'num_hidden_layers: 2, block_configs: [
        {attention: {no_op: true, n_heads_in_group: null}, ffn: {ffn_mult: 6.5}},
        {attention: {n_heads_in_group: 4}, ffn: {ffn_mult: 0.5}}]'
    expect_equal "$(layers config.json --tokens 1 | grep -E '^(qkv|down)' | xargs)" \
        "qkv 1 96 64 down 1 64 512 down 1 64 256"
}

test_a_user_describes_an_architecture_or_amends_ours() {
    mkdir own
    cat >own/novel.yaml <<'YAML'
extends: llama
keys:
  adapter_rank: 4
layers:
  adapter: {when: layer % 2 == 1, n: adapter_rank, k: hidden_size, bias: true}
YAML
    small_config novel 'intermediate_size: 96, adapter_rank: 12, architectures: ["NovelForCausalLM"]'
    expect_refusal "describe it in a folder given with --architectures" gfxtune problems config.json
    expect_equal "$(layers config.json --tokens 1 --architectures own | tail -n 2 | xargs)" \
        "adapter 1 12 64 epilogue=acc+bias 2 vocabulary 1 500 64"
    echo '{extends: llama, layers: {vocabulary: {when: false}}}' >own/llama.yaml
    expect_equal "$(layers config.json --tokens 1 --architectures own | tail -n 1)" "adapter 1 12 64 epilogue=acc+bias 2"
    expect_refusal "cannot list absent" gfxtune problems config.json --architectures absent
}

test_a_mistake_in_a_description_is_named_with_its_place() {
    local mistake message
    mkdir own
    small_config novel
    while IFS='|' read -r mistake message; do
        printf 'extends: llama\n%s\n' "$mistake" >own/novel.yaml
        expect_refusal "$message" gfxtune problems config.json --architectures own
    done <<'TEXT'
layers: {a: {n: hiden_size, k: 1}}|novel.yaml:2:17: unknown name 'hiden_size'
layers: {a: {n: 1}}|novel.yaml:2:10: 'k' is missing
layers: {a: {n: 1, k: 1, kind: experts}}|'experts' is missing
layers: {a: {n: 1, k: 1, bais: true}}|unknown key 'bais'
layers: {a: {n: 1 / layer, k: 1}}|novel.yaml:2:17: division by zero
layers: {a: {n: 1, k: 1, fields: dtype=<nothing>}}|is no key, value or text
values: {heads: {value: qkv_width}}|this depends on itself
values: {tokens: 1}|'tokens' is built in
keys: {a: {default: 1, words: [b]}}|words must be a mapping
refuse: {too shallow for us: num_hidden_layers < 5}|config.json: too shallow for us
TEXT
    echo 'extends: lama' >own/novel.yaml
    expect_refusal "there is no lama.yaml to extend" gfxtune problems config.json --architectures own
}
