extends: llama
keys:
  hidden_size: 3072
  intermediate_size: 8192
  vocab_size: 32064
layers:
  qkv: {modules: <attention>.qkv_proj}
  gate-up: {modules: <mlp>.gate_up_proj}
