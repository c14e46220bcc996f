extends: [parts/latent_attention, parts/deepseek_experts]
keys:
  hidden_size: 7168
  intermediate_size: 18432
  num_hidden_layers: 61
  num_attention_heads: 128
  vocab_size: 129280
