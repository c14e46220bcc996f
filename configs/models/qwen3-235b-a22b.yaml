name: qwen3-235b-a22b
description: Qwen3 235B-A22B on one of eight GPUs.

problems:
  - model:
      model_type: qwen3_moe
      num_hidden_layers: 94
      hidden_size: 4096
      num_attention_heads: 64
      num_key_value_heads: 4
      head_dim: 128
      num_experts: 128
      num_experts_per_tok: 8
      moe_intermediate_size: 1536
      vocab_size: 151936
    dtype: bf16
    tokens: [1, 16, 128, 2048]
    tp: 8
    skew: 0.5
