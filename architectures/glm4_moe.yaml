extends: [parts/attention, parts/deepseek_experts]
keys:
  intermediate_size: 10944
  num_hidden_layers: 46
  num_attention_heads: 96
  num_key_value_heads: 8
  vocab_size: 151552
  num_experts: 128
  moe_intermediate_size: 1408
  first_k_dense_replace: 1
layers:
  attention-output: {bias: false}
