# shellcheck shell=bash
# shellcheck source=tests/workload/model_listing.sh
source "$ROOT/tests/workload/model_listing.sh"

test_a_grouped_query_decoder() {
    expect_layers "$SAMPLES/config.json" --tokens 20 --attention --context 50 <<'TEXT'
qkv 20 480 320 3
attention-scores 20 50 40 batch=8 3
attention-values 20 40 50 layout=rrr batch=8 3
attention-output 20 320 320 3
gate-up 20 768 320 3
down 20 320 384 3
vocabulary 20 1000 320
TEXT
    config_with '.head_dim = 64 | .model_type = "qwen2" | .architectures = ["Qwen2ForCausalLM"]'
    expect_equal "$(layers edited.json --tokens 1 | head -n 2)" "qkv 1 768 320 epilogue=acc+bias 3
attention-output 1 320 512 3"
}

test_tensor_parallelism_splits_heads_and_copies_too_few() {
    expect_layers "$SAMPLES/config.json" --tokens 1 --tp 2,8 <<'TEXT'
qkv 1 240 320 3
attention-output 1 320 160 3
gate-up 1 384 320 3
down 1 320 192 3
vocabulary 1 512 320
qkv 1 120 320 3
attention-output 1 320 40 3
gate-up 1 96 320 3
down 1 320 48 3
vocabulary 1 128 320
TEXT
    expect_refusal "they mark no thousands" gfxtune problems "$SAMPLES/config.json" --tokens 2,048
    expect_refusal "tp 3 does not divide the number of attention heads, 8" gfxtune problems "$SAMPLES/config.json" --tp 3
}

test_a_models_folder_names_its_workload_and_layers_name_their_problems() {
    mkdir tiny-1.5
    cp "$SAMPLES/config.json" tiny-1.5
    expect_status 0 gfxtune problems tiny-1.5 --tokens 1 --format yaml
    expect_equal "$(head -n 1 out)" 'name: "tiny-1.5"'
    expect_equal "$(gfxtune problems tiny-1.5 --tokens 1 --format json | jq -r '.[].name' | xargs)" \
        "qkv attention-output gate-up down vocabulary"
}

test_training_adds_both_gradients() {
    expect_equal "$(layers "$SAMPLES/config.json" --tokens 20 --training | grep ^down)" "down 20 320 384 3
down.grad-input 20 384 320 layout=rrr 3
down.grad-weight 320 384 20 layout=crr 3"
}

test_latent_attention_and_experts_in_a_nested_config() {
    expect_layers "$SAMPLES/experts.json" --tokens 20 --tp 2 --experts separate <<'TEXT'
qkv-down 20 44 64 5
q-up 20 24 24 5
kv-up 20 36 16 5
attention-output 20 64 20 5
gate-up 20 200 64 2
down 20 64 100 2
router 20 16 64 3
expert-gate-up 4 36 64 48
expert-down 4 64 18 48
shared-gate-up 20 72 64 3
shared-down 20 64 36 3
vocabulary 20 256 64
TEXT
    expect_in err "left out: all but the language model"
    expect_equal "$(layers "$SAMPLES/experts.json" --tokens 1 --experts separate | grep expert-down)" "expert-down 1 64 36 9"
}

test_bert_and_vit_even_without_a_model_type() {
    local encoder='"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 80'
    echo "{$encoder, \"vocab_size\": 99, \"type_vocab_size\": 2}" >bert.json
    expect_layers bert.json --tokens 5 <<'TEXT'
qkv 5 192 64 epilogue=acc+bias 2
attention-output 5 64 64 epilogue=acc+bias 2
up 5 80 64 epilogue=acc+bias 2
down 5 64 80 epilogue=acc+bias 2
head 5 64 64 epilogue=acc+bias
vocabulary 5 99 64 epilogue=acc+bias
TEXT
    expect_in err "assumed: model_type bert" "assumed: f32"
    echo "{$encoder, \"image_size\": 32, \"patch_size\": 8, \"num_labels\": 10}" >vit.json
    expect_equal "$(layers vit.json --batch 3 --attention | grep -E '^(patches|qkv|attention-scores|class)')" \
        "patches 3 c=3 64 size=32x32 filter=8x8 stride=8x8 layout=nchw epilogue=acc+bias
qkv 51 192 64 epilogue=acc+bias 2
attention-scores 17 17 16 batch=12 2
classifier 3 10 64 epilogue=acc+bias"
    echo "{$encoder, \"vocab_size\": 99, \"type_vocab_size\": 2, \"embedding_size\": 16}" >albert.json
    expect_refusal "it names no architecture" gfxtune problems albert.json
}

test_t5_has_an_encoder_and_cross_attention() {
    echo '{"model_type": "t5", "d_model": 64, "d_kv": 10, "d_ff": 100, "num_heads": 4, "num_layers": 3,
           "num_decoder_layers": 2, "feed_forward_proj": "gated-gelu", "vocab_size": 99}' >t5.json
    expect_layers t5.json --tokens 1 --context 30 <<'TEXT'
encoder-qkv 30 120 64 3
encoder-attention-output 30 64 40 3
encoder-gate-up 30 200 64 3
encoder-down 30 64 100 3
decoder-qkv 1 120 64 2
decoder-attention-output 1 64 40 2
decoder-gate-up 1 200 64 2
decoder-down 1 64 100 2
cross-q 1 40 64 2
cross-kv 30 80 64 2
cross-attention-output 1 64 40 2
vocabulary 1 99 64
TEXT
}

test_an_unknown_architecture_is_refused_by_name() {
    config_with '.model_type = "mamba" | .architectures = ["MambaForCausalLM"]'
    expect_refusal "unknown architecture 'mamba' (MambaForCausalLM)" gfxtune problems edited.json
    expect_equal "$(layers edited.json --set model_type=llama --tokens 1 | head -n 1)" "qkv 1 480 320 3"
    config_with '.architectures = ["NovelForCausalLM"]'
    expect_refusal "unknown architecture 'NovelForCausalLM'" gfxtune problems edited.json
}

test_a_bad_config_names_the_key_or_the_place() {
    config_with '.intermediate_size = true'
    expect_refusal "edited.json: 'intermediate_size' must be a whole number" gfxtune problems edited.json
    config_with '.attention_bias = "perhaps"'
    expect_refusal "'attention_bias' must be true or false" gfxtune problems edited.json
    config_with '.num_attention_heads = 0'
    expect_refusal "'num_attention_heads' must be a whole number from 1" gfxtune problems edited.json
    expect_refusal "stdin:5:" gfxtune problems - < <(head -n 4 "$SAMPLES/config.json")
}

test_the_shipped_models_load() {
    local sweep
    for sweep in "$ROOT"/configs/models/*.yaml; do
        expect_status 0 gfxtune problems "$sweep"
        [[ ! -s err ]] || fail "$sweep leaves something open: $(cat err)"
    done
    gfxtune problems "$ROOT/configs/llm-layers.yaml" >out
    listed | grep ' m=64 ' >by_hand
    expect_status 0 gfxtune problems "$ROOT/configs/models/llama-3.1-8b.yaml" --tokens 64
    listed | head -n 4 | diff by_hand -
}

test_only_the_sampled_tokens_reach_the_vocabulary() {
    expect_equal "$(layers "$SAMPLES/config.json" --tokens 2,100 --sampled 8 | grep -E '^(down|voc)')" \
        "down 2 320 384 3
vocabulary 2 1000 320
down 100 320 384 3
vocabulary 8 1000 320"
}

test_a_missing_key_takes_the_default_of_transformers_and_a_null_may_differ() {
    small_config mistral 'num_attention_heads: 16'
    expect_equal "$(layers config.json --tokens 1 | grep -E '^(qkv|down)')" "qkv 1 128 64 4
down 1 64 14336 4"
    expect_in err "assumed: intermediate_size 14336, its default" "assumed: num_key_value_heads 8"
    small_config mistral 'num_attention_heads: 16, num_key_value_heads: null'
    expect_equal "$(layers config.json --tokens 1 | head -n 1)" "qkv 1 192 64 4"
}

test_whatever_pythons_json_writes_is_read() {
    local extras='"limits": [NaN, Infinity, -Infinity, 1e-05], "a": "\\ud83d \\u0000 \\" NaN \\\\",'
    sed "1s/{/{$extras/" "$SAMPLES/config.json" >python.json
    expect_equal "$(layers python.json --tokens 1 | head -n 1)" "qkv 1 480 320 3"
    sed -E 's/("hidden_size"): *320/\1: NaN/' "$SAMPLES/config.json" >python.json
    expect_refusal "'hidden_size' must be a whole number" gfxtune problems python.json
}

test_a_near_relative_is_told_by_the_sizes_that_no_layer_used() {
    small_config qwen3_5_moe_text 'linear_key_head_dim: 8, shared_expert_intermediate_size: 32'
    expect_status 0 gfxtune problems config.json --set model_type=qwen3_moe
    expect_in err "ignored: linear_key_head_dim, a size that no layer used" \
        "ignored: shared_expert_intermediate_size, a size"
    expect_status 0 gfxtune problems config.json
    if grep ignored err; then fail "its own architecture uses them"; fi
    small_config qwen3_5 'layer_types: ["full_attention", "novel_attention", "full_attention", "full_attention"]'
    expect_refusal "'layer_types' has 'novel_attention' at layer 1" gfxtune problems config.json
    small_config qwen3_5 'layer_types: ["full_attention"]'
    expect_refusal "'layer_types' has no item for layer 1" gfxtune problems config.json
}

test_expert_parallelism_takes_the_place_of_tensor_parallelism() {
    small_config mixtral 'intermediate_size: 256, num_key_value_heads: 4, num_local_experts: 8'
    expect_equal "$(layers config.json --tokens 5 --tp 4 --ep 1,2,8 --experts separate | grep expert-down)" \
        "expert-down 2 64 64 32
expert-down 2 64 128 16
expert-down 2 64 256 4"
    expect_refusal "ep 3 does not divide the number of experts, 8" gfxtune problems config.json --ep 3
    expect_refusal "one of tp and ep must be a multiple" gfxtune problems config.json --tp 4 --ep 6
}
