extends: parts/classic
keys:
  hidden_size: {from: [n_embd, hidden_size]}
  num_hidden_layers: {from: [n_layer, num_hidden_layers]}
  num_attention_heads: {from: [n_head, num_attention_heads]}
  intermediate_size: {from: n_inner, default: 4 * hidden_size, least: 1}
  vocab_size: 50257
texts:
  block: h.<layer>
layers:
  qkv: {modules: <block>.attn.c_attn}
  attention-output: {modules: <block>.attn.c_proj}
  up: {modules: <mlp>.c_fc}
  down: {modules: <mlp>.c_proj}
