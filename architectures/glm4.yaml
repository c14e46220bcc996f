extends: phi3
keys:
  hidden_size: 4096
  intermediate_size: 13696
  num_hidden_layers: 40
  num_key_value_heads: 2
  head_dim: 128
  vocab_size: 151552
  attention_bias: true
layers:
  qkv: {modules: [<attention>.q_proj, <attention>.k_proj, <attention>.v_proj]}
  attention-output: {bias: false}
