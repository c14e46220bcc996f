extends: [qwen2, parts/qwen_shared_expert]
keys:
  hidden_size: 2048
  intermediate_size: 5632
  num_hidden_layers: 24
  num_attention_heads: 16
  num_key_value_heads: 16
  num_experts: 60
  num_experts_per_tok: 4
  moe_intermediate_size: 1408
  shared_expert_intermediate_size: 5632
