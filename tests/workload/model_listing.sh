# shellcheck shell=bash
# What the tests of models share.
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

# small_config MODEL_TYPE [JSON_MEMBERS]: a config.json of four layers, 64 wide, with four heads.
small_config() {
    jq -n --arg type "$1" "{model_type: \$type, dtype: \"bfloat16\", hidden_size: 64, num_hidden_layers: 4,
        num_attention_heads: 4, vocab_size: 500} + {${2:-}}" >config.json
}
