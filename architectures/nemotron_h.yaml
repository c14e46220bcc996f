# Each layer is one of four things: Mamba-2, attention, an MLP with no gate, or experts.
extends: [parts/attention, parts/experts]
keys:
  intermediate_size: 21504
  num_key_value_heads: 8
  vocab_size: 131072
  mamba_num_heads: 128
  mamba_head_dim: 64
  ssm_state_size: 128
  use_bias: false
  moe_intermediate_size: 7688
  moe_shared_expert_intermediate_size: "sparse ? 7688 : 0"
  head_dim: {from: [head_dim, attention_head_dim], default: 128}
  n_groups: {from: [mamba_n_groups, n_groups], default: 8}
  latent_size: {from: moe_latent_size, default: 0}
  num_hidden_layers:
    from: &mixers [layers_block_type, layer_types, hybrid_override_pattern]
    length: true
    default: 4
  mixer:
    from: *mixers
    words:
      {M: 0, mamba: 0, linear_attention: 0, E: 1, moe: 1, "[*]": 2, attention: 2, full_attention: 2,
       "-": 3, mlp: 3}
    default: layer
values:
  sparse: mixer == 1
  attends: mixer == 2
  dense: mixer == 3
  gated: false
  usual_activation: 4
  whole_shared_width: moe_shared_expert_intermediate_size
  mamba_heads: {value: mamba_num_heads, ranks: tp, what: the number of Mamba heads}
  mamba_groups:
    value: "tp % n_groups == 0 ? tp : n_groups"
    ranks: tp
    what: the number of Mamba groups
texts:
  attention: <block>.mixer
  mlp: <block>.mixer
layers:
  mamba-input:
    modules: <block>.mixer.in_proj
    when: mixer == 0
    n: mamba_heads * (2 * mamba_head_dim + 1) + 2 * mamba_groups * ssm_state_size
    k: hidden_size
    bias: use_bias
  mamba-output:
    modules: <block>.mixer.out_proj
    when: mixer == 0
    n: hidden_size
    k: mamba_heads * mamba_head_dim
    bias: use_bias
left_out:
  the short convolution and the scan of Mamba: mixer == 0
harmless: [num_hidden_layers, n_shared_experts, time_step_rank]
