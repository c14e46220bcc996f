name: deepseek-v3
description: DeepSeek-V3 and R1 on one of eight GPUs, with their f8 weights widened to bf16.

problems:
  - model:
      model_type: deepseek_v3
      num_hidden_layers: 61
      hidden_size: 7168
      num_attention_heads: 128
      q_lora_rank: 1536
      kv_lora_rank: 512
      qk_nope_head_dim: 128
      qk_rope_head_dim: 64
      v_head_dim: 128
      first_k_dense_replace: 3
      intermediate_size: 18432
      n_routed_experts: 256
      n_shared_experts: 1
      num_experts_per_tok: 8
      moe_intermediate_size: 2048
      vocab_size: 129280
    dtype: bf16
    tokens: [1, 16, 128, 2048]
    tp: 8
    skew: 0.5
