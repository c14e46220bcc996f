extends: [parts/attention, parts/experts]
keys:
  hidden_size: 2048
  intermediate_size: 6144
  num_hidden_layers: 24
  num_key_value_heads: 4
  vocab_size: 151936
  num_experts: 128
  num_experts_per_tok: 8
  moe_intermediate_size: 768
