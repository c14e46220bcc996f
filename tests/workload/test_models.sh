# shellcheck shell=bash
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

# Prints "NAME M N K COUNT", with other fields as in a problem, for each layer of a model.
layers() {
    gfxtune problems --format yaml "$@" 2>err |
        sed -nE 's/[{}",]//g; s/ dtype: \w+//; s/ (m|n|k|count):/ /g; s/: /=/g; s/.* name=//p' | tr -s ' '
}

# expect_layers ARGUMENT... <<<LAYERS
expect_layers() {
    diff - <(layers "$@") || fail "other layers: $(cat err)"
}

# config_with JQ_FILTER: an edited copy of the small Llama's config in edited.json.
config_with() {
    jq "$1" "$SAMPLES/config.json" >edited.json
}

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
    expect_layers "$SAMPLES/experts.json" --tokens 20 --tp 2 <<'TEXT'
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
    expect_equal "$(layers "$SAMPLES/experts.json" --tokens 1 | grep expert-down)" "expert-down 1 64 36 9"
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
    config_with 'del(.intermediate_size)'
    expect_refusal "edited.json: 'intermediate_size' is missing" gfxtune problems edited.json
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

test_onnx_convolutions_and_pooling() {
    make_onnx <"$SAMPLES/convnet.graph" >model.onnx
    expect_problems model.onnx --batch 2 <<'TEXT'
conv n=2 c=3 k=8 size=32x30 filter=3x3 stride=2x2 pad=1x0 pad_end=1x2 layout=nchw epilogue=acc+bias 1
pool n=2 c=8 size=16x15 window=3x3 stride=2x2 layout=nchw ceil_mode=true 1
conv n=2 c=8 k=8 size=8x7 filter=2x2 pad=1x1 pad_end=0x0 groups=4 layout=nchw 1
conv n=2 c=4 k=16 size=16x13 filter=3x3 stride=2x2 pad=1x1 direction=bwd_data layout=nchw 1
pool n=2 c=4 size=16x13 window=2x2 pad=1x1 pad_end=0x0 layout=nchw mode=avg count_pad=true 1
pool n=2 c=4 size=16x13 window=16x13 layout=nchw mode=avg 1
gemm m=2 n=10 k=4 epilogue=acc+bias 1
TEXT
    echo 'problems: [{model: model.onnx, batch: [1, 64], dtype: bf16, layout: nhwc}]' >sweep.yaml
    expect_status 0 gfxtune problems sweep.yaml
    expect_in out "pool n=64 c=4 size=16x13 window=16x13 mode=avg dtype=bf16" "gemm m=1 n=10 k=4 epilogue=acc+bias dtype=bf16"
}

test_onnx_shapes_that_the_graph_computes() {
    make_onnx <"$SAMPLES/attention.graph" >model.onnx
    expect_refusal "give its size, as in --axis 'length=128'" gfxtune problems model.onnx
    expect_problems model.onnx --batch 2 --axis length=6 <<'TEXT'
gemm m=12 n=96 k=32 layout=rrr dtype=f16 1
gemm m=6 n=6 k=8 layout=rrr batch=8 dtype=f16 1
TEXT
    expect_in err "a shape that is not known after Mystery" "not tunable: the operator Einsum"
    echo "declare odd 10 N 4 length length" | cat "$SAMPLES/attention.graph" - | make_onnx >declared.onnx
    echo 'problems: [{model: declared.onnx, axes: {length: 5}}]' >sweep.yaml
    expect_status 0 gfxtune problems sweep.yaml
    expect_in out "gemm m=5 n=8 k=5 layout=rrr batch=4 dtype=f16"
    expect_in err "assumed: a batch of 1"
}

test_onnx_products_and_resized_images() {
    make_onnx >model.onnx <<'TEXT'
input x 1 1 2 4 6
reals scales 1 1 2 1.5
node Resize x,,scales large
integers pads 0 0 1 0 0 0 0 3
node Pad large,pads padded
node ReduceMean padded rows axes=1 keepdims=0
weight stack 1 5 12 7
node MatMul rows,stack products
node ReduceSum products a axes=0 keepdims=0
weight b 1 9 3
weight c 1 7 3
node Gemm a,b,c result transA=1 alpha=0.1 beta=2
TEXT
    expect_problems model.onnx --batch 1 <<'TEXT'
gemm m=9 n=7 k=12 layout=rrr batch=5 stride_a=0 1
gemm m=7 n=3 k=9 layout=crr alpha=0.1 beta=2 1
TEXT
    expect_refusal "the batch cannot be 8: the model fixes it at 1" gfxtune problems model.onnx --batch 8
}

test_a_damaged_or_endless_onnx_model_is_refused() {
    make_onnx <"$SAMPLES/convnet.graph" >model.onnx
    expect_refusal "the ONNX model is cut short" gfxtune problems <(head -c 200 model.onnx)
    printf 'node MatMul a,b c\nnest %d\n' 2 | make_onnx >branch.onnx
    expect_refusal "not tunable: layers inside a branch or a loop" gfxtune problems branch.onnx
    printf 'node MatMul a,b c\nnest %d\n' 300 | make_onnx >deep.onnx
    expect_refusal "nested too deep" gfxtune problems deep.onnx
}
