extends: llama
keys:
  intermediate_size: 22016
  num_key_value_heads: 32
  vocab_size: 151936
  qkv_bias: true
layers:
  qkv: {bias: qkv_bias}
  attention-output: {bias: false}
