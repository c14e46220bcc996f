extends: qwen2
keys:
  hidden_size: 8192
  intermediate_size: 29568
  num_hidden_layers: 80
  num_attention_heads: 64
  num_key_value_heads: 8
  vocab_size: 152064
