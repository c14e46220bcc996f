extends: [parts/attention, parts/experts]
keys:
  hidden_size: 5120
  intermediate_size: 8192
  intermediate_size_mlp: 16384
  num_hidden_layers: 48
  num_attention_heads: 40
  num_key_value_heads: 8
  head_dim: 128
  vocab_size: 202048
  num_experts: 16
  num_experts_per_tok: 1
values:
  whole_mlp_width: intermediate_size_mlp
  moe_intermediate_size: intermediate_size
  whole_shared_width: intermediate_size
texts:
  mlp: <block>.feed_forward
  shared: <moe>.shared_expert
layers:
  router: {modules: <moe>.router}
  # The router's weight scales an expert's input, not its output.
  expert-gate-up: {grouped: a_rows=token <gate> weight=before_gate}
  expert-down: {grouped: out_rows=pair}
