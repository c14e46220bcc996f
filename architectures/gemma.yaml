extends: llama
keys:
  hidden_size: 3072
  intermediate_size: 24576
  num_hidden_layers: 28
  num_attention_heads: 16
  num_key_value_heads: 16
  head_dim: 256
  vocab_size: 256000
