# Hyper-connections mix several residual streams, in f32. Modules have the names of DeepSeek's own
# checkpoints.
extends: [parts/compressed_attention, parts/deepseek_experts]
keys:
  num_hidden_layers: 43
  num_attention_heads: 64
  vocab_size: 129280
  num_experts_per_tok: 6
  hc_mult: 4
  swiglu_limit: 10.0
values:
  sparse: true
  streams_width: hc_mult * hidden_size
texts:
  moe: <block>.ffn
  gate: {choice: swiglu_limit > 0, text: [gate=silu(g)*u, gate=silu(<capped>)*<clamped>]}
layers:
  expert-gate-up: {modules: [<routed>.0.w1, <routed>.0.w3]}
  expert-down: {modules: <routed>.0.w2}
  shared-gate-up: {modules: [<shared>.w1, <shared>.w3]}
  shared-down: {modules: <shared>.w2}
  hyper-connection:
    kind: plain
    repeat: 2 * num_hidden_layers
    n: (2 + hc_mult) * hc_mult
    k: streams_width
    fields: dtype=f32
  hyper-head: {kind: plain, repeat: 1, n: hc_mult, k: streams_width, fields: dtype=f32}
  vocabulary: {modules: head}
harmless: num_hash_layers
