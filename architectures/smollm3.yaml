extends: llama
keys:
  hidden_size: 2048
  num_hidden_layers: 36
  num_attention_heads: 16
  num_key_value_heads: 4
  vocab_size: 128256
