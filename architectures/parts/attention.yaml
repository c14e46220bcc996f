# Attention whose query heads share fewer heads of keys and values (GQA).
extends: parts/transformer
keys:
  num_key_value_heads: {default: num_attention_heads, null: num_attention_heads, least: 1}
  head_dim: {default: hidden_size / num_attention_heads, least: 1}
  attention_bias: false
values:
  attends: true
  all_kv_heads: num_key_value_heads
  # With fewer heads than ranks, each rank holds a copy of one.
  kv_heads:
    value: "tp % all_kv_heads == 0 ? tp : all_kv_heads"
    ranks: tp
    what: the number of KV heads
  key_width: head_dim
  value_width: key_width
  qkv_width: (heads + kv_heads) * key_width + kv_heads * value_width
texts:
  attention: <block>.self_attn
layers:
  qkv:
    modules: [<attention>.q_proj, <attention>.k_proj, <attention>.v_proj]
    when: attends
    n: qkv_width
    k: hidden_size
    bias: attention_bias
  attention-scores: {kind: scores, when: attends, batch: heads, n: context, k: key_width}
  attention-values: {kind: values, when: attends, batch: heads, n: value_width, k: context}
  attention-output:
    modules: <attention>.o_proj
    when: attends
    n: hidden_size
    k: heads * value_width
    bias: attention_bias
