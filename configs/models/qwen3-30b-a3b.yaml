name: qwen3-30b-a3b
description: Qwen3 30B-A3B on one GPU.

problems:
  - model:
      model_type: qwen3_moe
      num_hidden_layers: 48
      hidden_size: 2048
      num_attention_heads: 32
      num_key_value_heads: 4
      head_dim: 128
      num_experts: 128
      num_experts_per_tok: 8
      moe_intermediate_size: 768
      vocab_size: 151936
    dtype: bf16
    tokens: [1, 16, 128, 2048]
    skew: 0.5
