extends: llama
keys:
  intermediate_size: 14336
  num_key_value_heads: 8
