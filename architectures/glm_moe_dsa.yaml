# GLM-5. From 5.2, most layers reuse the keys that an earlier layer's indexer picked.
extends: deepseek_v32
keys:
  hidden_size: 6144
  intermediate_size: 12288
  num_hidden_layers: 78
  num_attention_heads: 64
  vocab_size: 154880
  q_lora_rank: 2048
  qk_nope_head_dim: 192
  v_head_dim: 256
  index_n_heads: 32
  index_topk_freq: 1
  index_skip_topk_offset: {default: "index_topk_freq > 1 ? 2 : 0"}
  indexes:
    from: [indexer_types, index_topk_pattern]
    words: {full: 1, F: 1, shared: 0, S: 0}
    default: max(layer - index_skip_topk_offset + 1, 0) % index_topk_freq == 0
