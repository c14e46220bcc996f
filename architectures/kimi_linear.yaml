# Kimi Linear and Kimi K3: most layers have delta attention (KDA), and the others latent attention.
# K3's gates and latent experts follow vLLM's kimi_k3.
extends: [parts/latent_attention, parts/deepseek_experts]
keys:
  hidden_size: 2304
  intermediate_size: 9216
  num_hidden_layers: 27
  vocab_size: 163840
  q_lora_rank: 0
  moe_intermediate_size: 1024
  first_k_dense_replace: 1
  mla_use_output_gate: false
  attn_res_block_size: 0
  attends:
    from: layer_types
    words: {full_attention: 1, linear_attention: 0}
    default: listed_full
  listed_full:
    from: linear_attn_config.full_attn_layers
    contains: layer + 1
    default: layer > 0 && layer % 4 == 0
  linear_num_heads: {from: [linear_attn_config.num_heads, linear_num_heads], default: 32}
  linear_head_dim: {from: [linear_attn_config.head_dim, linear_head_dim], default: 128}
  full_rank_gate: {from: linear_attn_config.use_full_rank_gate, default: false}
  num_experts_per_tok: {from: [num_experts_per_token, num_experts_per_tok]}
  n_shared_experts: {from: [num_shared_experts, n_shared_experts]}
  latent_size: {from: routed_expert_hidden_size, default: 0}
values:
  linear_heads: {value: linear_num_heads, ranks: tp, what: the number of linear attention heads}
  linear_width: linear_heads * linear_head_dim
  linear_inputs: 3 * linear_width + linear_head_dim + linear_heads
texts:
  moe: <block>.block_sparse_moe
layers:
  attention-gate:
    modules: <attention>.g_proj
    when: attends && mla_use_output_gate
    n: heads * v_head_dim
    k: hidden_size
  # q, k, v, the full-rank gate if there is one, the forget gate's latent, and beta.
  linear-input:
    modules: [<attention>.q_proj, <attention>.k_proj, <attention>.v_proj]
    when: "!attends"
    n: "full_rank_gate ? round_up(linear_inputs + linear_width, 16) : linear_inputs"
    k: hidden_size
  linear-forget-up:
    modules: <attention>.f_b_proj
    when: "!attends"
    n: linear_width
    k: linear_head_dim
  linear-gate-down:
    modules: <attention>.g_a_proj
    when: "!attends && !full_rank_gate"
    n: linear_head_dim
    k: hidden_size
  linear-gate-up:
    modules: <attention>.g_b_proj
    when: "!attends && !full_rank_gate"
    n: linear_width
    k: linear_head_dim
  linear-output: {modules: <attention>.o_proj, when: "!attends", n: hidden_size, k: linear_width}
  latent-down: {kind: plain, modules: <moe>.routed_expert_down_proj}
  latent-up: {kind: plain, modules: <moe>.routed_expert_up_proj}
  expert-gate-up: {modules: [<routed>.0.w1, <routed>.0.w3]}
  expert-down: {modules: <routed>.0.w2}
left_out:
  the short convolution and the recurrence of linear attention: "!attends"
  attention over the residual stream, which has one output a token: attn_res_block_size
harmless: linear_conv_kernel_dim
