extends: qwen3_moe
keys:
  intermediate_size: 5632
  num_attention_heads: 16
  num_key_value_heads: 16
  num_experts: 60
  num_experts_per_tok: 4
  moe_intermediate_size: 1408
