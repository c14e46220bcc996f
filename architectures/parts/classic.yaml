# GPT-2, BERT and ViT: plain multi-head attention, an MLP with no gate, and a bias on every layer.
extends: [parts/attention, parts/mlp]
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  add_cross_attention: false
values:
  num_key_value_heads: num_attention_heads
  head_dim: hidden_size / num_attention_heads
  attention_bias: true
  mlp_bias: true
  gated: false
refuse:
  "'add_cross_attention' makes an architecture that we do not know": add_cross_attention
harmless: [type_vocab_size, "pooler_*"]
