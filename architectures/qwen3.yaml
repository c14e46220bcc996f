extends: llama
keys:
  intermediate_size: 22016
  num_key_value_heads: 32
  head_dim: 128
  vocab_size: 151936
