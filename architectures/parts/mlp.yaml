# The dense MLP. A gated one projects its gate and its value together.
extends: parts/transformer
keys:
  intermediate_size: 11008
  mlp_bias: false
values:
  dense: true
  gated: true
  whole_mlp_width: intermediate_size
  mlp_width: {value: whole_mlp_width, ranks: tp, what: the intermediate size}
texts:
  mlp: <block>.mlp
layers:
  gate-up:
    modules: [<mlp>.gate_proj, <mlp>.up_proj]
    when: dense && gated
    n: 2 * mlp_width
    k: hidden_size
    bias: mlp_bias
  up: {modules: <mlp>.up_proj, when: dense && !gated, n: mlp_width, k: hidden_size, bias: mlp_bias}
  down: {modules: <mlp>.down_proj, when: dense, n: hidden_size, k: mlp_width, bias: mlp_bias}
