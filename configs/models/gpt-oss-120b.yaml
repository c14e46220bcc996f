name: gpt-oss-120b
description: gpt-oss 120B on one of two GPUs, with its 4-bit experts widened to bf16.

problems:
  - model:
      model_type: gpt_oss
      num_hidden_layers: 36
      hidden_size: 2880
      num_attention_heads: 64
      num_key_value_heads: 8
      head_dim: 64
      num_local_experts: 128
      num_experts_per_tok: 4
      intermediate_size: 2880
      vocab_size: 201088
    dtype: bf16
    tokens: [1, 16, 128, 2048]
    tp: 2
    skew: 0.5
