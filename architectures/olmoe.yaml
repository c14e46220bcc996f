extends: [olmo, parts/experts]
keys:
  hidden_size: 2048
  intermediate_size: 2048
  num_hidden_layers: 16
  num_attention_heads: 16
  num_experts: 64
  num_experts_per_tok: 8
values:
  moe_intermediate_size: intermediate_size
