extends: [parts/attention, parts/experts]
keys:
  hidden_size: 2880
  intermediate_size: 2880
  num_hidden_layers: 36
  num_attention_heads: 64
  num_key_value_heads: 8
  head_dim: 64
  vocab_size: 201088
  num_experts: 128
  num_experts_per_tok: 4
  attention_bias: true
values:
  moe_intermediate_size: intermediate_size
  expert_bias: true
  activation: 5 # though its hidden_act says silu
layers:
  router: {modules: <moe>.router}
  expert-gate-up:
    modules: <routed>.gate_up_proj
    grouped: a_rows=token <gate> gate_layout=interleaved
  expert-down: {modules: <routed>.down_proj}
harmless: experts_per_token
