# An architecture with something of each kind.
keys:
  num_hidden_layers: 2
  hidden_size: {from: [hidden_size, sizes.width], default: 64, least: 8}
  wide: {from: kinds, words: {wide: 1, "*": 0}, default: false}
values:
  width: {value: "wide ? 4 * hidden_size : hidden_size", ranks: tp, what: the width}
texts:
  gate: {choice: wide, text: [gate=silu(g)*u, gate=relu(g)*u]}
layers:
  up: {modules: layers.<layer>.up, n: width, k: hidden_size, bias: true}
  experts: {kind: experts, when: layer > 0, experts: 4, top_k: 2, n: 2 * width, k: hidden_size, grouped: <gate>}
  head: {kind: vocabulary, repeat: 1, rows: sampled, n: 100, k: hidden_size, fields: dtype=f32}
left_out:
  the norms: true
harmless: ["*window*"]
