# Step-3.5. Attention has a gate for each head, and more heads where its window slides.
extends: [parts/attention, parts/deepseek_experts]
keys:
  intermediate_size: 11264
  num_hidden_layers: 45
  num_attention_heads: 64
  head_dim: 128
  vocab_size: 128815
  moe_intermediate_size: 1280
  num_key_value_heads: {from: [num_key_value_heads, num_attention_groups], default: 8}
  num_sliding_attention_heads:
    from: [num_sliding_attention_heads, attention_other_setting.num_attention_heads]
    default: num_attention_heads
    least: 1
  slides: {from: layer_types, words: {sliding_attention: 1, full_attention: 0}, default: false}
  num_experts: {from: [moe_num_experts, n_routed_experts, num_experts], default: 288}
  num_experts_per_tok: {from: [moe_top_k, num_experts_per_tok]}
  share_expert_dim: {from: [share_expert_dim, share_expert_dims], default: 1280}
  listed_sparse:
    from: moe_layers_enum
    default: flagged_sparse
  flagged_sparse: {from: moe_layer_freq, default: "layer >= first_k_dense_replace"}
  swiglu_limit: {from: swiglu_limits, default: 0.0}
values:
  all_heads: "slides ? num_sliding_attention_heads : num_attention_heads"
  whole_shared_width: share_expert_dim
texts:
  gate:
    choice: swiglu_limit > 0
    text: [gate=silu(g)*u, "gate=min(silu(g),<swiglu_limit>)*<clamped>"]
  moe: <block>.moe
  shared: <block>.share_expert
layers:
  attention-gate: {kind: plain, modules: <attention>.g_proj, n: heads, k: hidden_size}
  expert-gate-up: {modules: [<moe>.gate_proj, <moe>.up_proj]}
  expert-down: {modules: <moe>.down_proj}
harmless: [use_head_wise_attn_gate, need_fp32_gate, num_local_experts]
