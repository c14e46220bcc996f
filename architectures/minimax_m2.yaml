extends: mixtral
keys:
  hidden_size: 3072
  intermediate_size: 1536
  num_hidden_layers: 62
  num_attention_heads: 48
  head_dim: 128
  vocab_size: 200064
  num_experts: 256
  num_experts_per_tok: 8
