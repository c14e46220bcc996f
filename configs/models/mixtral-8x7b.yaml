name: mixtral-8x7b
description: Mixtral 8x7B on one of two GPUs.

problems:
  - model:
      model_type: mixtral
      num_hidden_layers: 32
      hidden_size: 4096
      num_attention_heads: 32
      num_key_value_heads: 8
      num_local_experts: 8
      num_experts_per_tok: 2
      intermediate_size: 14336
      vocab_size: 32000
    dtype: bf16
    tokens: [1, 16, 128, 2048]
    tp: 2
    skew: 0.5
