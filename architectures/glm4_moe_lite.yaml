extends: deepseek_v3
keys:
  hidden_size: 2048
  intermediate_size: 10240
  num_hidden_layers: 47
  num_attention_heads: 20
  vocab_size: 154880
  q_lora_rank: 768
  qk_nope_head_dim: 192
  v_head_dim: 256
  num_experts: 64
  num_experts_per_tok: 4
  moe_intermediate_size: 1536
  first_k_dense_replace: 1
