name: llama-3.1-70b
description: Llama 3.1 70B on one of eight GPUs.

problems:
  - model:
      model_type: llama
      num_hidden_layers: 80
      hidden_size: 8192
      num_attention_heads: 64
      num_key_value_heads: 8
      intermediate_size: 28672
      vocab_size: 128256
    dtype: bf16
    tokens: [1, 16, 128, 2048]
    tp: 8
