# Qwen's hybrid: most layers have linear attention (a gated delta rule), and the others project a
# gate along with their queries.
extends: parts/attention
keys:
  num_attention_heads: 16
  head_dim: 256
  full_attention_interval: 4
  attends:
    from: layer_types
    words: {full_attention: 1, attention: 1, linear_attention: 0, mamba: 0}
    default: (layer + 1) % full_attention_interval == 0
  attn_output_gate: true
  linear_num_key_heads: 16
  linear_num_value_heads: 32
  linear_key_head_dim: 128
  linear_value_head_dim: 128
values:
  qkv_width: ((1 + attn_output_gate) * heads + 2 * kv_heads) * head_dim
  linear_key_heads: {value: linear_num_key_heads, ranks: tp, what: the number of linear key heads}
  linear_heads: {value: linear_num_value_heads, ranks: tp, what: the number of linear value heads}
layers:
  linear-qkvz:
    modules: [<block>.linear_attn.in_proj_qkv, <block>.linear_attn.in_proj_z]
    when: "!attends"
    n: 2 * (linear_key_heads * linear_key_head_dim + linear_heads * linear_value_head_dim)
    k: hidden_size
  linear-ba:
    kind: plain
    modules: [<block>.linear_attn.in_proj_b, <block>.linear_attn.in_proj_a]
    when: "!attends"
    n: 2 * linear_heads
    k: hidden_size
  linear-output:
    modules: <block>.linear_attn.out_proj
    when: "!attends"
    n: hidden_size
    k: linear_heads * linear_value_head_dim
left_out:
  the short convolution and the recurrence of linear attention: "!attends"
harmless: linear_conv_kernel_dim
