# DeepSeek's sparse attention (DSA): a small attention that picks the keys for the real one. It is
# whole on every rank.
keys:
  index_n_heads: 64
  index_head_dim: 128
values:
  indexes: true
layers:
  indexer-q:
    modules: <attention>.indexer.wq_b
    when: indexes
    n: index_n_heads * index_head_dim
    k: q_lora_rank
  indexer-k: {modules: <attention>.indexer.wk, when: indexes, n: index_head_dim, k: hidden_size}
  indexer-weights:
    kind: plain
    modules: <attention>.indexer.weights_proj
    when: indexes
    n: index_n_heads
    k: hidden_size
