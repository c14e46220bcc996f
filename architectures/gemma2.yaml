extends: gemma
keys:
  hidden_size: 2304
  intermediate_size: 9216
  num_hidden_layers: 26
  num_attention_heads: 8
  num_key_value_heads: 4
