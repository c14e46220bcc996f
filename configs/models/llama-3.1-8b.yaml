name: llama-3.1-8b
description: Llama 3.1 8B on one GPU.

problems:
  - model:
      model_type: llama
      num_hidden_layers: 32
      hidden_size: 4096
      num_attention_heads: 32
      num_key_value_heads: 8
      intermediate_size: 14336
      vocab_size: 128256
    dtype: bf16
    tokens: [1, 16, 128, 2048]
