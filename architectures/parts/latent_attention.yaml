# DeepSeek's multi-head latent attention (MLA). Every rank projects down to the latents; the
# projections up are split by heads.
extends: parts/transformer
keys:
  q_lora_rank: {default: 1536, null: 0, least: 0}
  kv_lora_rank: 512
  qk_nope_head_dim: 128
  qk_rope_head_dim: {default: 64, least: 0}
  v_head_dim: 128
  attention_bias: false
values:
  attends: true
  key_width: qk_nope_head_dim + qk_rope_head_dim
texts:
  attention: <block>.self_attn
layers:
  qkv-down:
    modules: [<attention>.q_a_proj, <attention>.kv_a_proj_with_mqa]
    when: attends && q_lora_rank
    n: q_lora_rank + kv_lora_rank + qk_rope_head_dim
    k: hidden_size
    bias: attention_bias
  kv-down:
    modules: <attention>.kv_a_proj_with_mqa
    when: attends && !q_lora_rank
    n: kv_lora_rank + qk_rope_head_dim
    k: hidden_size
    bias: attention_bias
  q-up:
    modules: <attention>.q_b_proj
    when: attends && q_lora_rank
    n: heads * key_width
    k: q_lora_rank
  q:
    modules: <attention>.q_proj
    when: attends && !q_lora_rank
    n: heads * key_width
    k: hidden_size
  kv-up:
    modules: <attention>.kv_b_proj
    when: attends
    n: heads * (qk_nope_head_dim + v_head_dim)
    k: kv_lora_rank
  attention-scores: {kind: scores, when: attends, batch: heads, n: context, k: key_width}
  attention-values: {kind: values, when: attends, batch: heads, n: v_head_dim, k: context}
  attention-output:
    modules: <attention>.o_proj
    when: attends
    n: hidden_size
    k: heads * v_head_dim
    bias: attention_bias
harmless: [num_key_value_heads, head_dim, qk_head_dim]
