extends: llama
keys:
  intermediate_size: 27648
  num_hidden_layers: 64
  num_attention_heads: 80
  num_key_value_heads: 8
  head_dim: 128
  vocab_size: 155136
  attention_bias: true
  attention_out_bias: false
layers:
  attention-output: {bias: attention_out_bias}
