extends: llama
keys:
  hidden_size: 8192
  intermediate_size: 22528
  num_hidden_layers: 40
  num_attention_heads: 64
  vocab_size: 256000
