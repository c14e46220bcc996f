extends: mistral
keys:
  num_hidden_layers: 34
  head_dim: 128
  vocab_size: 131072
