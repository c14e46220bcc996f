extends: [parts/gated_delta, parts/mlp]
keys:
  intermediate_size: 12288
  num_key_value_heads: 4
  vocab_size: 248320
harmless: mlp_only_layers
