extends: parts/classic
keys:
  vocab_size: 30522
texts:
  block: encoder.layer.<layer>
  attention: <block>.attention.self
layers:
  qkv: {modules: [<attention>.query, <attention>.key, <attention>.value]}
  attention-output: {modules: <block>.attention.output.dense}
  up: {modules: <block>.intermediate.dense}
  down: {modules: <block>.output.dense}
  head: {kind: plain, repeat: 1, when: predicts_tokens, n: hidden_size, k: hidden_size, bias: true}
  vocabulary: {bias: true}
