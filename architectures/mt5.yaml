extends: t5
keys:
  num_hidden_layers: 8
  num_attention_heads: 6
  d_ff: 1024
  vocab_size: 250112
  gated: true
