name: gemma-3-27b
description: The language model of Gemma 3 27B on one GPU.

problems:
  - model:
      model_type: gemma3_text
      num_hidden_layers: 62
      hidden_size: 5376
      num_attention_heads: 32
      num_key_value_heads: 16
      head_dim: 128
      intermediate_size: 21504
      vocab_size: 262208
    dtype: bf16
    tokens: [1, 16, 128, 2048]
