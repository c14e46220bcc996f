name: qwen3-32b
description: Qwen3 32B on one GPU.

problems:
  - model:
      model_type: qwen3
      num_hidden_layers: 64
      hidden_size: 5120
      num_attention_heads: 64
      num_key_value_heads: 8
      head_dim: 128
      intermediate_size: 25600
      vocab_size: 151936
    dtype: bf16
    tokens: [1, 16, 128, 2048]
