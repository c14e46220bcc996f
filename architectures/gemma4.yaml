# Layers with full attention have wider heads than those with a sliding window, the last layers may
# reuse earlier keys and values, and experts run beside the dense MLP, not in its place.
extends: [gemma2, parts/experts]
keys:
  num_hidden_layers: 30
  vocab_size: 262144
  global_head_dim: 512
  num_global_key_value_heads: {default: num_key_value_heads, least: 1}
  listed_full:
    from: layer_types
    words: {full_attention: 1, sliding_attention: 0}
    default: (layer + 1) % 6 == 0
  # A config that transformers has saved states the wider heads layer by layer.
  layers_stated: {from: per_layer_config, length: true, default: 0}
  attention_k_eq_v: false
  num_kv_shared_layers: 0
  use_double_wide_mlp: false
  hidden_size_per_layer_input: {default: 256, least: 0}
  sparse: {from: enable_moe_block, default: false}
  num_experts_per_tok: {from: top_k_experts}
  moe_intermediate_size: {from: [moe_intermediate_size, expert_intermediate_size]}
values:
  usual_activation: 2
  full: listed_full || layer == num_hidden_layers - 1
  global: full && !layers_stated
  reuses_kv: layer >= num_hidden_layers - num_kv_shared_layers
  key_width: "global ? global_head_dim : head_dim"
  all_kv_heads: "global && attention_k_eq_v ? num_global_key_value_heads : num_key_value_heads"
  kv_projections: "reuses_kv ? 0 : full && attention_k_eq_v ? 1 : 2"
  qkv_width: (heads + kv_projections * kv_heads) * key_width
  layer_inputs_width:
    value: num_hidden_layers * hidden_size_per_layer_input
    ranks: tp
    what: the width of the layers' inputs
  dense: true
  whole_mlp_width: (1 + (use_double_wide_mlp && reuses_kv)) * intermediate_size
texts:
  moe: <block>
layers:
  qkv: {modules: <attention>.q_proj}
  router: {modules: <block>.router.proj}
  layer-input-gate:
    modules: <block>.per_layer_input_gate
    when: hidden_size_per_layer_input
    n: hidden_size_per_layer_input
    k: hidden_size
  layer-input-up:
    modules: <block>.per_layer_projection
    when: hidden_size_per_layer_input
    n: hidden_size
    k: hidden_size_per_layer_input
  layer-inputs:
    modules: per_layer_model_projection
    repeat: 1
    when: hidden_size_per_layer_input
    n: layer_inputs_width
    k: hidden_size
harmless: vocab_size_per_layer_input
