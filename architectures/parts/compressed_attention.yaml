# DeepSeek-V4's attention: one wide head of keys and values, compressed over 4 or 128 tokens in most
# layers, and an output projection in groups.
extends: parts/transformer
keys:
  head_dim: 512
  q_lora_rank: 1024
  o_groups: 8
  o_lora_rank: 1024
  index_n_heads: 64
  index_head_dim: 128
  compression:
    from: [layer_types, compress_ratios]
    words: {sliding_attention: 0, compressed_sparse_attention: 4, heavily_compressed_attention: 128}
    default: "layer >= 2 && layer % 2 ? 4 : 128"
values:
  groups: {value: o_groups, ranks: tp, what: the number of output groups}
  indexes: compression == 4
texts:
  attention: <block>.attn
layers:
  qkv-down:
    modules: [<attention>.wq_a, <attention>.wkv]
    n: q_lora_rank + head_dim
    k: hidden_size
  q-up: {modules: <attention>.wq_b, n: heads * head_dim, k: q_lora_rank}
  compressor:
    kind: plain
    modules: [<attention>.compressor.wkv, <attention>.compressor.wgate]
    when: compression
    n: 2 * (1 + indexes) * head_dim
    k: hidden_size
  indexer-q:
    modules: <attention>.indexer.wq_b
    when: indexes
    n: index_n_heads * index_head_dim
    k: q_lora_rank
  indexer-compressor:
    kind: plain
    modules: [<attention>.indexer.compressor.wkv, <attention>.indexer.compressor.wgate]
    when: indexes
    n: 4 * index_head_dim
    k: hidden_size
  indexer-weights:
    kind: plain
    modules: <attention>.indexer.weights_proj
    when: indexes
    n: index_n_heads
    k: hidden_size
  attention-scores: {kind: scores, batch: heads, n: context, k: head_dim}
  attention-values: {kind: values, batch: heads, n: head_dim, k: context}
  attention-output-down:
    modules: <attention>.wo_a
    batch: groups
    n: o_lora_rank
    k: num_attention_heads * head_dim / o_groups
  attention-output: {modules: <attention>.wo_b, n: hidden_size, k: groups * o_lora_rank}
harmless: [num_key_value_heads, qk_rope_head_dim]
