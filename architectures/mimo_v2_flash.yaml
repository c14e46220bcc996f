# Keys are wider than values, and layers with a sliding window have more KV heads.
extends: [parts/attention, parts/experts]
keys:
  intermediate_size: 16384
  num_hidden_layers: 48
  num_attention_heads: 64
  num_key_value_heads: 4
  head_dim: 192
  v_head_dim: 128
  vocab_size: 152576
  num_experts: 256
  num_experts_per_tok: 8
  sparse: {from: [mlp_layer_types, moe_layer_freq], default: layer > 0}
  slides:
    from: [layer_types, hybrid_layer_pattern]
    words: {sliding_attention: 1, full_attention: 0}
    default: layer > 0 && (layer + 1) % 6 != 0
  swa_num_attention_heads: {default: num_attention_heads, least: 1}
  swa_num_key_value_heads: {default: 2 * num_key_value_heads, least: 1}
  swa_head_dim: {default: head_dim, least: 1}
  swa_v_head_dim: {default: v_head_dim, least: 1}
values:
  all_heads: "slides ? swa_num_attention_heads : num_attention_heads"
  all_kv_heads: "slides ? swa_num_key_value_heads : num_key_value_heads"
  key_width: "slides ? swa_head_dim : head_dim"
  value_width: "slides ? swa_v_head_dim : v_head_dim"
layers:
  attention-output: {bias: false}
