extends: [parts/latent_attention, parts/deepseek_experts]
keys:
  vocab_size: 102400
  num_experts: 64
  num_experts_per_tok: 6
  moe_intermediate_size: 1407
  n_shared_experts: 2
  first_k_dense_replace: 0
