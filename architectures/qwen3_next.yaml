extends: [parts/gated_delta, parts/qwen_shared_expert]
keys:
  hidden_size: 2048
  intermediate_size: 5632
  num_hidden_layers: 48
  num_key_value_heads: 2
  vocab_size: 151936
  num_experts: 512
  num_experts_per_tok: 10
  moe_intermediate_size: 512
layers:
  linear-qkvz: {modules: <block>.linear_attn.in_proj_qkvz}
  linear-ba: {modules: <block>.linear_attn.in_proj_ba}
