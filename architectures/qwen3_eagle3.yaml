extends: llama_eagle3
keys:
  head_dim: 128
