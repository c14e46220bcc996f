name: llama-4-scout
description: The language model of Llama 4 Scout on one of eight GPUs.

problems:
  - model:
      model_type: llama4_text
      num_hidden_layers: 48
      hidden_size: 5120
      num_attention_heads: 40
      num_key_value_heads: 8
      head_dim: 128
      num_local_experts: 16
      num_experts_per_tok: 1
      intermediate_size: 8192
      vocab_size: 202048
    dtype: bf16
    tokens: [1, 16, 128, 2048]
    tp: 8
    skew: 0.5
