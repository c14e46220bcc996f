extends: [parts/gated_delta, parts/qwen_shared_expert]
keys:
  hidden_size: 2048
  num_hidden_layers: 40
  num_key_value_heads: 2
  vocab_size: 248320
  num_experts: 256
  num_experts_per_tok: 8
  moe_intermediate_size: 512
