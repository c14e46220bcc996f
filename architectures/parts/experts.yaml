# A mixture of experts (MoE) in the layers that are `sparse`, and the dense MLP in the others.
extends: parts/mlp
keys:
  num_experts: {from: [num_experts, num_local_experts, n_routed_experts], default: 8}
  num_experts_per_tok: 2
  moe_intermediate_size: 2048
  # Configs have four ways to say which layers are sparse. Each falls back on the next.
  sparse: {from: mlp_layer_types, words: {sparse: 1, dense: 0}, default: listed_sparse}
  listed_sparse: {from: moe_layers, contains: layer, default: in_step && !listed_dense}
  listed_dense: {from: mlp_only_layers, contains: layer, default: false}
  sparse_step: {from: [decoder_sparse_step, moe_layer_freq, interleave_moe_layer_step], default: 1}
  # A place in the lists of `gate` and `activate`.
  activation:
    from: [hidden_act, hidden_activation, mlp_hidden_act]
    words:
      {silu: 0, swish: 0, gelu: 1, gelu_pytorch_tanh: 2, gelu_new: 2, gelu_fast: 2, relu: 3, relu2: 4,
       swigluoai: 5, situ: 6, "*": 7}
    default: usual_activation
  swiglu_alpha: 1.702
  swiglu_limit: 7.0
  activation_situ_beta: 4.0
  activation_situ_linear_beta: 25.0
values:
  usual_activation: 0
  in_step: (layer + 1) % sparse_step == 0
  dense: "!sparse"
  expert_bias: false
  # The experts of some models work on a narrower, latent vector.
  latent_size: 0
  expert_inputs: "latent_size ? latent_size : hidden_size"
  expert_width: {value: moe_intermediate_size, ranks: tp / ep, what: the experts' intermediate size}
  whole_shared_width: 0
  shared_width: {value: whole_shared_width, ranks: tp, what: the shared experts' intermediate size}
texts:
  moe: <mlp>
  routed: <moe>.experts
  shared: <moe>.shared_experts
  capped: min(g,<swiglu_limit>)
  clamped: min(max(u,-<swiglu_limit>),<swiglu_limit>)
  beta: <activation_situ_beta>
  linear_beta: <activation_situ_linear_beta>
  gate:
    choice: activation
    text:
      - gate=silu(g)*u
      - gate=gelu(g)*u
      - gate=gelu_tanh(g)*u
      - gate=relu(g)*u
      - gate=relu(g)*relu(g)*u
      - gate=<capped>*sigmoid(<swiglu_alpha>*<capped>)*(<clamped>+1)
      - gate=<beta>*tanh(g/<beta>)*sigmoid(g)*<linear_beta>*tanh(u/<linear_beta>)
      - ""
  activate:
    choice: min(activation, 5)
    text: [silu(acc), gelu(acc), gelu_tanh(acc), relu(acc), relu(acc)*relu(acc), acc]
layers:
  router:
    kind: plain
    modules: <moe>.gate
    when: sparse
    n: num_experts
    k: hidden_size
    bias: expert_bias
  latent-down:
    modules: <moe>.fc1_latent_proj
    when: sparse && latent_size
    n: latent_size
    k: hidden_size
  expert-gate-up:
    kind: experts
    modules: [<routed>.0.gate_proj, <routed>.0.up_proj]
    when: sparse && gated
    experts: num_experts
    top_k: num_experts_per_tok
    n: 2 * expert_width
    k: expert_inputs
    bias: expert_bias
    grouped: a_rows=token <gate>
  expert-up:
    kind: experts
    modules: <routed>.0.up_proj
    when: sparse && !gated
    experts: num_experts
    top_k: num_experts_per_tok
    n: expert_width
    k: expert_inputs
    grouped: a_rows=token epilogue=<activate>
  expert-down:
    kind: experts
    modules: <routed>.0.down_proj
    when: sparse
    experts: num_experts
    top_k: num_experts_per_tok
    n: expert_inputs
    k: expert_width
    bias: expert_bias
    grouped: out_rows=pair weight=last
  latent-up:
    modules: <moe>.fc2_latent_proj
    when: sparse && latent_size
    n: hidden_size
    k: latent_size
  shared-router:
    kind: plain
    modules: <moe>.shared_expert_gate
    when: false
    n: 1
    k: hidden_size
  shared-gate-up:
    modules: [<shared>.gate_proj, <shared>.up_proj]
    when: sparse && whole_shared_width && gated
    n: 2 * shared_width
    k: hidden_size
  shared-up:
    modules: <shared>.up_proj
    when: sparse && whole_shared_width && !gated
    n: shared_width
    k: hidden_size
  shared-down:
    modules: <shared>.down_proj
    when: sparse && whole_shared_width
    n: hidden_size
    k: shared_width
left_out:
  the experts' activation, which we do not know: "sparse && activation > (gated ? 6 : 4)"
